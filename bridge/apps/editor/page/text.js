// Edits a text in place: its caret, its words and the styles of its ranges.

import { clamped, inOwnFrame, pointOf, rounded } from "./geometry.js";
import { edit, editable, isText, itemOf, newStep, state, update } from "./state.js";

/** @import {Box, Fields, Line, Point, Rect, Style, TextBox} from "./types.js" */
/** @typedef {{char: string, style: Style}} Letter */

// The tools allow no blank text, so one that is blank for the moment ends with this.
const PLACEHOLDER = "\u200b";
const GRAPHEMES = new Intl.Segmenter("en", { granularity: "grapheme" });
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

/** @param {string} words */
const isBlank = (words) => /^[\s\u0085]*$/.test(words.replaceAll("\ufeff", "."));

/** @param {Letter[]} letters */
const joined = (letters) => letters.map(({ char }) => char).join("");

/** @param {TextBox} text @returns {Letter[]} */
function lettersOf(text) {
  const letters = text.runs.flatMap(({ text: words, ...style }) => [...words].map((char) => ({ char, style })));
  return letters.at(-1)?.char === PLACEHOLDER && isBlank(joined(letters.slice(0, -1))) ? letters.slice(0, -1) : letters;
}

/** @param {Letter[]} letters @param {Style} style For a text that is empty. */
function runsOf(letters, style) {
  /** @type {{text: string, style: Style}[]} */
  const runs = [];
  const filler = isBlank(joined(letters)) ? [{ char: PLACEHOLDER, style: letters.at(-1)?.style ?? style }] : [];
  for (const letter of [...letters, ...filler]) {
    const last = runs.at(-1);
    if (last && (last.style === letter.style || JSON.stringify(last.style) === JSON.stringify(letter.style))) {
      last.text += letter.char;
    } else runs.push({ text: letter.char, style: letter.style });
  }
  return runs.map(({ text, style }) => ({ text, ...style }));
}

/** The text that has the caret, with its letters and the selected range. */
function current() {
  const caret = state.caret;
  const text = caret && itemOf(caret.id);
  if (!caret || !text || !isText(text)) return null;
  const letters = lettersOf(text);
  const [from, to] = [caret.anchor, caret.focus].map((place) => Math.min(place, letters.length)).sort((a, b) => a - b);
  const { text: _, ...first } = text.runs[0];
  const style = caret.style ?? letters[from < to ? from : Math.max(0, from - 1)]?.style ?? first;
  return { caret, text, letters, from, to, style };
}

/** Puts the caret in a text, with all of it selected. @param {TextBox} text */
export function beginEditing(text, step = newStep()) {
  Object.assign(state, { selection: [text.id], tool: "select" });
  state.caret = { id: text.id, anchor: 0, focus: lettersOf(text).length, style: null, step };
}

/** A text that was left blank is removed. */
export function endEditing() {
  const now = current();
  state.caret = null;
  if (now && isBlank(joined(now.letters))) edit([["delete_element", { id: now.text.id }]], now.caret.step);
}

/** Adds a text, and puts the caret in it. @param {Fields} fields */
export function addText(fields) {
  const step = newStep();
  const size = Math.max(8, Math.round(Math.min(state.page.width, state.page.height) / 20));
  const text = itemOf(edit([["add_text", { text: PLACEHOLDER, size, ...fields }]], step)?.[0] ?? "");
  if (text && isText(text)) beginEditing(text, step);
}

/** A text's box follows its words, and turns about its middle. This keeps its first corner where it was. @param {Box} before @param {string} id @param {string} step */
export function holdInPlace(before, id, step) {
  const text = itemOf(id);
  if (!text) return;
  const [[x0, y0], [x1, y1]] = [pointOf(before, [0, 0]), pointOf(text, [0, 0])];
  if (Math.hypot(x0 - x1, y0 - y1) < 0.01) return;
  update([text], () => ({ x: rounded(text.x + x0 - x1, 4), y: rounded(text.y + y0 - y1, 4) }), step);
}

