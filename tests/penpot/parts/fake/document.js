// The open file of the fake editor. As in Penpot, edits are sent once 3 s have passed without another, and closing
// the page drops what is still buffered.
import { ROOT, applyChange, boxFields } from "./shapes.js";

export async function rpc(method, parameters) {
  const json = !(parameters instanceof FormData);
  const headers = { Accept: "application/json", ...(json && { "Content-Type": "application/json" }) };
  const body = json ? JSON.stringify(parameters) : parameters;
  const reply = await fetch(`/api/main/methods/${method}`, { method: "POST", headers, body });
  if (!reply.ok) throw new Error(`${method}: ${reply.status}`);
  return reply.json();
}

export function textContent(words) {
  const style = { fontId: "sourcesanspro", fontFamily: "sourcesanspro", fontVariantId: "regular", fontSize: "14" };
  const fills = [{ fillColor: "#000000", fillOpacity: 1 }];
  const paragraph = (text) => ({ type: "paragraph", lineHeight: "1.2", ...style, children: [{ text, fills, ...style }] });
  return { type: "root", children: [{ type: "paragraph-set", children: words.split("\n").map(paragraph) }] };
}

export class OpenFile {
  #buffer = [];
  #timers = [];
  #saving = Promise.resolve();
  #sessionId = crypto.randomUUID();
  onChange = () => {};
  onStatus = () => {};

  constructor(file, pageId) {
    this.file = file;
    this.page = file.data.pagesIndex[pageId];
    this.objects = this.page.objects;
  }

  change(change) {
    applyChange(this.objects, change);
    this.#buffer.push({ ...change, pageId: this.page.id });
    this.#timers.forEach(clearTimeout);
    this.#timers = [setTimeout(() => this.onStatus("pending"), 200), setTimeout(() => this.flush(), 3000)];
    this.onChange();
  }

  flush() {
    this.#timers.forEach(clearTimeout);
    const changes = this.#buffer.splice(0);
    const { id, revn, vern } = this.file;
    const save = async () => {
      this.onStatus("saving");
      const sent = rpc("update-file", { id, revn, vern, sessionId: this.#sessionId, changes });
      this.onStatus(await sent.then(() => "saved", () => "error"));
    };
    return changes.length ? (this.#saving = this.#saving.then(save)) : this.#saving;
  }

  add(type, box, fields = {}, parentId = ROOT, id = crypto.randomUUID()) {
    const fills = [{ fillColor: "#B1B2B5", fillOpacity: 1 }];
    const obj = { name: type, type, fills, ...(type === "frame" && { shapes: [] }), ...fields, ...boxFields(...box) };
    this.change({ type: "add-obj", id, parentId, frameId: parentId, obj });
    return id;
  }

  assign(id, value) {
    this.change({ type: "mod-obj", id, operations: [{ type: "assign", value }] });
  }
}
