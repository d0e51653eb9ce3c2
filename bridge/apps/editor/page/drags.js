// What each kind of drag does. Each works from where it began and where the pointer is now, and from nothing between.

import { uncropped } from "./drawing.js";
import {
  boundsOf,
  centre,
  clamped,
  distance,
  inOwnFrame,
  meet,
  pointOf,
  reframed,
  rounded,
  spanning,
} from "./geometry.js";
import {
  cropTo,
  duplicate,
  frameOf,
  move,
  resized,
  rotate,
  SHAPES,
  scaleTogether,
  select,
  usualSide,
} from "./operations.js";
import { guides, pull, snapped } from "./snapping.js";
import { edit, editable, isShape, isText, newStep, state, update } from "./state.js";
import { addText, holdInPlace } from "./text.js";

/** @import {Box, Fields, Item, Picture, Point, Rect} from "./types.js" */

/**
 * @typedef {object} Drag
 * @property {(point: Point, event: MouseEvent) => void} follow The point is on the page.
 * @property {() => void} [drop]
 * @property {() => void} [click] In place of `drop`, for a press that was never dragged.
 * @property {() => void} [end] After either, and when the drag is cancelled.
 */

const ANGLE_STEP = 15;

/** The rectangle of a marquee or a new text box, while it is dragged. */
export const band = { rect: /** @type {Rect | null} */ (null) };