/** Leaves the caret at the end of the words that `change` alters. @param {() => void} change */
export function followingChange(change) {
  const before = current()?.letters ?? [];
  change();
  const after = current()?.letters;
  if (!after || joined(after) === joined(before)) return;
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head].char === after[head].char) head++;
  while (head + tail < shortest && before.at(-1 - tail)?.char === after.at(-1 - tail)?.char) tail++;
  moveTo(after.length - tail, false);
}

/** Replaces the selected range. @param {string} words */
export function type(words) {
  const now = current();
  if (!now) return;
  const { caret, text, letters, from, to, style } = now;
  const typed = [...words].map((char) => ({ char, style }));
  const runs = runsOf([...letters.slice(0, from), ...typed, ...letters.slice(to)], style);
  if (!update([text], () => ({ runs }), caret.step)) return;
  caret.anchor = caret.focus = from + typed.length;
  holdInPlace(text, text.id, caret.step);
}

export function selectedWords() {
  const now = current();
  return now ? joined(now.letters.slice(now.from, now.to)) : "";
}

/** The styles that a change of style would replace. @returns {Style[]} */
export function selectedStyles() {
  const now = current();
  if (!now) return editable().flatMap((item) => (isText(item) ? item.runs : []));
  return now.from < now.to ? now.letters.slice(now.from, now.to).map(({ style }) => style) : [now.style];
}

/**
 * Changes the selected range, or else whole texts.
 * @param {(style: Style) => Partial<Style>} change
 * @param {boolean} [fromHereOn] With a bare caret, it is for what is typed next.
 */
export function restyle(change, fromHereOn = false) {
  const now = current();
  if (now && now.from === now.to && fromHereOn) {
    now.caret.style = { ...now.style, ...change(now.style) };
  } else if (now && now.from < now.to) {
    const letters = now.letters.map(({ char, style }, at) => ({
      char,
      style: at >= now.from && at < now.to ? { ...style, ...change(style) } : style,
    }));
    update([now.text], () => ({ runs: runsOf(letters, now.style) }));
  } else {
    update(editable().filter(isText), (text) => {
      const changes = text.runs.map(change);
      const alike = new Set(changes.map((one) => JSON.stringify(one))).size === 1;
      return alike ? changes[0] : { runs: text.runs.map((run, at) => ({ ...run, ...changes[at] })) };
    });
    if (now?.caret.style) Object.assign(now.caret.style, change(now.caret.style));
  }
}

/** The stretches that a segmenter finds, in code points. @param {Intl.Segmenter} segmenter @param {Letter[]} letters */
function segments(segmenter, letters) {
  let end = 0;
  return [...segmenter.segment(joined(letters))].map(({ segment, isWordLike }) => {
    const start = end;
    end += [...segment].length;
    return { start, end, isWordLike };
  });
}

/** @param {TextBox} text @param {number} place */
const lineAt = (text, place) => text.lines.findLast((line) => line.start <= place) ?? text.lines[0];

/** @param {Line} line @param {number} place */
function caretX(line, place) {
  const at = place - line.start;
  return line.edges[at]?.[0] ?? line.edges.at(-1)?.[1] ?? line.x;
}

/** A wrapped line's last place is the next line's first, so its caret stops one short. @param {Line} line @param {Letter[]} letters */
function placesOn(line, letters) {
  const last = line.start + line.edges.length - Number(line.wrapped);
  const ends = segments(GRAPHEMES, letters).map(({ end }) => end);
  return [Math.min(line.start, letters.length), ...ends.filter((place) => place > line.start && place <= last)];
}

/** @param {Line} line @param {number} x @param {Letter[]} letters */
function nearestPlace(line, x, letters) {
  const away = (/** @type {number} */ place) => Math.abs(caretX(line, place) - x);
  return placesOn(line, letters).reduce((best, place) => (away(place) < away(best) ? place : best));
}

/** @param {number} place @param {boolean} extending */
function moveTo(place, extending) {
  const caret = state.caret;
  if (caret)
    Object.assign(caret, { focus: place, anchor: extending ? caret.anchor : place, style: null, step: newStep() });
}

