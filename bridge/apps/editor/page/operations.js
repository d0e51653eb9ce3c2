// What commands and gestures do to elements, each as calls of the host's tools.

import { pathBounds, uncropped } from "./drawing.js";
import {
  boundsOf,
  centre,
  mapped,
  placement,
  polygon,
  reframed,
  rounded,
  transformed,
  turn,
  upright,
} from "./geometry.js";
import {
  edit,
  editable,
  isPicture,
  isShape,
  isText,
  itemOf,
  newStep,
  onlyPicture,
  selected,
  state,
  update,
} from "./state.js";
import { endEditing } from "./text.js";

/** @import {Box, Call, Fields, Item, Picture, Point, Rect} from "./types.js" */

export const NEW_FILL = "#b8bcc6";
export const NEW_STROKE = { color: "#000000", width: 2, cap: "butt", join: "miter", dash: [] };
const COPY_OFFSET_PX = 10;

/** @param {number} count @param {(at: number) => number} radius */
const ring = (count, radius) =>
  polygon(
    Array.from({ length: count }, (_, at) => {
      const angle = (2 * Math.PI * at) / count;
      return [radius(at) * Math.sin(angle), -radius(at) * Math.cos(angle)];
    }),
  );

/** @type {Record<string, Fields>} */
export const SHAPES = {
  rect: { shape: "rect", fill: NEW_FILL },
  rounded: { shape: "rect", fill: NEW_FILL, radius: 16 },
  ellipse: { shape: "ellipse", fill: NEW_FILL },
  line: { shape: "line", stroke: NEW_STROKE },
  triangle: { path: ring(3, () => 100), fill: NEW_FILL },
  diamond: { path: ring(4, () => 100), fill: NEW_FILL },
  hexagon: { path: ring(6, () => 100), fill: NEW_FILL },
  star: { path: ring(10, (at) => (at % 2 ? 38.2 : 100)), fill: NEW_FILL },
  arrow: { path: "M0,30 L60,30 L60,0 L100,50 L60,100 L60,70 L0,70 Z", fill: NEW_FILL },
};

/** @param {string[] | null} ids Null leaves the selection as it is. */
export function select(ids) {
  if (!ids) return;
  endEditing();
  Object.assign(state, { selection: ids.filter(itemOf), chosenInLayers: false, cropping: false, stop: 0 });
}

/** One element's own box, or the upright one around several. @param {Item[]} items @returns {Box} */
export const frameOf = (items) => (items.length === 1 ? items[0] : upright(boundsOf(items)));

/** @param {Item[]} items @param {Point} by @param {string} [step] */
export const move = (items, [dx, dy], step) =>
  update(items, (item) => ({ x: rounded(item.x + dx, 4), y: rounded(item.y + dy, 4) }), step);

/**
 * The fields that give an element a new box. Its clip goes with it.
 * @param {Item} item
 * @param {Rect} box
 * @param {boolean} scalesLetters
 * @returns {Fields}
 */
export function resized(item, { x, y, width, height }, scalesLetters) {
  const [across, down] = [item.width ? width / item.width : 1, item.height ? height / item.height : 1];
  const clip = item.clip ? { clip: transformed(item.clip, new DOMMatrix().scale(across, down)) } : {};
  if (!isText(item)) return { x, y, width, height, ...clip };
  if (!scalesLetters) return { x, y, width };
  const runs = item.runs.map((run) => ({
    ...run,
    size: Math.max(1, rounded(run.size * across)),
    letter_spacing: rounded(run.letter_spacing * across),
    rise: rounded(run.rise * across),
  }));
  return { x, y, runs, ...(item.wraps ? { width } : {}), ...clip };
}

/** Maps the upright frame around some elements to another. @param {Item[]} items @param {Rect} to @param {string} [step] */
export function scaleTogether(items, to, step) {
  const from = boundsOf(items);
  const [across, down] = [from.width ? to.width / from.width : 1, from.height ? to.height / from.height : 1];
  const map = new DOMMatrix().translate(to.x, to.y).scale(across, down).translate(-from.x, -from.y);
  const even = Math.abs(across - down) < 0.01;
  update(
    items,
    (item) => {
      const [cos, sin] = [Math.cos, Math.sin].map((of) => of((item.rotation * Math.PI) / 180));
      const width = rounded(item.width * Math.hypot(across * cos, down * sin));
      const height = isText(item) && !even ? item.height : rounded(item.height * Math.hypot(across * sin, down * cos));
      const [x, y] = mapped(map, centre(item));
      return resized(item, { x: rounded(x - width / 2), y: rounded(y - height / 2), width, height }, even);
    },
    step,
  );
}

