// The open file of the fake editor. As in Penpot, edits are sent once 3 s have passed without another, and closing
// the page drops what is still buffered.
import { ROOT, atLeast, boxFields, changeFile } from "./shapes.js";
import { TRANSIT, decode, encode, kebab } from "./transit.js";

const IN_TRANSIT = ["update-file", "get-font-variants"];
const RETRY_DELAYS_MS = [2000, 8000, 20000];

export const since = (minor) => atLeast(globalThis.penpotVersion, minor);

export async function rpc(method, parameters) {
  const [form, transit] = [parameters instanceof FormData, IN_TRANSIT.includes(method)];
  const type = transit ? TRANSIT : "application/json";
  const headers = { Accept: type, ...(!form && { "Content-Type": type }) };
  const body = form ? parameters : (transit ? encode : JSON.stringify)(parameters);
  const query = method === "update-file" ? `?id=${parameters.id}` : "";
  const reply = await fetch(`/api/main/methods/${method}${query}`, { method: "POST", headers, body });
  if (!reply.ok) throw Object.assign(new Error(`${method}: ${reply.status}`), { status: reply.status });
  if (reply.status === 204) return null;
  return reply.headers.get("content-type").startsWith(TRANSIT) ? decode(await reply.text()) : reply.json();
}

export function textContent(words, fontSize = "14") {
  const style = { fontId: "sourcesanspro", fontFamily: "sourcesanspro", fontVariantId: "regular", fontSize };
  const fills = [{ fillColor: "#000000", fillOpacity: 1 }];
  const paragraph = (text) => ({ type: "paragraph", lineHeight: "1.2", ...style, children: [{ text, fills, ...style }] });
  return { type: "root", children: [{ type: "paragraph-set", children: words.split("\n").map(paragraph) }] };
}

export class OpenFile {
  #buffer = [];
  #timers = [];
  #saving = Promise.resolve();
  #sessionId = crypto.randomUUID();
  #status;
  readOnly = false;
  onChange = () => {};
  onStatus = () => {};
  onPage = () => {};

  constructor(file, pageId) {
    this.file = file;
    this.page = file.data.pagesIndex[pageId];
  }

  get objects() {
    return this.page.objects;
  }

  turnTo(pageId) {
    this.page = this.file.data.pagesIndex[pageId];
    this.onPage();
  }

  #become(status) {
    if (status === "pending" && ["saving", "retrying"].includes(this.#status)) return;
    this.onStatus((this.#status = status));
  }

  change(change) {
    this.#buffer.push(structuredClone({ ...change, pageId: this.page.id }));
    changeFile(this.file.data, { ...change, pageId: this.page.id });
    this.#timers.forEach(clearTimeout);
    this.#timers = [setTimeout(() => this.#become("pending"), 200), setTimeout(() => this.flush(), 3000)];
    this.onChange();
  }

  flush() {
    this.#timers.forEach(clearTimeout);
    const changes = this.#buffer.splice(0);
    return changes.length ? (this.#saving = this.#saving.then(() => this.#save(changes))) : this.#saving;
  }

  async #save(changes) {
    const { id, revn, vern } = this.file;
    const request = { id, revn, vern, sessionId: this.#sessionId, commitId: crypto.randomUUID(), changes };
    this.#become("saving");
    // Before 2.19, a save that comes up in a read-only mode is never sent, and holds up all that follow it.
    if (this.readOnly && !since(19)) await new Promise(() => {});
    for (const delay of [...(since(19) ? RETRY_DELAYS_MS : []), null]) {
      try {
        await rpc("update-file", request);
        return this.#become("saved");
      } catch ({ status }) {
        if (delay === null || ![undefined, 429, 502, 503, 504].includes(status)) return this.#become("error");
        this.#become("retrying");
        await new Promise((done) => setTimeout(done, delay));
      }
    }
  }

  add(type, box, fields = {}, parentId = ROOT, id = crypto.randomUUID()) {
    const fills = [{ fillColor: "#B1B2B5", fillOpacity: 1 }];
    const obj = { name: type, type, fills, ...(type === "frame" && { shapes: [] }), ...fields, ...boxFields(...box) };
    this.change({ type: "add-obj", id, parentId, frameId: parentId, obj });
    return id;
  }

  assign(id, value) {
    const operations = Object.entries(value).map(([name, val]) => ({ type: "set", attr: kebab(name), val }));
    this.change({ type: "mod-obj", id, operations });
  }
}
