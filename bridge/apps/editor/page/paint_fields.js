// The fields of a shape's fill and stroke.

import { clamped, rounded } from "./geometry.js";
import { NEW_FILL, NEW_STROKE } from "./operations.js";
import { editable, isShape, state, update } from "./state.js";
import { BadValue, capitalised, choice, color, number, numberIn, percent } from "./values.js";

/** @import {Gradient, Paint, Point, Shape, Stroke} from "./types.js" */
/** @import {Field} from "./values.js" */

const MOST_STOPS = 16;

const shapes = () => editable().filter(isShape);
const areas = () => shapes().filter((shape) => shape.shape !== "line");
const gradients = () => areas().flatMap(({ fill }) => (fill && typeof fill !== "string" ? [fill] : []));

/** @param {(gradient: Gradient) => Partial<Gradient>} change */
function changeGradients(change) {
  const graded = areas().filter(({ fill }) => fill && typeof fill !== "string");
  update(graded, (shape) => {
    const gradient = /** @type {Gradient} */ (shape.fill);
    return { fill: { ...gradient, ...change(gradient) } };
  });
}

/** @param {"start" | "end"} end @param {number} axis */
const gradientPoint = (end, axis) =>
  percent(
    () => gradients().map((gradient) => gradient[end][axis]),
    (value) => changeGradients((gradient) => ({ [end]: /** @type {Point} */ (gradient[end].with(axis, value)) })),
  );

/** @param {Gradient} gradient */
const shownStop = (gradient) => Math.min(state.stop, gradient.stops.length - 1);

/** A stop that is moved past its neighbours takes them along. @param {{offset?: number, color?: string}} change */
const changeStop = (change) =>
  changeGradients((gradient) => {
    const at = shownStop(gradient);
    const { offset } = { ...gradient.stops[at], ...change };
    const stops = gradient.stops.map((stop, other) =>
      other === at
        ? { ...stop, ...change }
        : { ...stop, offset: Math[other < at ? "min" : "max"](stop.offset, offset) },
    );
    return { stops };
  });

/** @param {Shape} shape @param {string} kind @returns {Paint | null} */
function fillOfKind({ fill }, kind) {
  const first = (typeof fill === "string" ? fill : fill?.stops[0].color) ?? NEW_FILL;
  if (kind === "none" || kind === "solid") return kind === "none" ? null : first;
  if (fill && typeof fill !== "string" && fill.type === kind) return fill;
  const stops =
    fill && typeof fill !== "string" ? fill.stops : [first, "#ffffff"].map((one, offset) => ({ offset, color: one }));
  return { type: kind, start: [kind === "radial" ? 0.5 : 0, 0.5], end: [1, 0.5], aspect: 1, stops };
}

/** @param {Partial<Stroke>} change @param {boolean} [adds] Whether a shape with no stroke gets one. */
const changeStrokes = (change, adds = false) =>
  update(
    shapes().filter(({ stroke }) => adds || stroke),
    ({ stroke }) => ({ stroke: { ...(stroke ?? NEW_STROKE), ...change } }),
  );

/** @param {"cap" | "join"} name @param {string[]} choices */
const strokeChoice = (name, choices) =>
  choice(
    () => choices,
    () => shapes().flatMap(({ stroke }) => (stroke ? [capitalised(stroke[name])] : [])),
    (value) => changeStrokes({ [name]: value.toLowerCase() }),
  );

/** @type {Record<string, Field>} */
export const PAINT_FIELDS = {
  fill: color(
    () => areas().map((shape) => shape.fill),
    (fill) => update(areas(), (shape) => ({ fill, ...(fill || shape.stroke ? {} : { stroke: NEW_STROKE }) })),
  ),
  "fill-type": choice(
    () => ["Solid", "Linear", "Radial", "None"],
    () => areas().map(({ fill }) => (!fill ? "None" : typeof fill === "string" ? "Solid" : capitalised(fill.type))),
    (name) =>
      name === "None"
        ? PAINT_FIELDS.fill.set(name)
        : update(areas(), (shape) => ({ fill: fillOfKind(shape, name.toLowerCase()) })),
  ),
  "from-x": gradientPoint("start", 0),
  "from-y": gradientPoint("start", 1),
  "to-x": gradientPoint("end", 0),
  "to-y": gradientPoint("end", 1),
  aspect: percent(
    () => gradients().map((one) => one.aspect),
    (aspect) => changeGradients(() => ({ aspect })),
  ),
  stops: number(
    () => gradients().map((one) => one.stops.length),
    (value) => {
      const length = clamped(Math.round(value), 2, MOST_STOPS);
      changeGradients(({ stops }) => ({
        stops: Array.from({ length }, (_, at) => ({
          offset: at / (length - 1),
          color: (stops[at] ?? stops.at(-1)).color,
        })),
      }));
    },
  ),
  stop: number(
    () => gradients().map((one) => 1 + shownStop(one)),
    (value) => {
      const most = Math.max(...gradients().map((one) => one.stops.length));
      if (value < 1 || value > most) throw new BadValue(`The stops are numbered 1 to ${most}`);
      state.stop = Math.round(value) - 1;
    },
  ),
  "stop-offset": percent(
    () => gradients().map((one) => one.stops[shownStop(one)].offset),
    (value) => changeStop({ offset: clamped(value, 0, 1) }),
  ),
  "stop-color": color(
    () => gradients().map((one) => one.stops[shownStop(one)].color),
    (value) => changeStop({ color: value ?? "#00000000" }),
  ),
  stroke: color(
    () => shapes().map(({ stroke }) => stroke?.color),
    (value) => (value ? changeStrokes({ color: value }, true) : update(shapes(), () => ({ stroke: null }))),
  ),
  "stroke-width": number(
    () => shapes().map(({ stroke }) => stroke?.width ?? 0),
    (width) => changeStrokes({ width }, width !== 0),
  ),
  dash: {
    values: () => shapes().map(({ stroke }) => stroke?.dash.map((length) => rounded(length)).join(" ") || "None"),
    set(text) {
      const lengths = /^\s*(none|solid|0|)\s*$/i.test(text) ? [] : text.trim().split(/[\s,]+/);
      changeStrokes({ dash: lengths.map(numberIn) }, lengths.length > 0);
    },
  },
  cap: strokeChoice("cap", ["Butt", "Round", "Square"]),
  join: strokeChoice("join", ["Miter", "Round", "Bevel"]),
};