/** @param {Item} item @param {DOMMatrix} map */
function carried(item, map) {
  const [x, y] = mapped(map, centre(item));
  return { x: rounded(x - item.width / 2, 4), y: rounded(y - item.height / 2, 4) };
}

/** About their common centre. @param {Item[]} items @param {number} degrees @param {string} [step] */
export function rotate(items, degrees, step) {
  const [x, y] = centre(frameOf(items));
  const map = new DOMMatrix().translate(x, y).rotate(degrees).translate(-x, -y);
  update(items, (item) => ({ ...carried(item, map), rotation: rounded(turn(item.rotation + degrees)) }), step);
}

/** @param {"flip_x" | "flip_y"} field */
export function flip(field) {
  const items = editable();
  const [x, y] = centre(frameOf(items));
  const map = new DOMMatrix(field === "flip_x" ? [-1, 0, 0, 1, 2 * x, 0] : [1, 0, 0, -1, 0, 2 * y]);
  update(items, (item) => ({ ...carried(item, map), rotation: turn(-item.rotation), [field]: !item[field] }));
}

/** Equal gaps between the first and the last. @param {"x" | "y"} axis */
export function distribute(axis) {
  const side = axis === "x" ? "width" : "height";
  const spans = editable().map((item) => ({ item, ...boundsOf([item]) }));
  spans.sort((a, b) => a[axis] - b[axis]);
  const whole = boundsOf(editable());
  const gap = (whole[side] - spans.reduce((sum, span) => sum + span[side], 0)) / (spans.length - 1);
  let next = whole[axis];
  edit(
    spans.map((span) => {
      const place = rounded(span.item[axis] + next - span[axis], 4);
      next += span[side] + gap;
      return ["update_element", { id: span.item.id, [axis]: place }];
    }),
  );
}

/** The selected elements keep their order among themselves. @param {"front" | "back" | "forward" | "backward"} to */
export function restack(to) {
  const fromEnd = to === "forward" || to === "backward" ? state.items.slice() : [];
  if (to === "forward") fromEnd.reverse();
  const free = fromEnd.findIndex((item) => !state.selection.includes(item.id) || state.locked.has(item.id));
  const stuck = free < 0 ? fromEnd : fromEnd.slice(0, free);
  const items = editable().filter((item) => !stuck.includes(item));
  if (to === "forward" || to === "back") items.reverse();
  edit(items.map(({ id }) => ["reorder_element", { id, to }]));
}

/** Selects the copies. @param {Item[]} items @param {string} [step] */
export function duplicate(items, offset = COPY_OFFSET_PX, step = newStep()) {
  select(
    edit(
      items.map(({ id }) => ["duplicate_element", { id, dx: offset, dy: offset }]),
      step,
    ),
  );
}

export const remove = () => edit(editable().map(({ id }) => ["delete_element", { id }]));

/** @param {Item} item @returns {Call} */
function callThatMakes(item) {
  const { x, y, width, height, rotation, opacity, flip_x, flip_y, clip } = item;
  const box = { x, y, rotation, opacity, flip_x, flip_y, clip };
  if (isShape(item)) {
    const { shape, fill, stroke, radius, path, fill_rule } = item;
    return ["add_shape", { ...box, width, height, shape, fill, stroke, radius, path, fill_rule }];
  }
  if (isPicture(item))
    return ["add_image", { ...box, width, height, file: item.asset, crop: item.crop, blend: item.blend }];
  const { runs, align, line_height, direction, stretch } = item;
  // A text of the start may overrun its box unbroken, and a new one of that width would wrap.
  const xs = item.lines.flatMap((line) => line.edges.flat());
  const overruns = !item.lines.some((line) => line.wrapped) && Math.max(...xs) - Math.min(...xs) > width;
  const place = item.wraps && !overruns ? { width } : { x: x + Math.min(0, ...xs) };
  return ["add_text", { ...box, ...place, runs, align, line_height, direction, stretch }];
}

