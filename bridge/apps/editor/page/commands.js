// The registry of commands. A layout says where each is, what it is called, and which keys run it.

import { chooseFile } from "./file_dialog.js";
import { clamped, rounded } from "./geometry.js";
import { redo, undo } from "./history.js";
import * as operations from "./operations.js";
import { canShow, show } from "./panels.js";
import { finishPath, pen } from "./pen.js";
import { openSearch } from "./popups.js";
import { edit, editable, isShape, isText, onlyPicture, selected, state, update } from "./state.js";
import { addText, beginEditing, restyle, selectAllWords, selectedStyles, selectedWords, type } from "./text.js";
import { fit, view, zoomTo } from "./view.js";

/** @import {Item, Style} from "./types.js" */

/**
 * @typedef {object} Command
 * @property {() => void} run
 * @property {() => unknown} [enabled]
 * @property {() => boolean} [active]
 * @property {boolean} [keepsCaret] Otherwise the editing of a text ends before it runs.
 * @property {boolean} [keepsPath] Otherwise the pen's path ends before it runs.
 */

const ZOOM_STEP = 1.25;
const SIZE_STEP = 1.1;

/** The browser's own clipboard is shared by all episodes, so it is never used. */
export const clipboard = { items: /** @type {Item[]} */ ([]), words: "" };

const some = () => editable().length;
const texts = () => editable().filter(isText);

/** @param {string} name @returns {Command} */
const tool = (name) => ({
  active: () => state.tool === name,
  run() {
    const { addShapeInMiddle, SHAPES, select } = operations;
    const atOnce = state.layout.inserts_at_once && (name in SHAPES || name === "text");
    state.tool = atOnce ? "select" : name;
    if (name !== "select" && name !== "hand") select([]);
    if (atOnce && name === "text") addSampleText("Your paragraph text", 1, 400);
    else if (atOnce) addShapeInMiddle(name);
  },
});

/** @param {string} words @param {number} scale Of the usual size. @param {number} weight */
export function addSampleText(words, scale, weight) {
  const size = Math.max(8, Math.round((scale * operations.usualSide()) / 4));
  const { x, y, width } = operations.centred(Math.round(0.8 * state.page.width), size);
  addText({ text: words, x, y, width, size, weight, align: "center" });
}

/** @param {(style: Style) => boolean} isOn @param {(on: boolean) => Partial<Style>} change @returns {Command} */
function styleToggle(isOn, change) {
  const active = () => selectedStyles().length > 0 && selectedStyles().every(isOn);
  return {
    active,
    enabled: () => texts().length,
    keepsCaret: true,
    run() {
      const wanted = !active();
      restyle(() => change(wanted), true);
    },
  };
}

/** @param {number} way @returns {Command} */
const resizeLetters = (way) => ({
  enabled: () => texts().length,
  keepsCaret: true,
  run: () =>
    restyle(({ size }) => ({
      size: clamped(rounded(size + way * Math.max(1, Math.round(size * (SIZE_STEP - 1)))), 1, 30_000),
    })),
});

function copy() {
  Object.assign(clipboard, state.caret ? { items: [], words: selectedWords() } : { items: selected(), words: "" });
}

/** @param {() => void} run @returns {Command} */
const viewing = (run) => ({ keepsCaret: true, keepsPath: true, run });

function canMask() {
  const top = editable().at(-1);
  return some() > 1 && top && isShape(top) && top.shape !== "line";
}

/** @param {string[]} names @param {(name: string) => [string, Command]} make */
const family = (names, make) => Object.fromEntries(names.map(make));

