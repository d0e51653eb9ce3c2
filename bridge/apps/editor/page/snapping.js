// Draws a dragged edge or middle to those of the page and of other elements.

import { boundsOf } from "./geometry.js";
import { state } from "./state.js";
import { view } from "./view.js";

/** @import {Item, Point, Rect} from "./types.js" */

const PULL_PX = 5;

/** The upright and the level line that the drag has snapped to. @type {(number | null)[]} */
export const guides = [null, null];

/** @param {Rect} rect @param {number} axis */
const linesOf = (rect, axis) =>
  [0, 0.5, 1].map((share) => (axis ? rect.y + share * rect.height : rect.x + share * rect.width));

/**
 * How far `rect` must go to snap; null on an axis where nothing is near. Ctrl turns it off.
 * @param {Rect} rect
 * @param {Item[]} dragged
 * @param {MouseEvent} event
 */
export function pull(rect, dragged, event) {
  const others = state.items.filter((item) => !dragged.some(({ id }) => id === item.id));
  const targets = [{ x: 0, y: 0, ...state.page }, ...others.map((item) => boundsOf([item]))];
  return [0, 1].map((axis) => {
    /** @type {number | null} */
    let best = null;
    guides[axis] = null;
    if (!state.snaps || event.ctrlKey || event.metaKey) return best;
    for (const line of targets.flatMap((target) => linesOf(target, axis))) {
      for (const own of linesOf(rect, axis)) {
        if (Math.abs(line - own) < Math.abs(best ?? PULL_PX / view.zoom)) [best, guides[axis]] = [line - own, line];
      }
    }
    return best;
  });
}

/** To a near line, or else to whole pixels. @param {Point} point @param {Item[]} dragged @param {MouseEvent} event @returns {Point} */
export function snapped([x, y], dragged, event) {
  const [dx, dy] = pull({ x, y, width: 0, height: 0 }, dragged, event);
  return [dx === null ? Math.round(x) : x + dx, dy === null ? Math.round(y) : y + dy];
}
