// The pen. A click adds a corner, and a drag a smooth point. The path is in the document from its second point on.

import { pathBounds } from "./drawing.js";
import { distance, rounded } from "./geometry.js";
import { NEW_FILL, NEW_STROKE, select } from "./operations.js";
import { edit, newStep, state } from "./state.js";
import { view } from "./view.js";

/** @import {Fields, Point} from "./types.js" */
/** @typedef {{at: Point, reach: Point}} Anchor `reach` leads from the point to its next handle. */

const CLOSES_WITHIN_PX = 6;

export const pen = { anchors: /** @type {Anchor[]} */ ([]), id: "", step: "" };

/** @param {Anchor} anchor @param {number} way @returns {Point} */
export const handleOf = ({ at, reach }, way) => [rounded(at[0] + way * reach[0]), rounded(at[1] + way * reach[1])];

/** @param {Anchor} from @param {Anchor} to */
function segment(from, to) {
  const straight = [...from.reach, ...to.reach].every((value) => value === 0);
  return straight ? `L${to.at}` : `C${handleOf(from, 1)} ${handleOf(to, -1)} ${to.at}`;
}

/** @param {boolean} closed */
function store(closed) {
  const anchors = closed ? [...pen.anchors, pen.anchors[0]] : pen.anchors;
  if (anchors.length < 2) return;
  const path =
    [`M${anchors[0].at}`, ...anchors.slice(1).map((to, at) => segment(anchors[at], to))].join(" ") +
    (closed ? " Z" : "");
  const bounds = Object.fromEntries(Object.entries(pathBounds(path)).map(([name, value]) => [name, rounded(value)]));
  /** @type {Fields} */
  const fields = { path, ...bounds, ...(closed ? { fill: NEW_FILL, stroke: null } : { stroke: NEW_STROKE }) };
  if (pen.id) edit([["update_element", { id: pen.id, ...fields }]], pen.step);
  else pen.id = edit([["add_shape", fields]], pen.step)?.[0] ?? "";
}

/** Leaves the path selected. */
export function finishPath() {
  if (!pen.anchors.length) return;
  select([pen.id]);
  Object.assign(pen, { anchors: [], id: "" });
  state.tool = "select";
}

export function removeAnchor() {
  pen.anchors.pop();
  store(false);
  if (pen.anchors.length > 1 || !pen.id) return;
  edit([["delete_element", { id: pen.id }]], pen.step);
  pen.id = "";
}

/** Returns what a drag from there does, if a point was added. @param {Point} point @param {number} clicks */
export function pressPen(point, clicks) {
  const [first, last] = [pen.anchors[0], pen.anchors.at(-1)];
  if (!first) {
    select([]);
    pen.step = newStep();
  }
  const closes = pen.anchors.length > 2 && distance(first.at, point) * view.zoom <= CLOSES_WITHIN_PX;
  if (closes) store(true);
  if (closes || clicks > 1 || (last && distance(last.at, point) * view.zoom < 1)) {
    if (pen.id) finishPath();
    return null;
  }
  /** @type {Anchor} */
  const anchor = { at: [rounded(point[0]), rounded(point[1])], reach: [0, 0] };
  pen.anchors.push(anchor);
  store(false);
  return (/** @type {Point} */ to) => {
    anchor.reach = [to[0] - point[0], to[1] - point[1]];
    store(false);
  };
}
