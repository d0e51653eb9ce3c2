// The document API behind `penpot`, as far as the tests use it, after frontend/src/app/plugins.
import { rpc, textContent } from "./document.js";
import { Geometry, pathFields } from "./geometry.js";
import { restyle, shapeProxy } from "./plugin-shape.js";
import { cleanPath, isHex, isShare, isText, withAccessors } from "./plugin-values.js";
import { ROOT } from "./shapes.js";

const BUILT_IN_VARIANTS = { 200: 200, 300: 300, regular: 400, 600: 600, bold: 700, black: 900 };

// Kept by the backend at once, so that a test knows what ran even in a page that then dies.
function note(value) {
  const request = new XMLHttpRequest();
  request.open("POST", "/_fake/note", false);
  request.setRequestHeader("Content-Type", "application/json");
  request.send(JSON.stringify(value));
}

function colorProxy({ open, refuse }, id) {
  const color = () => open.file.data.colors[id];
  const field = (name, check, parse = (value) => value) => [
    () => color()[name],
    check,
    (value) => open.change({ type: "mod-color", color: { ...color(), [name]: parse(value) } }),
  ];
  const paint = (prefix) => ({
    [`${prefix}Color`]: color().color,
    [`${prefix}Opacity`]: color().opacity,
    [`${prefix}ColorRefFile`]: open.file.id,
    [`${prefix}ColorRefId`]: id,
  });
  const methods = {
    asFill: () => paint("fill"),
    asStroke: () => ({ ...paint("stroke"), strokeStyle: "solid", strokeAlignment: "inner" }),
    remove: () => open.change({ type: "del-color", id }),
  };
  const accessors = { name: field("name", isText, cleanPath), color: field("color", isHex), opacity: field("opacity", isShare) };
  return Object.freeze(withAccessors({ id, ...methods }, refuse, accessors));
}

// Those that the team had when the page was opened. A search matches any part of a name.
function fontsOf(host) {
  const font = (fontId, name, fontFamily, variants) => ({
    fontId, name, fontFamily, variants,
    applyToText: (text, { fontVariantId, fontWeight, fontStyle } = variants[0]) =>
      restyle(host, text.id, { fontId, fontFamily, fontVariantId, fontWeight, fontStyle }),
  });
  const variant = (fontVariantId, weight, fontStyle = "normal") => ({ fontVariantId, fontWeight: String(weight), fontStyle });
  const builtIn = Object.entries(BUILT_IN_VARIANTS).map(([id, weight]) => variant(id, weight));
  const all = [font("sourcesanspro", "Source Sans Pro", "sourcesanspro", builtIn)];
  for (const [id, faces] of Map.groupBy(globalThis.fontMenu, ({ fontId }) => fontId)) {
    const variants = faces.map(({ fontStyle, fontWeight }) => variant(`${fontStyle}-${fontWeight}`, fontWeight, fontStyle));
    all.push(font(`custom-${id}`, faces[0].fontFamily, faces[0].fontFamily, variants));
  }
  const search = (key, part) => all.filter((one) => one[key].toLowerCase().includes(part.toLowerCase()));
  return {
    all,
    findById: (id) => search("fontId", id)[0] ?? null,
    findByName: (name) => search("name", name)[0] ?? null,
    findAllByName: (name) => search("name", name),
  };
}

function pageProxy(host, page) {
  const flowProxy = ({ id, name, startingFrame }) => ({
    name,
    get startingBoard() {
      return shapeProxy(host, startingFrame, page);
    },
    remove: () => host.open.change({ type: "set-flow", id, params: null }),
  });
  return {
    id: page.id,
    name: page.name,
    root: shapeProxy(host, ROOT, page),
    get flows() {
      return Object.values(page.flows ?? {}).map(flowProxy);
    },
    createFlow: (name, board) =>
      isText(name) && name && page.objects[board?.id] ? host.addFlow(name, board.id) : host.refuse("createFlow", name),
  };
}

export function contextFor(open) {
  const flags = {};
  const host = {
    open, flags, note,
    geometry: new Geometry(open),
    refuse(code, value) {
      const message = `[PENPOT PLUGIN] Value not valid: ${JSON.stringify(value)}. Code: :${code}`;
      if (flags.throwValidationErrors) throw new Error(message);
      console.error(message);
    },
    addFlow(name, startingFrame, id = crypto.randomUUID()) {
      open.change({ type: "set-flow", id, params: { id, name, startingFrame } });
    },
  };
  // A plugin makes hundreds of changes at a time, and the page is drawn once for them all.
  const redraw = open.onChange;
  let due = false;
  open.onChange = () => {
    if (!due) queueMicrotask(() => ((due = false), redraw()));
    due = true;
  };

  const create = (type, fields, side = 100) => shapeProxy(host, open.add(type, [0, 0, side, side], fields));
  const accessor = (name) => [name, { get: () => flags[name], set: (value) => (flags[name] = value) }];
  const accessors = Object.fromEntries(["naturalChildOrdering", "throwValidationErrors"].map(accessor));
  const pages = open.file.data.pages.map((id) => pageProxy(host, open.file.data.pagesIndex[id]));
  const local = {
    typographies: [],
    get colors() {
      return Object.keys(open.file.data.colors ?? {}).map((id) => colorProxy(host, id));
    },
    createColor(id = crypto.randomUUID()) {
      open.change({ type: "add-color", color: { id, name: "Color", color: "#000000", opacity: 1 } });
      return colorProxy(host, id);
    },
  };
  return {
    theme: "light",
    version: "2.17.0",
    addListener: () => Symbol(),
    removeListener() {},
    flags: Object.defineProperties({}, accessors),
    get root() {
      return shapeProxy(host, ROOT);
    },
    get currentPage() {
      return pageProxy(host, open.page);
    },
    openPage: (page) => open.turnTo(page.id ?? page),
    currentFile: { id: open.file.id, name: open.file.name, pages, note },
    library: { local },
    fonts: fontsOf(host),
    createRectangle: () => create("rect"),
    createEllipse: () => create("circle"),
    createBoard: () => create("frame", { fills: [{ fillColor: "#FFFFFF", fillOpacity: 1 }] }),
    createPath: () => create("path", { ...pathFields("M0 0L100 100"), fills: [], strokes: [{ strokeColor: "#000000" }] }),
    createText(words) {
      if (!isText(words)) return host.refuse("createText", words);
      if (!words) return null;
      const text = create("text", { content: textContent(words), growType: "auto-width", fills: [] }, 1);
      host.geometry.changed(text.id);
      return text;
    },
    async uploadMediaData(name, data, type) {
      const form = new FormData();
      const fields = { "file-id": open.file.id, "is-local": "false", name, content: new Blob([data], { type }) };
      for (const field of Object.entries(fields)) form.append(...field);
      const { id, width, height, mtype } = await rpc("upload-file-media-object", form);
      return { id, name, width, height, mtype };
    },
  };
}
