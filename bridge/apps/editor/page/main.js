// Routes the window's events, and exports what the host calls.

import { refreshPicker } from "./color_picker.js";
import { clipboard, run } from "./commands.js";
import { confirmField, focus, focusedField, keySink, pressField, refreshControls } from "./controls.js";
import { closeDialog, modal } from "./dialog.js";
import { all, around, html, picturesLoaded, set } from "./dom.js";
import { FIELDS } from "./fields.js";
import { isTyping, pressKey } from "./keyboard.js";
import { drawStage } from "./overlay.js";
import { refreshPanels } from "./panels.js";
import { finishPath, pen } from "./pen.js";
import { catchUp, dragTo, pointer, press, release, scrollStage, selectForMenu } from "./pointer.js";
import { chooseRow, closePopups, hoverRow, hoverTitle, openChoices, openMenu, popups } from "./popups.js";
import { load, state } from "./state.js";
import { type } from "./text.js";
import { fit, onStage, view } from "./view.js";
import { buildWindow, refreshWindow } from "./window.js";

export { exportPng } from "./drawing.js";

/** @import {Layout, Opening, Point} from "./types.js" */

/** What the pointer rests on, if it has a tooltip. @type {HTMLElement | null} */
let hovered = null;
/** The control whose menu the current press has closed, so that the press does not open it again. @type {Element | null} */
let justClosed = null;
/** @type {unknown} */
let failure = null;
/** Whether anything has happened since the last `refresh`. */
let stale = true;

/** Brings up to date the controls and the focus, on which the next key depends. */
function refresh() {
  if (!stale) return;
  stale = false;
  refreshControls();
  refreshPanels();
  const active = document.activeElement;
  if (active === keySink ? modal.open : !(active instanceof HTMLInputElement && active.checkVisibility())) {
    focus(modal.open ? all("input:enabled", modal.open.node).find((input) => input.checkVisibility()) : undefined);
  }
}

/**
 * @template {keyof WindowEventMap} K
 * @param {K} kind
 * @param {(event: WindowEventMap[K]) => unknown} handle
 */
function on(kind, handle, capture = false) {
  addEventListener(
    kind,
    (event) => {
      handle(event);
      stale = true;
    },
    capture,
  );
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** Before any control hears of it. @param {MouseEvent} event */
function beforePress(event) {
  if (pointer.press) return swallow(event);
  const active = document.activeElement;
  const inOwnField = around(event, "[data-holds], input")?.contains(active);
  hovered = null;
  state.message = "";
  if (!around(event, ".choices") && !inOwnField) confirmField();
  if (!around(event, "[data-holds], input, .dialog, .choices, .search, .picker")) focus(undefined);
  justClosed = popups[0]?.byHover ? null : (popups[0]?.opener ?? null);
  if (popups.length && !around(event, ".popup")) {
    const wasMenu = popups[0].node.matches(".menu:not(.choices)");
    closePopups();
    if (wasMenu && event.button === 0 && around(event, ".stage > .picture")) swallow(event);
  }
}

/** @param {MouseEvent} event */
function afterPress(event) {
  const holder = around(event, "[data-holds]");
  if (holder && event.button === 0) return pressField(holder, event, holder === justClosed);
  if (!around(event, "input") || event.button) event.preventDefault();
  const onPicture = around(event, ".stage > .picture");
  if (event.button === 2 && (onPicture || around(event, ".layer"))) {
    if (pen.anchors.length) return finishPath();
    if (onPicture) selectForMenu(event);
    const { clientX: x, clientY: y } = event;
    openMenu(state.layout.context, null, { left: x + 1, right: x + 1, top: y, bottom: y + 1 });
  } else if (onPicture) press(event);
}

/** @param {MouseEvent} event */
function click(event) {
  const [row, command] = [around(event, ".row"), around(event, "[data-command]")?.dataset.command];
  if (row) chooseRow(row);
  else if (command) run(command);
  else if (event.isTrusted && event.detail === 1 && justClosed && around(event, "[data-menu]") === justClosed)
    closePopups();
}

/** @param {MouseEvent} event */
function pointerMoved(event) {
  hovered = event.buttons ? null : around(event, "[data-tip]");
  pointer.at = around(event, ".stage > .picture") ? onStage(event) : null;
  dragTo(event);
  const row = around(event, ".row");
  if (row) hoverRow(row);
  else if (popups[0]?.opener?.matches(".menu-title")) hoverTitle(around(event, ".menu-title"));
}

/** @param {Event} event */
function typed(event) {
  const input = focusedField();
  if (event.target === keySink) {
    if (isTyping()) type(keySink.value);
    keySink.value = "";
  } else if (input && event.target === input) {
    set(input, { "data-typed": true });
    const name = input.dataset.field ?? "";
    if (FIELDS[name].choices && input.parentElement) openChoices(input.parentElement, name, input.value);
  }
}

/** @param {Layout} layout */
export function build(layout) {
  state.layout = layout;
  buildWindow(layout);
  on("mousedown", beforePress, true);
  on("mousedown", afterPress);
  on("mouseup", (event) => event.button === pointer.press?.button && release());
  on("click", (event) => pointer.press && swallow(event), true);
  on("click", click);
  on("input", typed);
  on("keydown", (event) => {
    hovered = null;
    refresh();
    if (!pressKey(event)) event.preventDefault();
  });
  addEventListener("mousemove", pointerMoved);
  addEventListener("keyup", (event) => {
    if (event.key === " ") pointer.spaceHeld = false;
  });
  for (const kind of ["contextmenu", "copy", "cut", "paste", "dragstart"])
    addEventListener(kind, (event) => event.preventDefault());
  addEventListener("error", (event) => {
    failure ??= event.error;
  });
}

/** Shows a document in place of the one that is open. @param {Opening} opening */
export function open(opening) {
  closeDialog();
  hovered = null;
  Object.assign(clipboard, { items: [], words: "" });
  Object.assign(pen, { anchors: [], id: "" });
  load(opening);
  view.fitted = stale = true;
}

/** After a fault of the page, what it shows may not be the document. */
export function check() {
  if (failure) throw failure;
}

/** Returns when the next frame will show the effect of all input so far. */
export async function settle() {
  stale ||= Boolean(pointer.press);
  catchUp();
  if (view.fitted) fit();
  refresh();
  drawStage();
  refreshPicker();
  refreshWindow(hovered);
  await picturesLoaded();
  check();
}

const mark = html("div", { class: "frame-mark" });

/** Fills the window with a colour, by which the host finds where its frames are drawn. @param {string} color */
export function flood(color) {
  document.documentElement.append(set(mark, { style: `background: ${color}; width: 100%; height: 100%` }));
}

/** As `settle`. The first pixel gets a colour by which the host knows the frame. @param {string | null} color */
export async function settleWithMark(color) {
  set(mark, { style: color && `background: ${color}` });
  await settle();
}

export function takesText() {
  refresh();
  return isTyping();
}

export const hasUnconfirmedField = () => Boolean(focusedField()?.hasAttribute("data-typed"));

/** @param {Point} at @param {Point} by @param {Record<string, boolean>} held */
export function turnWheel([clientX, clientY], by, held) {
  const under = document.elementFromPoint(clientX, clientY);
  hovered = null;
  stale = true;
  if (under?.closest(".stage > .picture")) {
    if (!popups.length) scrollStage(onStage({ clientX, clientY }), by, held);
    return;
  }
  if (!under?.closest(".popup") && popups[0]?.opener?.closest(".scrolls")) closePopups();
  under?.closest(".scrolls, .popup, .files")?.scrollBy(0, by[1] / 2);
}
