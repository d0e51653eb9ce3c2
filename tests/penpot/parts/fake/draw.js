// Draws shapes with the SVG and CSS that Penpot's renderer uses, so that it is Chromium that lays out the text.
import { ROOT } from "./shapes.js";

let serial = 0;

function node(namespace, tag, attributes, children) {
  const made = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(made.style, value);
    else if (value != null) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}
export const svg = (tag, attributes = {}, ...children) => node("2000/svg", tag, attributes, children);
export const html = (tag, attributes = {}, ...children) => node("1999/xhtml", tag, attributes, children);

function matrixOf({ selrect: { x, y, width, height }, transform: { a, b, c, d } }) {
  const [cx, cy] = [x + width / 2, y + height / 2];
  return `translate(${cx} ${cy}) matrix(${[a, b, c, d, 0, 0]}) translate(${-cx} ${-cy})`;
}

function outline(shape, attributes) {
  const { x, y, width, height } = shape.selrect;
  if (shape.type === "path") return svg("path", { d: shape.content, ...attributes });
  const transform = matrixOf(shape);
  if (shape.type !== "circle") return svg("rect", { x, y, width, height, rx: shape.r1, transform, ...attributes });
  const [rx, ry] = [width / 2, height / 2];
  return svg("ellipse", { cx: x + rx, cy: y + ry, rx, ry, transform, ...attributes });
}

function gradient({ type, startX, startY, endX, endY, width, stops }, id) {
  const marks = stops.map((s) => svg("stop", { offset: s.offset, "stop-color": s.color, "stop-opacity": s.opacity }));
  if (type === "linear") return svg("linearGradient", { id, x1: startX, y1: startY, x2: endX, y2: endY }, marks);
  const angle = (Math.atan2(endY - startY, endX - startX) * 180) / Math.PI + 90;
  const gradientTransform = `translate(${startX} ${startY}) rotate(${angle}) scale(${width} 1) translate(${-startX} ${-startY})`;
  const r = Math.hypot(endX - startX, endY - startY);
  return svg("radialGradient", { id, cx: startX, cy: startY, r, gradientTransform }, marks);
}

function filled(shape, { fillColor, fillColorGradient, fillImage, fillOpacity }) {
  if (fillColor) return [outline(shape, { fill: fillColor, "fill-opacity": fillOpacity })];
  const { x, y, width, height } = shape.selrect;
  const id = `paint-${serial++}`;
  const content = fillImage
    ? svg("image", {
        width, height,
        href: `/assets/by-file-media-id/${fillImage.id}`,
        preserveAspectRatio: fillImage.keepAspectRatio ? "xMidYMid slice" : "none",
      })
    : [gradient(fillColorGradient, `${id}-ramp`), svg("rect", { width, height, fill: `url(#${id}-ramp)` })];
  const patternTransform = shape.type === "path" ? matrixOf(shape) : null;
  const pattern = svg("pattern", { id, x, y, width, height, patternUnits: "userSpaceOnUse", patternTransform }, content);
  return [pattern, outline(shape, { fill: `url(#${id})`, "fill-opacity": fillOpacity })];
}

function clipped(clip, inside) {
  const id = `clip-${serial++}`;
  return [svg("clipPath", { id }, outline(clip, {})), svg("g", { "clip-path": `url(#${id})` }, inside)];
}

function stroked(shape, stroke) {
  if (stroke.strokeAlignment === "inner" && shape.type !== "path") {
    return clipped(shape, stroked(shape, { ...stroke, strokeAlignment: "center", strokeWidth: 2 * stroke.strokeWidth }));
  }
  const id = `paint-${serial++}`;
  const paint = {
    fill: "none",
    stroke: stroke.strokeColor ?? `url(#${id})`,
    "stroke-opacity": stroke.strokeOpacity,
    "stroke-width": stroke.strokeWidth,
    "stroke-linecap": stroke.strokeCapStart,
  };
  return [stroke.strokeColorGradient && gradient(stroke.strokeColorGradient, id), outline(shape, paint)];
}

function run(given, shape, fonts) {
  const family = fonts.filter(({ fontId }) => `custom-${fontId}` === given.fontId);
  const font = family.find(({ fontStyle, fontWeight }) => `${fontStyle}-${fontWeight}` === given.fontVariantId);
  const { fillColor = "#000000", fillOpacity = 1 } = given.fills?.[0] ?? {};
  const style = {
    fontSize: `${given.fontSize}px`,
    letterSpacing: `${given.letterSpacing}px`,
    textDecoration: given.textDecoration,
    color: `rgb(from ${fillColor} r g b / ${fillOpacity})`,
    whiteSpace: shape.growType === "auto-width" ? "pre" : "break-spaces",
    textRendering: "geometricPrecision",
    ...(given.fontId === "sourcesanspro" && { fontFamily: "sourcesanspro" }),
    ...(font && { fontFamily: `"${font.fontFamily}"`, fontWeight: font.fontWeight, fontStyle: font.fontStyle }),
  };
  return html("span", { class: "text-node", style }, given.text || "\u00a0");
}

function text(shape, fonts) {
  const { x, y, width, height } = shape.selrect;
  const paragraphs = shape.content.children[0].children.map((paragraph) => {
    const style = { fontSize: 0, margin: 0, lineHeight: paragraph.lineHeight, textAlign: paragraph.textAlign };
    const runs = paragraph.children.map((child) => run(child.text ? child : paragraph, shape, fonts));
    return html("p", { dir: paragraph.textDirection ?? "auto", style }, runs);
  });
  const minWidth = shape.growType === "auto-width" ? null : "100%";
  const set = { display: "inline-flex", flexDirection: "column", minWidth, marginRight: "1px" };
  const root = { display: "flex", alignItems: "flex-start", whiteSpace: "break-spaces", width: `${width}px` };
  const frame = { x, y, width, height, transform: matrixOf(shape), style: { overflow: "visible" } };
  return svg("foreignObject", frame, html("div", { style: root }, html("div", { class: "paragraph-set", style: set }, paragraphs)));
}

export function draw(shape, objects, fonts) {
  const children = (shape.shapes ?? []).map((id) => objects[id]);
  if (shape.layout) children.reverse();
  const drawn = (shapes) => shapes.map((child) => draw(child, objects, fonts));
  const style = { opacity: shape.opacity, mixBlendMode: shape.blendMode, ...shape.svgAttrs };
  const group = (...parts) => svg("g", { id: `shape-${shape.id}`, style }, ...parts);
  if (shape.type === "text") return group(text(shape, fonts));
  if (shape.maskedGroup) return group(clipped(children[0], drawn(children.slice(1))));
  if (shape.type === "group" || shape.id === ROOT) return group(drawn(children));
  const fills = (shape.fills ?? []).toReversed().flatMap((fill) => filled(shape, fill));
  return group(
    svg("g", { id: `fills-${shape.id}` }, outline(shape, { fill: "none" }), fills),
    shape.showContent ? drawn(children) : children.length > 0 && clipped(shape, drawn(children)),
    (shape.strokes ?? []).flatMap((stroke) => stroked(shape, stroke)),
  );
}

export function fontFaces(fonts) {
  const rule = ({ fontFamily, fontStyle, fontWeight, woff1FileId }) =>
    `@font-face { font-family: '${fontFamily}'; font-style: ${fontStyle}; font-weight: ${fontWeight};
       font-display: block; src: url(/assets/by-id/${woff1FileId}) format('woff'); }`;
  return html("style", {}, fonts.map(rule));
}
