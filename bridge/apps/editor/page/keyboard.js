// Where a key goes: to a menu, a dialog, a field, the text that is being edited, or a command.

import { clipboard, run } from "./commands.js";
import { confirmField, countField, focus, focusedField, keySink, refreshControls } from "./controls.js";
import { modal } from "./dialog.js";
import { all, set } from "./dom.js";
import { FIELDS } from "./fields.js";
import { move, select } from "./operations.js";
import { refreshPanels } from "./panels.js";
import { finishPath, pen, removeAnchor } from "./pen.js";
import { cancelDrag, pointer, release } from "./pointer.js";
import { closePopups, menuKey, openChoices, openMenu, popups, stepThroughMenus } from "./popups.js";
import { editable, onlyPicture, state } from "./state.js";
import { editingKey } from "./text.js";
import { stage } from "./view.js";

/** @import {Point} from "./types.js" */

/** @type {Record<string, string>} */
const PUNCTUATION = {
  Backquote: "`",
  Minus: "-",
  Equal: "=",
  BracketLeft: "[",
  BracketRight: "]",
  Backslash: "\\",
  Semicolon: ";",
  Quote: "'",
  Comma: ",",
  Period: ".",
  Slash: "/",
  NumpadAdd: "=",
};
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];
const FIELD_KEYS =
  /^((ctrl\+)?(shift\+)?(arrowleft|arrowright|home|end)|(ctrl\+)?(backspace|delete)|shift\+backspace|ctrl\+a)$/;
const LARGE_STEP = 10;

/** As a layout writes it. Command counts as Ctrl. @param {KeyboardEvent} event */
function chordOf(event) {
  const key = PUNCTUATION[event.code] ?? /^(?:Key|Digit)(.)$/.exec(event.code)?.[1] ?? event.key;
  const held = [(event.ctrlKey || event.metaKey) && "ctrl", event.altKey && "alt", event.shiftKey && "shift"];
  return [...held.filter(Boolean), key.toLowerCase()].join("+");
}

/** @param {KeyboardEvent} event */
const writes = (event) => [...event.key].length === 1 && !(event.ctrlKey || event.metaKey || event.altKey);

/** @param {HTMLInputElement} input @param {number} by */
function focusNextField(input, by) {
  confirmField();
  if (!input.closest(".popup")) closePopups();
  refreshControls();
  refreshPanels();
  const inputs = all("input:enabled", input.closest(".popup, .dialog, .tab-page, .bar") ?? document.body);
  const shown = inputs.filter((one) => one === input || one.checkVisibility());
  focus(shown.at((shown.indexOf(input) + by) % shown.length));
}

