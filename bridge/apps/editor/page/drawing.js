// Draws the design as SVG, for the stage and for an export.

import { awaited, set, svg } from "./dom.js";
import { placement, transformed } from "./geometry.js";
import { addressOf, isShape, isText, state } from "./state.js";

/** @import {Item, Paint, Picture, Piece, Shape, Stroke, TextBox} from "./types.js" */

// Across a shape's diagonal. The renderer draws more than the first as a solid line.
const [MOST_DASHES, MOST_DASHES_DRAWN] = [100_000, 5000];
const MOST_CAPS_IN_A_WIDTH = 20;

const paper = svg("rect", { fill: "#fff" });
const background = svg("rect");
const edge = svg("rect");
const elements = svg("g");

export const design = svg(
  "g",
  { id: "design", "clip-path": "url(#page)" },
  svg("clipPath", { id: "page" }, edge),
  paper,
  background,
  elements,
);

/** @type {Map<string, {item: Item, node: SVGGElement}>} */
const drawn = new Map();

/** @param {Paint | null} paint @param {Shape} shape @param {string} name @param {SVGElement} holder */
function paintOf(paint, shape, name, holder) {
  if (!paint || typeof paint === "string") return paint ?? "none";
  const [dx, dy] = [paint.end[0] - paint.start[0], paint.end[1] - paint.start[1]];
  const frame = new DOMMatrix([dx, dy, -dy * paint.aspect, dx * paint.aspect, ...paint.start]);
  const shared = {
    id: `${name}-${shape.id}`,
    gradientUnits: "userSpaceOnUse",
    gradientTransform: String(new DOMMatrix().scale(shape.width || 1, shape.height || 1).multiply(frame)),
  };
  const stops = paint.stops.map(({ offset, color }) => svg("stop", { offset, "stop-color": color }));
  holder.append(
    paint.type === "radial"
      ? svg("radialGradient", { ...shared, cx: 0, cy: 0, r: 1 }, ...stops)
      : svg("linearGradient", { ...shared, x1: 0, y1: 0, x2: 1, y2: 0 }, ...stops),
  );
  return `url(#${shared.id})`;
}

/** Dashes too fine to be told apart would take Chromium minutes, so coarser ones stand in. @param {Shape} shape @param {Stroke} stroke */
function dashesOf(shape, { dash, cap, width }) {
  const [period, diagonal] = [dash.reduce((sum, length) => sum + length, 0), Math.hypot(shape.width, shape.height)];
  if (period <= diagonal / MOST_DASHES) return [];
  const finest = Math.max(diagonal / MOST_DASHES_DRAWN, cap === "butt" ? 0 : width / MOST_CAPS_IN_A_WIDTH);
  return dash.map((length) => length * Math.max(1, finest / period));
}

/** @param {Shape} shape @param {SVGElement} holder */
function drawShape(shape, holder) {
  const fill = paintOf(shape.shape === "line" ? null : shape.fill, shape, "fill", holder);
  const path = svg("path", { d: shape.outline, fill, "fill-rule": shape.fill_rule });
  if (shape.stroke) {
    const { color, width, cap, join } = shape.stroke;
    set(path, {
      stroke: paintOf(color, shape, "stroke", holder),
      "stroke-width": width,
      "stroke-linecap": cap,
      "stroke-linejoin": join,
      "stroke-dasharray": dashesOf(shape, shape.stroke).join(" ") || null,
    });
  }
  holder.append(path);
}

/** @param {Piece} piece */
const lettersOf = ({ glyphs, scale }) =>
  glyphs
    .map(([number, x, y]) => transformed(state.glyphs[number], new DOMMatrix([scale, 0, 0, -scale, x, y])))
    .join(" ");

/** @param {TextBox} text @param {SVGElement} holder */
function drawText(text, holder) {
  const parts = text.pieces.flatMap((piece) => [
    svg("path", { d: lettersOf(piece), fill: piece.color }),
    ...piece.rules.map(([x, y, width, height]) =>
      svg("rect", { x, y, width: Math.max(0, width), height, fill: piece.color }),
    ),
  ]);
  holder.append(svg("g", { transform: `scale(${text.stretch} 1)` }, ...parts));
}

/** The whole picture, of which the box may show only a part, in the box's own frame. @param {Picture} picture */
export function uncropped(picture) {
  const crop = picture.crop ?? { x: 0, y: 0, width: 1, height: 1 };
  const [width, height] = [picture.width / crop.width, picture.height / crop.height];
  return { x: -crop.x * width, y: -crop.y * height, width, height };
}

/** @param {Picture} picture */
export const wholePicture = (picture) =>
  svg("image", { ...uncropped(picture), href: addressOf(picture), preserveAspectRatio: "none", decoding: "sync" });

/** @param {Picture} picture @param {SVGElement} holder */
function drawPicture(picture, holder) {
  const { id, width, height } = picture;
  holder.append(
    svg("clipPath", { id: `box-${id}` }, svg("rect", { width, height })),
    set(awaited(wholePicture(picture)), { "clip-path": picture.crop && `url(#box-${id})` }),
  );
  if (picture.blend && picture.blend !== "normal") holder.style.mixBlendMode = picture.blend;
}

/** @param {Item} item */
function nodeOf(item) {
  const node = svg("g", { transform: String(placement(item)), opacity: item.opacity });
  if (item.clip) {
    node.append(svg("clipPath", { id: `clip-${item.id}` }, svg("path", { d: item.clip })));
    set(node, { "clip-path": `url(#clip-${item.id})` });
  }
  if (isShape(item)) drawShape(item, node);
  else if (isText(item)) drawText(item, node);
  else drawPicture(item, node);
  return node;
}

export function drawDesign() {
  const { width, height } = state.page;
  for (const rect of [paper, background, edge]) set(rect, { width, height });
  set(background, { fill: state.page.background });
  const present = new Set(state.items);
  for (const [id, { item, node }] of drawn) {
    if (present.has(item)) continue;
    node.remove();
    drawn.delete(id);
  }
  let next = elements.firstChild;
  for (const item of state.items) {
    const { node } = drawn.get(item.id) ?? { node: nodeOf(item) };
    drawn.set(item.id, { item, node });
    if (node === next) next = node.nextSibling;
    else elements.insertBefore(node, next);
  }
}

/** The tight bounds of path data. @param {string} data */
export function pathBounds(data) {
  const path = design.appendChild(svg("path", { d: data }));
  const { x, y, width, height } = path.getBBox();
  path.remove();
  return { x, y, width, height };
}

/** @param {string} address @returns {Promise<string>} */
async function embedded(address) {
  const [reader, blob] = [new FileReader(), await (await fetch(address)).blob()];
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}

/** What the stage shows of the design, as a data: URI. @param {number} width @param {number} height */
export async function exportPng(width, height) {
  const viewBox = `0 0 ${state.page.width} ${state.page.height}`;
  const copy = svg("svg", { width, height, viewBox, preserveAspectRatio: "none" }, design.cloneNode(true));
  for (const image of copy.querySelectorAll("image")) set(image, { href: await embedded(image.href.baseVal) });
  const picture = new Image();
  picture.src = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
  await new Promise((resolve, reject) => Object.assign(picture, { onload: resolve, onerror: reject }));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  URL.revokeObjectURL(picture.src);
  return canvas.toDataURL();
}