/** One click places the caret, two select a word, and three a paragraph. @param {Point} point @param {number} clicks */
export function pointAt(point, clicks, extending = false) {
  const now = current();
  if (!now) return;
  const { text, letters } = now;
  const [x, y] = inOwnFrame(text, point);
  const away = (/** @type {Line} */ line) => Math.abs((line.top + line.bottom) / 2 - y);
  const line = text.lines.reduce((best, one) => (away(one) < away(best) ? one : best));
  const place = nearestPlace(line, x, letters);
  const under = line.start + line.edges.findIndex(([a, b]) => Math.min(a, b) <= x && x <= Math.max(a, b));
  const inWord = under < line.start ? Math.max(line.start, place - 1) : under;
  const breaks = [-1, ...letters.flatMap(({ char }, at) => (char === "\n" ? [at] : [])), letters.length];
  const paragraph = {
    start: 1 + (breaks.findLast((at) => at < place) ?? -1),
    end: breaks.find((at) => at >= place) ?? 0,
  };
  const range = clicks > 2 ? paragraph : clicks > 1 ? segments(WORDS, letters).find(({ end }) => end > inWord) : null;
  moveTo(range?.start ?? place, extending && !range);
  if (range) moveTo(range.end, true);
}

export function selectAllWords() {
  moveTo(0, false);
  moveTo(current()?.letters.length ?? 0, true);
}

/**
 * Handles a key that moves the caret or removes letters. Returns whether it was one.
 * @param {KeyboardEvent} event
 */
export function editingKey({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  const now = current();
  if (!now) return false;
  const { caret, text, letters, from, to } = now;
  const far = ctrlKey || metaKey || altKey;
  const stops = () => segments(far ? WORDS : GRAPHEMES, letters).filter((one) => !far || one.isWordLike);
  const before = () => stops().findLast(({ start }) => start < caret.focus)?.start ?? 0;
  const after = () => stops().find(({ end }) => end > caret.focus)?.end ?? letters.length;
  const line = lineAt(text, caret.focus);
  /** @param {number} way */
  const onNextLine = (way) => {
    const next = text.lines[text.lines.indexOf(line) + way];
    return next ? nearestPlace(next, caretX(line, caret.focus), letters) : way < 0 ? 0 : letters.length;
  };
  const collapses = from < to && !shiftKey;
  /** @type {Record<string, () => number>} */
  const moves = {
    [line.rtl ? "ArrowRight" : "ArrowLeft"]: () => (collapses ? from : before()),
    [line.rtl ? "ArrowLeft" : "ArrowRight"]: () => (collapses ? to : after()),
    ArrowUp: () => onNextLine(-1),
    ArrowDown: () => onNextLine(1),
    Home: () => (far ? 0 : line.start),
    End: () => (far ? letters.length : Math.max(...placesOn(line, letters))),
    PageUp: () => 0,
    PageDown: () => letters.length,
  };
  if (Object.hasOwn(moves, key)) moveTo(clamped(moves[key](), 0, letters.length), shiftKey);
  else if (key === "Backspace" || key === "Delete") {
    if (from === to) [caret.anchor, caret.focus] = [from, key === "Delete" ? after() : before()];
    if (caret.anchor !== caret.focus) type("");
  } else if (key === "Enter" || key === "Tab") type(key === "Enter" ? "\n" : "\t");
  else return false;
  return true;
}

/** The caret, which has no width, or the selected stretches, in the text's own frame. @returns {Rect[]} */
export function marks() {
  const now = current();
  if (!now) return [];
  const { text, from, to } = now;
  /** @param {Line} line @param {number} a @param {number} b */
  const mark = (line, a, b) => ({
    x: Math.min(a, b),
    y: line.top,
    width: Math.abs(a - b),
    height: line.bottom - line.top,
  });
  if (from === to) {
    const line = lineAt(text, from);
    return [mark(line, caretX(line, from), caretX(line, from))];
  }
  return text.lines.flatMap((line) =>
    line.edges.slice(Math.max(0, from - line.start), Math.max(0, to - line.start)).map(([a, b]) => mark(line, a, b)),
  );
}
