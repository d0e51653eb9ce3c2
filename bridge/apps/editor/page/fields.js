// The registry of fields: each shows one property of the selection as text, and sets it from text.

import { uncropped } from "./drawing.js";
import { clamped, rounded, turn } from "./geometry.js";
import { cropTo, frameOf, move, NEW_FILL, NEW_STROKE, resized, scaleTogether } from "./operations.js";
import { edit, editable, isPicture, isShape, isText, onlyPicture, state, update } from "./state.js";
import { restyle, selectedStyles } from "./text.js";
import { view, zoomTo } from "./view.js";

/** @import {Gradient, Paint, Point, Shape, Stroke} from "./types.js" */

/**
 * @typedef {object} Field
 * @property {() => (string | number)[]} values One for each thing that it applies to; with none it is not offered.
 * @property {(text: string) => void} set It may throw `BadValue`.
 * @property {() => string[]} [choices]
 * @property {boolean} [isColor]
 * @property {string} [unit]
 */

export class BadValue extends Error {}

const BLENDS =
  "Normal Multiply Screen Overlay Darken Lighten Color-dodge Color-burn Hard-light Soft-light Difference Exclusion Hue Saturation Color Luminosity";
const WEIGHTS = ["Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black"];
const DIRECTIONS = { Automatic: "auto", "Left to right": "ltr", "Right to left": "rtl" };
const MOST_STOPS = 16;

/** @param {string} text */
export function numberIn(text) {
  const found = /^([+-]?(?:\d+[.,]?\d*|[.,]\d+))\s*(?:px|%|°|deg|x)?$/i.exec(text.trim().replace("−", "-"));
  if (!found) throw new BadValue(`“${text.slice(0, 30)}” is not a number of pixels, degrees or per cent`);
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(found[1]))
    throw new BadValue(`“${found[1]}” may be thousands or a fraction; write it without the comma`);
  return Number(found[1].replace(",", "."));
}

/** The choice that is the text, or else the first that begins with it or holds it. @param {string} text @param {string[]} choices */
export function bestChoice(text, choices) {
  const plain = (/** @type {string} */ name) => name.toLowerCase().replace(/[\s-]/g, "");
  const wanted = plain(text);
  return (
    choices.find((one) => plain(one) === wanted) ??
    choices.find((one) => plain(one).startsWith(wanted)) ??
    choices.find((one) => plain(one).includes(wanted))
  );
}

/** @param {string} text @returns {string | null} */
function colorIn(text) {
  const given = text.trim();
  if (/^(none|no .*|)$/i.test(given)) return null;
  const color = /^[0-9a-f]+$/i.test(given) ? `#${given}` : given;
  if (!CSS.supports("color", color)) throw new BadValue(`“${given.slice(0, 30)}” is not a color; try six hex digits`);
  return color;
}

/** @param {string} word */
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** @param {Paint | null | undefined} paint */
const paintName = (paint) => (!paint ? "None" : typeof paint === "string" ? paint.toUpperCase() : "Gradient");

/** @param {() => number[]} values @param {(value: number) => void} set @returns {Field} */
const number = (values, set, unit = "") => ({
  values: () => values().map((value) => rounded(value)),
  set: (text) => set(numberIn(text)),
  unit,
});

/** @param {() => number[]} values @param {(value: number) => void} set */
const percent = (values, set) =>
  number(
    () => values().map((value) => 100 * value),
    (value) => set(rounded(value / 100, 6)),
    "%",
  );

/** @param {() => string[]} choices @param {() => string[]} values @param {(value: string) => void} set @returns {Field} */
const choice = (choices, values, set) => ({
  choices,
  values,
  set(text) {
    const found = text.trim() && bestChoice(text, choices());
    if (!found) throw new BadValue(`“${text.slice(0, 30)}” is not in the list`);
    set(found);
  },
});

/** @param {() => (Paint | null | undefined)[]} values @param {(color: string | null) => void} set @returns {Field} */
const color = (values, set) => ({
  isColor: true,
  values: () => values().map(paintName),
  set: (text) => set(colorIn(text)),
});

