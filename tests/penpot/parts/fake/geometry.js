// Moves and resizes shapes for plugins. As in Penpot, texts are measured and layouts applied only some time later.
import { draw, svg } from "./draw.js";
import { reflowed } from "./flex.js";
import { boxFields } from "./shapes.js";

const LATER_MS = 100;

function inPage(content, measure) {
  const holder = document.body.appendChild(svg("svg", { style: { position: "fixed", visibility: "hidden" } }, content));
  try {
    return measure(holder);
  } finally {
    holder.remove();
  }
}

export function pathFields(content) {
  const { x, y, width, height } = inPage(svg("path", { d: content }), (holder) => holder.firstChild.getBBox());
  return { content, ...boxFields(x, y, Math.max(width, 0.01), Math.max(height, 0.01)) };
}

export class Geometry {
  #open;
  #timer;
  #unmeasured = new Set();

  constructor(open) {
    this.#open = open;
  }

  setBox(id, changes) {
    const { selrect: old, type, content } = this.#open.objects[id];
    const { x, y, width, height } = { ...old, ...changes };
    const point = (_, px, py) => `${x + ((px - old.x) * width) / old.width} ${y + ((py - old.y) * height) / old.height}`;
    const path = type === "path" && { content: content.replace(/(-?[\d.]+(?:e-?\d+)?)[ ,](-?[\d.]+(?:e-?\d+)?)/g, point) };
    this.#open.assign(id, { ...boxFields(x, y, width, height), ...path });
    if (width !== old.width) this.changed(id);
  }

  move(id, dx, dy) {
    const { selrect, shapes = [] } = this.#open.objects[id];
    this.setBox(id, { x: selrect.x + dx, y: selrect.y + dy });
    for (const child of shapes) this.move(child, dx, dy);
  }

  changed(id) {
    if (this.#open.objects[id]?.type === "text") this.#unmeasured.add(id);
    this.#timer ??= setTimeout(() => this.#update(), LATER_MS);
  }

  async #update() {
    await Promise.allSettled(this.#unmeasured.size ? [...document.fonts].map((face) => face.load()) : []);
    const texts = [...this.#unmeasured].map((id) => this.#open.objects[id]);
    this.#unmeasured.clear();
    this.#timer = undefined;
    for (const text of texts.filter((shape) => shape && shape.growType !== "fixed")) {
      const measure = (holder) => holder.querySelector(".paragraph-set").getBoundingClientRect();
      const { width, height } = inPage(draw(text, {}, globalThis.fontMenu), measure);
      const growsWide = text.growType === "auto-width" && text.layoutItemHSizing !== "fill";
      const growsTall = text.layoutItemVSizing !== "fill";
      this.#fit(text.id, { ...(growsWide && { width: Math.ceil(width) }), ...(growsTall && { height: Math.ceil(height) }) });
    }
    for (const [id, { x, y, width, height }] of Object.entries(reflowed(this.#open.objects))) {
      this.#fit(id, { x, y, width, height });
    }
  }

  #fit(id, box) {
    const { selrect } = this.#open.objects[id];
    if (Object.entries(box).some(([name, value]) => Math.abs(selrect[name] - value) > 1e-3)) this.setBox(id, box);
  }
}
