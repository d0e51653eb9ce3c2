// Boxes, their frames, and path data. An element's own frame has its origin at the box's top left.

/** @import {Box, Point, Rect} from "./types.js" */

/** @param {number} value */
export const rounded = (value, digits = 2) => Math.round(value * 10 ** digits) / 10 ** digits + 0;

/** @param {number} value @param {number} least @param {number} most */
export const clamped = (value, least, most) => Math.min(most, Math.max(least, value));

/** The same angle, above -180 and up to 180. @param {number} degrees */
export const turn = (degrees) => 180 - ((((180 - degrees) % 360) + 360) % 360);

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {DOMMatrix} m @param {Point} point @returns {Point} */
export const mapped = (m, [x, y]) => [m.a * x + m.c * y + m.e, m.b * x + m.d * y + m.f];

/** From the box's own frame to the page. @param {Box} box */
export const placement = (box) =>
  new DOMMatrix()
    .translate(box.x + box.width / 2, box.y + box.height / 2)
    .rotate(box.rotation)
    .scale(box.flip_x ? -1 : 1, box.flip_y ? -1 : 1)
    .translate(-box.width / 2, -box.height / 2);

/** @param {Box} box @param {Point} point On the page. */
export const inOwnFrame = (box, point) => mapped(placement(box).inverse(), point);

/** @param {Rect} rect @returns {Box} */
export const upright = (rect) => ({ ...rect, rotation: 0, flip_x: false, flip_y: false });

/** @param {Rect} rect @returns {Point} */
export const centre = (rect) => [rect.x + rect.width / 2, rect.y + rect.height / 2];

/** @param {Box} box @param {Point} shares Of its width and height. */
export const pointOf = (box, [across, down]) => mapped(placement(box), [across * box.width, down * box.height]);

/** @param {Box} box */
export const corners = (box) => [
  pointOf(box, [0, 0]),
  pointOf(box, [1, 0]),
  pointOf(box, [1, 1]),
  pointOf(box, [0, 1]),
];

/** @param {Point[]} points @returns {Rect} */
export function spanning(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** @param {Box[]} boxes */
export const boundsOf = (boxes) => spanning(boxes.flatMap(corners));

/** @param {Rect} rect @param {Point} point */
export const holds = (rect, [x, y], slack = 0) =>
  x >= rect.x - slack && x <= rect.x + rect.width + slack && y >= rect.y - slack && y <= rect.y + rect.height + slack;

/** @param {Rect} a @param {Rect} b */
export const meet = (a, b) =>
  a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

/**
 * The place and size that make `part` of a box's own frame the whole box, where it lies now.
 * @param {Box} box
 * @param {Rect} part
 * @returns {Rect}
 */
export function reframed(box, part) {
  const [x, y] = mapped(placement(box), centre(part));
  const { width, height } = part;
  return {
    x: rounded(x - width / 2, 4),
    y: rounded(y - height / 2, 4),
    width: rounded(width, 4),
    height: rounded(height, 4),
  };
}

/** @param {string} data With absolute points only. @param {DOMMatrix} matrix */
export const transformed = (data, matrix) =>
  data.replace(/(-?[\d.]+),(-?[\d.]+)/g, (_, x, y) =>
    mapped(matrix, [Number(x), Number(y)])
      .map((value) => rounded(value, 3))
      .join(),
  );

/** @param {Point[]} points */
export const polygon = (points) => `M${points.map((point) => point.map((value) => rounded(value, 3))).join(" L")} Z`;
