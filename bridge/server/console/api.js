// Calls to the service, with the ticket from the link that opened the page.

// The console's ticket serves every tab, so that an address can be opened in another. An episode's serves one tab.
const fromLink = new URLSearchParams(location.hash.slice(1)).get("ticket");
if (fromLink) {
  const isConsole = fromLink.startsWith("console.");
  sessionStorage.removeItem("ticket");
  (isConsole ? localStorage : sessionStorage).setItem("ticket", fromLink);
  history.replaceState(null, "", location.pathname + ((isConsole && localStorage.getItem("wanted")) || ""));
  localStorage.removeItem("wanted");
}

const ticket = () => sessionStorage.getItem("ticket") ?? localStorage.getItem("ticket");
export const [role, ownEpisode] = ticket()?.split(".") ?? ["console", ""];

export class Unreachable extends Error {}

async function send(path, { method = "GET", body, signal } = {}) {
  const headers = ticket() ? { Authorization: `Bearer ${ticket()}` } : {};
  let reply, error;
  try {
    reply = await fetch(`..${path}`, { method, headers, signal, body: JSON.stringify(body) });
    if (reply.ok) return await reply.blob();
    ({ error } = await reply.json());
  } catch (failure) {
    if (failure.name === "AbortError") throw failure;
  }
  if (!error) throw new Unreachable("The service does not answer.");
  if (reply.status === 401 && role === "console") {
    localStorage.setItem("wanted", location.hash);
    error.message = "Open the link that `bridge up` prints. It will bring you back here.";
  }
  throw Object.assign(new Error(error.message), { code: error.code });
}

export const download = send;
export const call = async (path, options) => JSON.parse(await (await send(path, options)).text());
export const post = (path, body) => call(path, { method: "POST", body });

// The parameters that have a value, as the end of an address.
export function query(parameters) {
  const given = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return given.size ? `?${given}` : "";
}

export function socket(path) {
  const url = new URL(`..${path}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  return new WebSocket(url, ticket() ? ["bridge", ticket()] : []);
}