/** Puts copies on top, where the elements were when they were copied. @param {Item[]} items */
export function paste(items) {
  select([]);
  const step = newStep();
  /** @type {Call[]} */
  const calls = items.map((item) =>
    state.items.includes(item) ? ["duplicate_element", { id: item.id }] : callThatMakes(item),
  );
  const made = edit(calls, step)?.sort((a, b) => Number(a.slice(1)) - Number(b.slice(1))); // as they were made
  if (!made) return;
  edit(
    made.map((id) => ["reorder_element", { id, to: "front" }]),
    step,
  );
  select(made);
}

/** @param {number} width @param {number} height @returns {Rect} */
export function centred(width, height) {
  return {
    x: Math.round((state.page.width - width) / 2),
    y: Math.round((state.page.height - height) / 2),
    width,
    height,
  };
}

/** The side of a shape that is added without a drag. */
export const usualSide = () => Math.max(1, Math.round(Math.min(state.page.width, state.page.height) / 5));

/** Moves the selection so that its middle is at the point. @param {Point} point */
export function centreOn([x, y]) {
  if (!editable().length) return;
  const [x0, y0] = centre(frameOf(editable()));
  move(editable(), [Math.round(x - x0), Math.round(y - y0)]);
}

/** In the middle, at its own size or as large as the page has room for. @param {string} file */
export function addPicture(file) {
  const { width, height } = state.pictures[file];
  const scale = Math.min(1, state.page.width / width, state.page.height / height);
  select([]);
  state.tool = "select";
  select(edit([["add_image", { file, ...centred(rounded(width * scale), rounded(height * scale)) }]]));
}

/** The new picture fills the old one's box, cropped about its middle. @param {string} file */
export function replacePicture(file) {
  const { width, height } = state.pictures[file];
  update(editable().filter(isPicture), (old) => {
    const wider = (old.width * height) / (old.height * width);
    const [across, down] = [Math.min(1, wider), Math.min(1, 1 / wider)];
    const blends = (old.blend ?? "normal") !== "normal"; // such a picture cannot be cropped
    const fits = blends || !(Math.min(across, down) > 0 && Math.min(across, down) < 0.995);
    return { file, crop: fits ? null : { x: (1 - across) / 2, y: (1 - down) / 2, width: across, height: down } };
  });
}

/** Shows `part` of the picture's own frame. The picture stays where it is. @param {Picture} picture @param {Rect} part @param {string} [step] */
export function cropTo(picture, part, step) {
  const whole = uncropped(picture);
  const share = (/** @type {number} */ value) => Math.min(1, Math.max(0, rounded(value, 6)));
  const crop = {
    x: share((part.x - whole.x) / whole.width),
    y: share((part.y - whole.y) / whole.height),
    width: share(part.width / whole.width),
    height: share(part.height / whole.height),
  };
  const clip = picture.clip && transformed(picture.clip, new DOMMatrix().translate(-part.x, -part.y));
  update(
    [picture],
    () => ({ ...reframed(picture, part), clip, crop: crop.width * crop.height < 1 ? crop : null }),
    step,
  );
}

export function resetCrop() {
  const picture = onlyPicture();
  if (picture) cropTo(picture, uncropped(picture));
}

/** The top shape is used up, and becomes the clip of the others. */
export function mask() {
  const items = editable();
  const top = items.pop();
  if (!top || !isShape(top)) return;
  const clipOf = (/** @type {Item} */ item) =>
    transformed(top.outline, placement(item).inverse().multiply(placement(top)));
  edit([
    ...items.map((item) => /** @type {Call} */ (["update_element", { id: item.id, clip: clipOf(item) }])),
    ["delete_element", { id: top.id }],
  ]);
}

/** One path with the lowest shape's paint, and holes where the shapes overlap. */
export function combine() {
  const [lowest, ...others] = editable().filter(isShape);
  const path = [lowest, ...others].map((shape) => transformed(shape.outline, placement(shape))).join(" ");
  edit([
    [
      "update_element",
      { id: lowest.id, path, fill_rule: "evenodd", radius: 0, clip: null, ...upright(pathBounds(path)) },
    ],
    ...others.map(({ id }) => /** @type {Call} */ (["delete_element", { id }])),
  ]);
}

export function toggleLock(ids = selected().map((item) => item.id)) {
  select(state.selection);
  const locks = ids.some((id) => !state.locked.has(id));
  for (const id of ids) state.locked[locks ? "add" : "delete"](id);
}

/** @param {string} kind */
export function addShapeInMiddle(kind) {
  select(edit([["add_shape", { ...SHAPES[kind], ...centred(usualSide(), kind === "line" ? 0 : usualSide()) }]]));
}