/** @param {Point} from @param {Point} to */
const angleOf = (from, to) => (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;

/** Shift keeps to one axis, and Alt drags a copy. @param {Point} start @param {() => void} click @returns {Drag} */
export function moving(start, click) {
  const step = newStep();
  /** @type {Item[] | undefined} */
  let items;
  return {
    click,
    follow(point, event) {
      if (!items && event.altKey) duplicate(editable(), 0, step);
      items ??= editable();
      if (!items.length) return;
      const [dx, dy] = [point[0] - start[0], point[1] - start[1]];
      const bounds = boundsOf(items);
      const [px, py] = pull({ ...bounds, x: bounds.x + dx, y: bounds.y + dy }, items, event);
      /** @type {Point} */
      const by = [px === null ? Math.round(dx) : dx + px, py === null ? Math.round(dy) : dy + py];
      const still = Math.abs(dx) > Math.abs(dy) ? 1 : 0;
      if (event.shiftKey) [by[still], guides[still]] = [0, null];
      move(items, by, step);
    },
  };
}

/** Selects what it touches. @param {Point} start @param {string[]} kept @returns {Drag} */
export const marquee = (start, kept) => ({
  follow(point) {
    const rect = spanning([start, point]);
    const touched = state.items.filter((item) => !state.locked.has(item.id) && meet(rect, boundsOf([item])));
    band.rect = rect;
    select([...new Set([...kept, ...touched.map((item) => item.id)])]);
  },
});

/**
 * The part of a box's own frame that lies between a dragged handle and the opposite one.
 * @param {Box} box
 * @param {Point} shares Of the handle.
 * @param {Point} to In the box's own frame.
 * @param {boolean} inProportion
 * @param {boolean} aboutCentre
 * @returns {Rect}
 */
function stretched(box, shares, to, inProportion, aboutCentre) {
  const sides = [box.width, box.height];
  const fixed = shares.map((share) => (aboutCentre ? 0.5 : 1 - share));
  let lengths = shares.map((share, axis) =>
    share === 0.5 ? sides[axis] : Math.max(1, (to[axis] - fixed[axis] * sides[axis]) / (share - fixed[axis])),
  );
  if (inProportion && box.width && box.height) {
    const scale = Math.max(...lengths.map((length, axis) => (shares[axis] === 0.5 ? 0 : length / sides[axis])));
    lengths = sides.map((side) => side * scale);
  }
  const [width, height] = lengths.map((length) => rounded(length));
  return { x: fixed[0] * (box.width - width), y: fixed[1] * (box.height - height), width, height };
}

/** Where a handle goes when the pointer, which took it a little off its middle, is at `point`. @param {Point} handle @param {Point} start @param {Point} point @returns {Point} */
const carried = (handle, start, point) => [handle[0] + point[0] - start[0], handle[1] + point[1] - start[1]];

/** A corner keeps the proportions of all but a shape, and Shift turns that round. @param {Point} shares @param {Point} start @returns {Drag} */
export function resizing(shares, start) {
  const [items, step] = [editable(), newStep()];
  const [frame, isCorner] = [frameOf(items), !shares.includes(0.5)];
  const isWords = items.length === 1 && isText(items[0]);
  return {
    follow(point, event) {
      const free = carried(pointOf(frame, shares), start, point);
      const to = inOwnFrame(frame, frame.rotation ? free : snapped(free, items, event));
      if (!isCorner) guides[shares.indexOf(0.5)] = null;
      const inProportion = isWords ? isCorner : (isCorner && !items.every(isShape)) !== event.shiftKey;
      const box = reframed(frame, stretched(frame, shares, to, inProportion, event.altKey));
      if (items.length > 1) scaleTogether(items, box, step);
      else update(items, (item) => resized(item, box, isCorner), step);
      if (isWords) holdInPlace({ ...frame, ...box }, items[0].id, step);
    },
  };
}

/** Shift turns in steps. @param {Point} start @returns {Drag} */
export function rotating(start) {
  const [items, step] = [editable(), newStep()];
  const frame = frameOf(items);
  return {
    follow(point, event) {
      const unit = event.shiftKey ? ANGLE_STEP : 1;
      const angle = frame.rotation + angleOf(centre(frame), point) - angleOf(centre(frame), start);
      rotate(items, Math.round(angle / unit) * unit - frame.rotation, step);
    },
  };
}

/** Shift keeps it level, upright or diagonal. @param {Point} from @param {Point} to @param {boolean} inSteps @returns {Fields} */
function lineBetween(from, to, inSteps) {
  const angle = (Math.round(angleOf(from, to) / 45) * Math.PI) / 4;
  const length = distance(from, to);
  /** @type {Point} */
  const end = inSteps ? [from[0] + rounded(length * Math.cos(angle)), from[1] + rounded(length * Math.sin(angle))] : to;
  return { ...spanning([from, end]), rotation: 0, flip_x: false, flip_y: (end[0] - from[0]) * (end[1] - from[1]) < 0 };
}

/** @param {Point} shares Of the end that is dragged. @returns {Drag} */
export function draggingLineEnd(shares) {
  const [items, step] = [editable(), newStep()];
  const fixed = pointOf(items[0], [1 - shares[0], 1 - shares[1]]);
  return {
    follow: (point, event) =>
      update(items, () => lineBetween(fixed, snapped(point, items, event), event.shiftKey), step),
  };
}

/** @param {Picture} picture @param {Point} shares @param {Point} start @returns {Drag} */
export function trimming(picture, shares, start) {
  const [whole, step] = [uncropped(picture), newStep()];
  return {
    follow(point) {
      const [x, y] = inOwnFrame(picture, carried(pointOf(picture, shares), start, point)).map(Math.round);
      /** @type {Point} */
      const to = [clamped(x, whole.x, whole.x + whole.width), clamped(y, whole.y, whole.y + whole.height)];
      cropTo(picture, stretched(picture, shares, to, false, false), step);
    },
  };
}

/** Slides a picture under its crop. @param {Picture} picture @param {Point} start @returns {Drag} */
export function sliding(picture, start) {
  const [whole, from, step, crop] = [uncropped(picture), inOwnFrame(picture, start), newStep(), picture.crop];
  return {
    follow(point) {
      if (!crop) return;
      const to = inOwnFrame(picture, point);
      const x = clamped(crop.x - (to[0] - from[0]) / whole.width, 0, 1 - crop.width);
      const y = clamped(crop.y - (to[1] - from[1]) / whole.height, 0, 1 - crop.height);
      update([picture], () => ({ crop: { ...crop, x, y } }), step);
    },
  };
}

/** Shift makes it as wide as it is tall. @param {string} kind @param {Point} start @returns {Drag} */
export function drawingShape(kind, start) {
  const step = newStep();
  /** @param {Fields} box */
  const place = (box) => {
    if (editable().length) update(editable(), () => box, step);
    else select(edit([["add_shape", { ...SHAPES[kind], ...box }]], step));
  };
  const drop = () => {
    state.tool = "select";
  };
  return {
    drop,
    follow(point, event) {
      const to = snapped(point, editable(), event);
      const side = Math.max(Math.abs(to[0] - start[0]), Math.abs(to[1] - start[1]));
      /** @type {Point} */
      const square = [start[0] + (to[0] < start[0] ? -side : side), start[1] + (to[1] < start[1] ? -side : side)];
      const box = spanning([start, event.shiftKey ? square : to]);
      if (kind === "line") place(lineBetween(start, to, event.shiftKey));
      else place({ ...box, width: Math.max(1, box.width), height: Math.max(1, box.height) });
    },
    click() {
      place({ x: start[0], y: start[1], width: usualSide(), height: kind === "line" ? 0 : usualSide() });
      drop();
    },
  };
}

/** A click begins a text that grows with its words, and a drag one that wraps. @param {Point} start @returns {Drag} */
export function drawingText(start) {
  const add = () => {
    const { x, y, width } = band.rect ?? { x: start[0], y: start[1], width: 0 };
    addText(width ? { x, y, width } : { x, y });
    state.tool = "select";
  };
  return {
    follow(point, event) {
      band.rect = spanning([start, snapped(point, [], event)]);
    },
    drop: add,
    click: add,
  };
}