const frames = () => (editable().length ? [frameOf(editable())] : []);
const shapes = () => editable().filter(isShape);
const areas = () => shapes().filter((shape) => shape.shape !== "line");
const rects = () => shapes().filter((shape) => shape.shape === "rect");
const texts = () => editable().filter(isText);
const pictures = () => editable().filter(isPicture);
const gradients = () => areas().flatMap(({ fill }) => (fill && typeof fill !== "string" ? [fill] : []));

/** @param {"width" | "height"} side */
function sizeField(side) {
  const isFixed = () => side === "height" && editable().length === 1 && texts().length === 1;
  return number(
    () => (isFixed() ? [] : frames().map((frame) => frame[side])),
    (value) => {
      if (value < 0) throw new BadValue("A size cannot be negative");
      const items = editable();
      const { x, y, width, height } = frameOf(items);
      const box = { x, y, width, height, [side]: value };
      if (items.length > 1) scaleTogether(items, box);
      else update(items, (item) => resized(item, box, false));
    },
  );
}

/** @param {"x" | "y"} axis */
const placeField = (axis) =>
  number(
    () => frames().map((frame) => frame[axis]),
    (value) => {
      const by = value - frameOf(editable())[axis];
      move(editable(), axis === "x" ? [by, 0] : [0, by]);
    },
  );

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

/** @param {Partial<Stroke>} change */
const changeStrokes = (change) =>
  update(shapes(), ({ stroke }) => ({ stroke: { ...(stroke ?? NEW_STROKE), ...change } }));

/** @param {"cap" | "join"} name @param {string[]} choices */
const strokeChoice = (name, choices) =>
  choice(
    () => choices,
    () => shapes().flatMap(({ stroke }) => (stroke ? [capitalised(stroke[name])] : [])),
    (value) => changeStrokes({ [name]: value.toLowerCase() }),
  );

/** @param {"size" | "letter_spacing" | "rise"} name */
const styleNumber = (name) =>
  number(
    () => selectedStyles().map((style) => style[name]),
    (value) => restyle(() => ({ [name]: value })),
  );

/** How much of the picture is cut from one side. @param {"x" | "y"} axis @param {boolean} isFar */
function cropField(axis, isFar) {
  const side = axis === "x" ? "width" : "height";
  const crops = () => [onlyPicture()].flatMap((one) => (one ? [one.crop ?? { x: 0, y: 0, width: 1, height: 1 }] : []));
  return percent(
    () => crops().map((crop) => (isFar ? 1 - crop[axis] - crop[side] : crop[axis])),
    (value) => {
      const picture = onlyPicture();
      if (!picture) return;
      const [whole, part] = [uncropped(picture), { x: 0, y: 0, width: picture.width, height: picture.height }];
      part[axis] = isFar ? 0 : whole[axis] + value * whole[side];
      part[side] = isFar ? whole[axis] + (1 - value) * whole[side] : picture[side] - part[axis];
      if (value < 0 || !(part[side] > 0)) throw new BadValue("That would leave nothing of the image");
      cropTo(picture, part);
    },
  );
}

/** @param {string | null} value */
const orClear = (value) => value ?? "#00000000";

const weights = choice(
  () => WEIGHTS,
  () => selectedStyles().map(({ weight }) => WEIGHTS[weight / 100 - 1] ?? String(weight)),
  (name) => restyle(() => ({ weight: 100 * (1 + WEIGHTS.indexOf(name)) })),
);

