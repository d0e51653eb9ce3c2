// What lies under the pointer: an element, or a handle of the selection.

import { distance, holds, inOwnFrame, mapped, placement, pointOf, spanning } from "./geometry.js";
import { frameOf } from "./operations.js";
import { editable, isShape, isText, state } from "./state.js";
import { toPage, toStage, view } from "./view.js";

/** @import {Item, Point, TextBox} from "./types.js" */

/**
 * `shares` says where on the selection's frame it is, and `at` where on the stage.
 * @typedef {{kind: "resize" | "rotate" | "end", shares: Point, at: Point}} Handle
 */

const REACH_PX = 4;
const HANDLE_REACH_PX = 7;
const ROTATION_HANDLE_PX = 24;
const ROOM_FOR_SIDE_HANDLE_PX = 28;
const ROOM_BETWEEN_HANDLES_PX = 16;
const tester = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));

/** The box, and any letters that reach out of it. @param {TextBox} text */
function extentOf(text) {
  /** @type {Point[]} */
  const ends = text.lines.flatMap((line) =>
    line.edges.flat().map((x, at) => /** @type {Point} */ ([x, at % 2 ? line.top : line.bottom])),
  );
  return spanning([[0, 0], [text.width, text.height], ...ends]);
}

/** @param {Item} item @param {Point} point On the page. */
export function isOn(item, point) {
  const [own, reach] = [inOwnFrame(item, point), REACH_PX / view.zoom];
  if (item.clip && !tester.isPointInPath(new Path2D(item.clip), ...own)) return false;
  if (isText(item)) return holds(extentOf(item), own, reach / 2);
  if (!isShape(item)) return holds({ ...item, x: 0, y: 0 }, own);
  const outline = new Path2D(item.outline);
  const thin = Math.min(item.width, item.height) < 2 * reach;
  if (item.fill && tester.isPointInPath(outline, ...own, /** @type {CanvasFillRule} */ (item.fill_rule))) return true;
  tester.lineWidth = (item.stroke?.width ?? 0) + 2 * reach;
  return (thin || item.stroke !== null) && tester.isPointInStroke(outline, ...own);
}

/** The top one that is not locked. @param {Point} point */
export const itemAt = (point) => state.items.findLast((item) => !state.locked.has(item.id) && isOn(item, point));

/** @returns {Handle[]} */
export function handles() {
  const items = editable();
  if (!items.length || state.tool !== "select") return [];
  const frame = frameOf(items);
  const only = items.length === 1 ? items[0] : null;
  /** @param {Handle["kind"]} kind @param {Point} shares @returns {Handle} */
  const handle = (kind, shares) => ({ kind, shares, at: mapped(toStage(), pointOf(frame, shares)) });
  if (only && isShape(only) && only.shape === "line") return [handle("end", [0, 0]), handle("end", [1, 1])];
  const isWords = only !== null && isText(only);
  const [wide, tall] = [frame.width, frame.height].map((side) => side * view.zoom > ROOM_FOR_SIDE_HANDLE_PX);
  const found = [];
  for (const across of [0, 0.5, 1]) {
    for (const down of [0, 0.5, 1]) {
      const isCorner = across !== 0.5 && down !== 0.5;
      const shown = isCorner ? !state.caret : across === 0.5 ? down !== 0.5 && wide && !isWords : isWords ? wide : tall;
      if (shown) found.push(handle("resize", [across, down]));
    }
  }
  if (state.cropping || state.caret) return found;
  const above = frame.flip_y ? frame.height + ROTATION_HANDLE_PX / view.zoom : -ROTATION_HANDLE_PX / view.zoom;
  const at = mapped(toStage().multiply(placement(frame)), [frame.width / 2, above]);
  return [...found, { kind: "rotate", shares: [0.5, Number(frame.flip_y)], at }];
}

/** Whether the point is well within a selection so small that its handles would leave nothing to drag it by. @param {Point} point On the stage. */
function isInSmallFrame(point) {
  const frame = frameOf(editable());
  const isSmall = Math.max(frame.width, frame.height) * view.zoom < ROOM_BETWEEN_HANDLES_PX;
  return isSmall && holds({ ...frame, x: 0, y: 0 }, inOwnFrame(frame, toPage(point)), -1 / view.zoom);
}

/** @param {Point} point On the stage. */
export function handleAt(point) {
  const near = handles().filter(({ at }) => distance(at, point) <= HANDLE_REACH_PX && !isInSmallFrame(point));
  return near.sort((a, b) => distance(a.at, point) - distance(b.at, point))[0];
}