/** @param {HTMLInputElement} input @param {string} chord */
function useClipboard(input, chord) {
  const [from, to] = [input.selectionStart ?? 0, input.selectionEnd ?? 0];
  if (chord !== "ctrl+v" && from < to) Object.assign(clipboard, { items: [], words: input.value.slice(from, to) });
  if (chord === "ctrl+c") return;
  input.setRangeText(chord === "ctrl+v" ? clipboard.words : "", from, to, "end");
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Returns whether the field itself is to take the key. @param {HTMLInputElement} input @param {KeyboardEvent} event */
function keyInField(input, event) {
  const [chord, name] = [chordOf(event), input.dataset.field];
  if (writes(event) || FIELD_KEYS.test(chord)) return true;
  if (["ctrl+c", "ctrl+x", "ctrl+v"].includes(chord)) useClipboard(input, chord);
  else if (chord === "ctrl+z" && input.hasAttribute("data-typed")) set(input, { "data-typed": false });
  else if (event.key === "Tab") focusNextField(input, event.shiftKey ? -1 : 1);
  else if (event.key === "Enter" && (name || modal.open)) {
    const inPopup = input.closest(".popup");
    state.message = "";
    confirmField();
    closePopups();
    if (!modal.open) focus(undefined);
    else if (!inPopup && !state.message) modal.open.accept();
  } else if (name && (event.key === "ArrowUp" || event.key === "ArrowDown")) {
    if (FIELDS[name].choices && input.parentElement) openChoices(input.parentElement, name);
    else countField(input, (event.key === "ArrowUp" ? 1 : -1) * (event.shiftKey ? LARGE_STEP : 1));
  } else if (name && !modal.open && chord in state.layout.keys) {
    confirmField();
    closePopups();
    focus(undefined);
    run(state.layout.keys[chord]);
  }
  return false;
}

/** Steps back from whatever was begun last. */
function stepBack() {
  const input = focusedField();
  if (input) set(input, { "data-typed": false });
  state.message = "";
  if (popups.length) closePopups(popups.length - 1);
  else if (modal.open) modal.open.cancel();
  else if (input) focus(undefined);
  else if (pen.anchors.length) finishPath();
  else if (state.tool !== "select") state.tool = "select";
  else select(state.caret || state.cropping ? state.selection : []);
}

/** @param {number} by */
function selectNext(by) {
  const ids = state.items.map((item) => item.id).filter((id) => !state.locked.has(id));
  const at = ids.indexOf(state.selection[0]);
  select(ids.length ? [ids[at < 0 ? (by > 0 ? 0 : ids.length - 1) : (at + by + ids.length) % ids.length]] : []);
}

/** @param {KeyboardEvent} event */
function keyOnCanvas(event) {
  const [chord, { key, shiftKey }] = [chordOf(event), event];
  if (state.layout.types_over_text && !state.caret && writes(event) && key !== " ") run("edit-text");
  if (state.caret && chord === "ctrl+enter") {
    select(state.selection);
    return false;
  }
  if (state.caret && (writes(event) || editingKey(event))) return writes(event);
  const title = all(".menu-title").find((node) => chord === `alt+${node.ariaLabel?.[0].toLowerCase()}`);
  if (pen.anchors.length && state.layout.keys[chord] === "delete") removeAnchor();
  else if (Object.hasOwn(state.layout.keys, chord)) run(state.layout.keys[chord]);
  else if (title || chord === "f10") title ? title.click() : stepThroughMenus(1);
  else if (chord === "contextmenu" || chord === "shift+f10") {
    const { left, top, width, height } = stage.getBoundingClientRect();
    const [x, y] = [left + width / 2, top + height / 4];
    openMenu(state.layout.context, null, { left: x, right: x, top: y, bottom: y });
  } else if (key === "Enter" && pen.anchors.length) finishPath();
  else if (key === "Enter") run(onlyPicture() ? "crop" : "edit-text");
  else if (key === "Tab" && !pen.anchors.length) selectNext(shiftKey ? -1 : 1);
  else if (key === " ") pointer.spaceHeld = true;
  else if (Object.hasOwn(ARROWS, key)) {
    const step = shiftKey ? LARGE_STEP : 1;
    move(editable(), [ARROWS[key][0] * step, ARROWS[key][1] * step]);
  }
  return false;
}

/** Returns whether the browser is to act on the key as well, which it does only to type. @param {KeyboardEvent} event */
export function pressKey(event) {
  if (MODIFIERS.includes(event.key)) return false;
  const cancels = event.key === "Escape" && pointer.press?.moved && !pen.anchors.length;
  if (cancels) cancelDrag();
  else if (event.key !== " " || !pointer.spaceHeld) release();
  const input = document.activeElement;
  if (cancels) return false;
  if (event.key === "Escape") stepBack();
  else if (menuKey(event.key) || modal.open?.key?.(event)) return false;
  else if (input instanceof HTMLInputElement) return keyInField(input, event);
  else if (modal.open && event.key === "Enter") modal.open.accept();
  else if (!modal.open) return keyOnCanvas(event);
  return false;
}

/** Whether letters would now be typed, and not taken as shortcuts. */
export function isTyping() {
  if (pointer.press || popups.at(-1)?.node.matches(".menu:not(.choices, .search)")) return false;
  return document.activeElement === keySink
    ? Boolean(state.caret && !modal.open)
    : document.activeElement instanceof HTMLInputElement;
}