/** @type {Record<string, Field>} */
export const FIELDS = {
  x: placeField("x"),
  y: placeField("y"),
  width: sizeField("width"),
  height: sizeField("height"),
  rotation: number(
    () => editable().map((item) => item.rotation),
    (value) => update(editable(), () => ({ rotation: rounded(turn(value), 4) })),
    "°",
  ),
  radius: number(
    () => rects().map((rect) => rect.radius),
    (radius) => update(rects(), () => ({ radius })),
  ),
  opacity: percent(
    () => editable().map((item) => item.opacity),
    (value) => update(editable(), () => ({ opacity: clamped(value, 0, 1) })),
  ),
  blend: choice(
    () => BLENDS.split(" "),
    () => pictures().map(({ blend }) => capitalised(blend ?? "normal")),
    (name) => update(pictures(), () => ({ blend: name.toLowerCase() })),
  ),
  fill: color(
    () => areas().map((shape) => shape.fill),
    (fill) => update(areas(), (shape) => ({ fill, ...(fill || shape.stroke ? {} : { stroke: NEW_STROKE }) })),
  ),
  "fill-type": choice(
    () => ["Solid", "Linear", "Radial", "None"],
    () => areas().map(({ fill }) => (!fill ? "None" : typeof fill === "string" ? "Solid" : capitalised(fill.type))),
    (name) =>
      name === "None"
        ? FIELDS.fill.set(name)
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
    (value) => Object.assign(state, { stop: Math.max(0, Math.round(value) - 1) }),
  ),
  "stop-offset": percent(
    () => gradients().map((one) => one.stops[shownStop(one)].offset),
    (value) => changeStop({ offset: clamped(value, 0, 1) }),
  ),
  "stop-color": color(
    () => gradients().map((one) => one.stops[shownStop(one)].color),
    (value) => changeStop({ color: orClear(value) }),
  ),
  stroke: color(
    () => shapes().map(({ stroke }) => stroke?.color),
    (value) => (value ? changeStrokes({ color: value }) : update(shapes(), () => ({ stroke: null }))),
  ),
  "stroke-width": number(
    () => shapes().map(({ stroke }) => stroke?.width ?? 0),
    (width) => changeStrokes({ width }),
  ),
  dash: {
    values: () => shapes().map(({ stroke }) => stroke?.dash.map((length) => rounded(length)).join(" ") || "None"),
    set: (text) =>
      changeStrokes({
        dash: /^\s*(none|0|)\s*$/i.test(text)
          ? []
          : text
              .trim()
              .split(/[\s,]+/)
              .map(numberIn),
      }),
  },
  cap: strokeChoice("cap", ["Butt", "Round", "Square"]),
  join: strokeChoice("join", ["Miter", "Round", "Bevel"]),
  font: choice(
    () => state.fonts,
    () => selectedStyles().map((style) => style.font),
    (font) => restyle(() => ({ font })),
  ),
  weight: {
    ...weights,
    set: (text) => (/^\s*\d+\s*$/.test(text) ? restyle(() => ({ weight: Number(text) })) : weights.set(text)),
  },
  size: styleNumber("size"),
  color: color(
    () => selectedStyles().map((style) => style.color),
    (value) => restyle(() => ({ color: orClear(value) })),
  ),
  spacing: styleNumber("letter_spacing"),
  rise: styleNumber("rise"),
  "line-height": {
    values: () => texts().map((text) => rounded(text.line_height, 3)),
    set: (text) => {
      const value = numberIn(text) / (text.includes("%") ? 100 : /px/i.test(text) ? selectedStyles()[0].size : 1);
      update(texts(), () => ({ line_height: value }));
    },
  },
  stretch: percent(
    () => texts().map((text) => text.stretch),
    (stretch) => update(texts(), () => ({ stretch })),
  ),
  direction: choice(
    () => Object.keys(DIRECTIONS),
    () =>
      texts().map(({ direction }) => Object.entries(DIRECTIONS).find(([, value]) => value === direction)?.[0] ?? ""),
    (name) => update(texts(), () => ({ direction: DIRECTIONS[/** @type {keyof typeof DIRECTIONS} */ (name)] })),
  ),
  "crop-left": cropField("x", false),
  "crop-top": cropField("y", false),
  "crop-right": cropField("x", true),
  "crop-bottom": cropField("y", true),
  background: color(
    () => [state.page.background],
    (value) => edit([["set_background", { color: value ?? "#ffffff" }]]),
  ),
  zoom: number(
    () => [Math.round(100 * view.zoom)],
    (value) => zoomTo(value / 100),
    "%",
  ),
};

/** What a field shows; null where it does not apply. @param {string} name */
export function shownValue(name) {
  const { values, unit = "" } = FIELDS[name];
  const distinct = [...new Set(values())];
  return distinct.length > 1 ? "Mixed" : distinct.length ? `${distinct[0]}${unit}` : null;
}
