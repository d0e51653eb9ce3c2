// Calls to the service, and small helpers. Text reaches the page as text nodes only.

const fromLink = new URLSearchParams(location.hash.slice(1)).get("ticket");
if (fromLink) {
  sessionStorage.setItem("ticket", fromLink);
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());

const ticket = sessionStorage.getItem("ticket");
export const [role, ownEpisode] = ticket ? ticket.split(".") : ["console", ""];

async function send(path, method = "GET", body = undefined) {
  const headers = ticket ? { Authorization: `Bearer ${ticket}` } : {};
  const reply = await fetch(`..${path}`, { method, headers, body: JSON.stringify(body) });
  if (reply.ok) return reply;
  const message = (await reply.json()).error.message;
  throw new Error(reply.status === 401 && !ticket ? "Open the link that `bridge up` prints." : message);
}

export const call = async (...request) => (await send(...request)).json();
export const download = async (path) => (await send(path)).blob();

export function socket(path) {
  const url = new URL(`..${path}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  return new WebSocket(url, ticket ? ["bridge", ticket] : []);
}

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showPicture(image, blob) {
  URL.revokeObjectURL(image.src);
  image.hidden = !blob;
  if (blob) image.src = URL.createObjectURL(blob);
}

export function showProblem(message) {
  $("problem").textContent = message ?? "";
  $("problem").hidden = !message;
}

// An event handler that shows its error, and keeps `button` off while it works.
export const handler = (work, button) => async (event) => {
  event?.preventDefault();
  showProblem(null);
  if (button) button.disabled = true;
  try {
    await work();
  } catch (error) {
    showProblem(error.message);
  } finally {
    if (button) button.disabled = false;
  }
};
