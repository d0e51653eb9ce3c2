// The registry of fields: each shows one property of the selection as text, and sets it from text.

import { uncropped } from "./drawing.js";
import { clamped, rounded, turn } from "./geometry.js";
import { cropTo, frameOf, move, resized, scaleTogether } from "./operations.js";
import { PAINT_FIELDS } from "./paint_fields.js";
import { edit, editable, isPicture, isShape, isText, onlyPicture, state, update } from "./state.js";
import { restyle, selectedStyles } from "./text.js";
import { BadValue, capitalised, choice, color, number, numberIn, percent } from "./values.js";
import { view, zoomTo } from "./view.js";

/** @import {Field} from "./values.js" */

const BLENDS =
  "Normal Multiply Screen Overlay Darken Lighten Color-dodge Color-burn Hard-light Soft-light Difference Exclusion Hue Saturation Color Luminosity";
const WEIGHTS = ["Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black"];
const DIRECTIONS = { Automatic: "auto", "Left to right": "ltr", "Right to left": "rtl" };

const frames = () => (editable().length ? [frameOf(editable())] : []);
const rects = () =>
  editable()
    .filter(isShape)
    .filter((shape) => shape.shape === "rect");
const texts = () => editable().filter(isText);
const pictures = () => editable().filter(isPicture);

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
  ...PAINT_FIELDS,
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
    (value) => {
      if (!value) throw new BadValue("Text needs a color");
      restyle(() => ({ color: value }));
    },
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
    (value) => {
      if (value <= 0) throw new BadValue("The zoom must be above 0%");
      zoomTo(value / 100);
    },
    "%",
  ),
};

/** What a field shows; null where it does not apply. @param {string} name */
export function shownValue(name) {
  const { values, unit = "" } = FIELDS[name];
  const distinct = [...new Set(values())];
  return distinct.length > 1 ? "Mixed" : distinct.length ? `${distinct[0]}${unit}` : null;
}
