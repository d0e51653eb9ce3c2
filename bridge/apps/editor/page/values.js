// The kinds of field, and how each reads what is typed into it.

import { rounded } from "./geometry.js";

/** @import {Paint} from "./types.js" */

/**
 * @typedef {object} Field
 * @property {() => (string | number)[]} values One for each thing that it applies to; with none it is not offered.
 * @property {(text: string) => void} set It may throw `BadValue`.
 * @property {() => string[]} [choices]
 * @property {boolean} [isColor]
 * @property {string} [unit]
 */

export class BadValue extends Error {}

const LARGEST = 1_000_000;

/** @param {string} text */
export function numberIn(text) {
  const found = /^([+-]?(?:\d+[.,]?\d*|[.,]\d+))\s*(?:px|%|°|deg|x)?$/i.exec(text.trim().replace("−", "-"));
  if (!found) throw new BadValue(`“${text.slice(0, 30)}” is not a number of pixels, degrees or per cent`);
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(found[1]))
    throw new BadValue(`“${found[1]}” may be thousands or a fraction; write it without the comma`);
  const value = Number(found[1].replace(",", "."));
  if (Math.abs(value) > LARGEST) throw new BadValue("That number is too large");
  return value;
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
  if (/^(none|no (colou?r|fill|line|stroke)|)$/i.test(given)) return null;
  const color = /^[0-9a-f]+$/i.test(given) ? `#${given}` : given;
  if (!CSS.supports("color", color)) throw new BadValue(`“${given.slice(0, 30)}” is not a color; try six hex digits`);
  return color;
}

/** @param {string} word */
export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** @param {Paint | null | undefined} paint */
const paintName = (paint) => (!paint ? "None" : typeof paint === "string" ? paint.toUpperCase() : "Gradient");

/** @param {() => number[]} values @param {(value: number) => void} set @returns {Field} */
export const number = (values, set, unit = "") => ({
  values: () => values().map((value) => rounded(value)),
  set: (text) => set(numberIn(text)),
  unit,
});

/** @param {() => number[]} values @param {(value: number) => void} set */
export const percent = (values, set) =>
  number(
    () => values().map((value) => 100 * value),
    (value) => set(rounded(value / 100, 6)),
    "%",
  );

/** @param {() => string[]} choices @param {() => string[]} values @param {(value: string) => void} set @returns {Field} */
export const choice = (choices, values, set) => ({
  choices,
  values,
  set(text) {
    const found = text.trim() && bestChoice(text, choices());
    if (!found) throw new BadValue(`“${text.slice(0, 30)}” is not in the list`);
    set(found);
  },
});

/** @param {() => (Paint | null | undefined)[]} values @param {(color: string | null) => void} set @returns {Field} */
export const color = (values, set) => ({
  isColor: true,
  values: () => values().map(paintName),
  set: (text) => set(colorIn(text)),
});