/** @type {Record<string, Command>} */
export const COMMANDS = {
  undo: { enabled: () => state.undos || pen.anchors.length, keepsCaret: true, keepsPath: true, run: undo },
  redo: { enabled: () => state.redos, keepsCaret: true, run: redo },
  copy: { enabled: () => (state.caret ? selectedWords() : selected().length), keepsCaret: true, run: copy },
  cut: {
    enabled: () => (state.caret ? selectedWords() : some()),
    keepsCaret: true,
    run() {
      copy();
      if (state.caret) type("");
      else operations.remove();
    },
  },
  paste: {
    enabled: () => clipboard.words || clipboard.items.length,
    keepsCaret: true,
    run() {
      if (!clipboard.words) operations.paste(clipboard.items);
      else if (state.caret) type(clipboard.words);
      else addSampleText(clipboard.words, 1, 400);
    },
  },
  duplicate: { enabled: some, run: () => operations.duplicate(editable()) },
  delete: { enabled: some, run: operations.remove },
  "select-all": {
    keepsCaret: true,
    run() {
      if (state.caret) selectAllWords();
      else {
        state.tool = "select";
        operations.select(state.items.map((item) => item.id).filter((id) => !state.locked.has(id)));
      }
    },
  },
  deselect: { enabled: () => selected().length, run: () => operations.select([]) },
  ...family(["select", "hand", "text", "pen", ...Object.keys(operations.SHAPES)], (name) => [
    `tool-${name}`,
    tool(name),
  ]),
  picture: { run: () => chooseFile(operations.addPicture) },
  "replace-picture": { enabled: onlyPicture, run: () => chooseFile(operations.replacePicture) },
  crop: {
    enabled: onlyPicture,
    active: () => state.cropping,
    run: () => Object.assign(state, { cropping: !state.cropping, tool: "select" }),
  },
  "reset-crop": { enabled: () => onlyPicture()?.crop, run: operations.resetCrop },
  "edit-text": { enabled: () => some() === 1 && texts().length, run: () => beginEditing(texts()[0]) },
  "to-front": { enabled: some, run: () => operations.restack("front") },
  forward: { enabled: some, run: () => operations.restack("forward") },
  backward: { enabled: some, run: () => operations.restack("backward") },
  "to-back": { enabled: some, run: () => operations.restack("back") },
  ...family(["left", "center", "right", "top", "middle", "bottom"], (align) => [
    `align-${align}`,
    { enabled: some, run: () => edit([["align_elements", { ids: editable().map((item) => item.id), align }]]) },
  ]),
  "distribute-x": { enabled: () => some() > 2, run: () => operations.distribute("x") },
  "distribute-y": { enabled: () => some() > 2, run: () => operations.distribute("y") },
  "flip-x": { enabled: some, run: () => operations.flip("flip_x") },
  "flip-y": { enabled: some, run: () => operations.flip("flip_y") },
  "rotate-right": { enabled: some, run: () => operations.rotate(editable(), 90) },
  "rotate-left": { enabled: some, run: () => operations.rotate(editable(), -90) },
  lock: {
    enabled: () => selected().length,
    active: () => selected().length > 0 && !some(),
    run: () => operations.toggleLock(),
  },
  "unlock-all": { enabled: () => state.locked.size, run: () => state.locked.clear() },
  mask: { enabled: canMask, run: operations.mask },
  unmask: {
    enabled: () => editable().some((item) => item.clip),
    run: () => update(editable(), () => ({ clip: null })),
  },
  combine: { enabled: () => some() > 1 && editable().every(isShape), run: operations.combine },
  bold: styleToggle(
    (style) => style.weight >= 600,
    (on) => ({ weight: on ? 700 : 400 }),
  ),
  italic: styleToggle(
    (style) => style.italic,
    (italic) => ({ italic }),
  ),
  underline: styleToggle(
    (style) => style.underline,
    (underline) => ({ underline }),
  ),
  strike: styleToggle(
    (style) => style.strike,
    (strike) => ({ strike }),
  ),
  larger: resizeLetters(1),
  smaller: resizeLetters(-1),
  ...family(["left", "center", "right", "justify"], (align) => [
    `text-${align}`,
    {
      enabled: () => texts().length,
      active: () => texts().length > 0 && texts().every((text) => text.align === align),
      keepsCaret: true,
      run: () => update(texts(), () => ({ align })),
    },
  ]),
  "zoom-in": viewing(() => zoomTo(view.zoom * ZOOM_STEP)),
  "zoom-out": viewing(() => zoomTo(view.zoom / ZOOM_STEP)),
  "zoom-100": viewing(() => zoomTo(1)),
  "zoom-fit": viewing(fit),
  snap: { keepsCaret: true, active: () => state.snaps, run: () => Object.assign(state, { snaps: !state.snaps }) },
  search: { keepsCaret: true, run: openSearch },
  ...family(["geometry", "appearance", "fill", "stroke", "type", "paragraph", "crop", "page", "layers"], (section) => [
    `show-${section}`,
    { enabled: () => canShow(section), keepsCaret: true, run: () => show(section) },
  ]),
};

/** @param {string} name */
export const isEnabled = (name) => Boolean(COMMANDS[name].enabled?.() ?? !COMMANDS[name].enabled);

/** @param {string} name */
export function run(name) {
  if (!isEnabled(name)) return;
  state.message = "";
  if (!COMMANDS[name].keepsPath) finishPath();
  if (state.caret && !COMMANDS[name].keepsCaret) operations.select(state.selection);
  if (isEnabled(name)) COMMANDS[name].run();
}
