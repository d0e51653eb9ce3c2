// Penpot's Plugin API, as the lines below use it. What they make is kept in `storage`, so they may come in parts.
const made = (storage.crew ??= { shapes: {}, colors: new Map(), pictures: {} });

const plain = (css) => [css.slice(0, 7), css.length > 7 ? Math.round(parseInt(css.slice(7), 16) / 0.0255) / 1e4 : 1];

function libraryColor(name, css) {
  const color = penpot.library.local.createColor();
  color.name = name;
  [color.color, color.opacity] = plain(css);
  made.colors.set(name, color);
}

// An ink is { library: NAME } or { color: CSS }.
function fillOf({ library, color }) {
  if (library) return made.colors.get(library).asFill();
  const [fillColor, fillOpacity] = plain(color);
  return { fillColor, fillOpacity };
}

function strokeOf({ library, color }) {
  if (library) return made.colors.get(library).asStroke();
  const [strokeColor, strokeOpacity] = plain(color);
  return { strokeColor, strokeOpacity, strokeStyle: "solid" };
}

function paint(shape, { fill, stroke, strokeWidth, radius }, manner = { strokeAlignment: "inner" }) {
  shape.fills = fill ? [fillOf(fill)] : [];
  shape.strokes = stroke ? [{ ...strokeOf(stroke), strokeWidth, ...manner }] : [];
  if (radius) shape.borderRadius = radius;
}

// `at` is from the parent's corner. A flex layout places its children by itself.
function put(shape, id, parentId, { name, at, fillsWidth, fillsHeight }) {
  const parent = made.shapes[parentId];
  shape.name = name;
  if (at) [shape.x, shape.y] = [(parent?.x ?? 0) + at[0], (parent?.y ?? 0) + at[1]];
  parent?.appendChild(shape);
  if (fillsWidth) shape.layoutChild.horizontalSizing = "fill";
  if (fillsHeight) shape.layoutChild.verticalSizing = "fill";
  made.shapes[id] = shape;
}

function board(id, parentId, layer) {
  const shape = penpot.createBoard();
  shape.resize(...layer.size);
  shape.clipContent = parentId === null;
  paint(shape, layer);
  if (layer.direction) {
    const flex = shape.addFlexLayout();
    flex.dir = layer.direction;
    if (layer.align) flex.alignItems = layer.align;
    if (layer.justify) flex.justifyContent = layer.justify;
    if (layer.gap) flex.rowGap = flex.columnGap = layer.gap;
    if (layer.padding) [flex.topPadding, flex.rightPadding, flex.bottomPadding, flex.leftPadding] = layer.padding;
  }
  put(shape, id, parentId, layer);
}

// Only once a board has all its children: Penpot undoes it while those that have come so far all fill.
function hug(id, { width, height }) {
  if (width) made.shapes[id].horizontalSizing = "auto";
  if (height) made.shapes[id].verticalSizing = "auto";
}

function figure(shape, id, parentId, layer) {
  shape.resize(...layer.size);
  paint(shape, layer);
  put(shape, id, parentId, layer);
}
const rect = (...given) => figure(penpot.createRectangle(), ...given);
const ellipse = (...given) => figure(penpot.createEllipse(), ...given);

function path(id, parentId, layer) {
  const shape = penpot.createPath();
  shape.d = layer.d;
  paint(shape, layer, { strokeAlignment: "center", strokeCapStart: "round", strokeCapEnd: "round" });
  put(shape, id, parentId, layer);
}

// Penpot's search matches parts of names. An uploaded font goes before Google's of the same name.
function setFont(shape, family, weight) {
  const named = penpot.fonts.findAllByName(family).filter((font) => font?.name === family);
  const font = named.find(({ fontId }) => fontId.startsWith("custom-")) ?? named[0];
  const distance = (variant) => Math.abs(variant.fontWeight - weight) + (variant.fontStyle === "normal" ? 0 : 1000);
  const nearest = (variants) => [...variants].sort((one, other) => distance(one) - distance(other))[0];
  const chosen = font ?? penpot.fonts.findById("sourcesanspro");
  chosen.applyToText(shape, nearest(chosen.variants));
}

function text(id, parentId, layer) {
  const shape = penpot.createText(layer.text);
  setFont(shape, layer.font, layer.weight);
  shape.fontSize = String(layer.fontSize);
  shape.lineHeight = String(layer.lineHeight);
  if (layer.align) shape.align = layer.align;
  shape.fills = [fillOf(layer.fill)];
  shape.resize(...layer.size);
  shape.growType = layer.growType; // after the resize, which makes it "fixed"
  put(shape, id, parentId, layer);
}

function link(id, screenId) {
  made.shapes[id].addInteraction("click", { type: "navigate-to", destination: made.shapes[screenId] });
}

// Penpot begins flows of its own as links are added.
function flow(name, screenId) {
  const ours = Object.values(made.shapes).map((shape) => shape.id);
  for (const other of penpot.currentPage.flows ?? []) if (ours.includes(other.startingBoard.id)) other.remove();
  penpot.currentPage.createFlow(name, made.shapes[screenId]);
}

function pictureData(key, base64) {
  made.pictures[key] = (made.pictures[key] ?? "") + base64;
}

async function picture(key, name, type, ids) {
  const bytes = Uint8Array.from(atob(made.pictures[key]), (char) => char.charCodeAt(0));
  delete made.pictures[key];
  const { id, width, height, mtype } = await penpot.uploadMediaData(name, bytes, type);
  const fillImage = { id, name, width, height, mtype, keepAspectRatio: true };
  for (const shapeId of ids) made.shapes[shapeId].fills = [{ fillOpacity: 1, fillImage }];
}
