// Routes the window's events, and exports what the host calls.

import { run } from "./commands.js";
import { confirmField, focus, focusedField, keySink, pressField, refreshControls } from "./controls.js";
import { modal } from "./dialog.js";
import { all, around, picturesLoaded, set } from "./dom.js";
import { FIELDS } from "./fields.js";
import { pressKey, takesText } from "./keyboard.js";
import { drawStage } from "./overlay.js";
import { refreshPanels } from "./panels.js";
import { finishPath, pen } from "./pen.js";
import { catchUp, dragTo, pointer, press, release, scrollStage, selectForMenu } from "./pointer.js";
import { chooseRow, closePopups, hoverRow, openChoices, openMenu, popups } from "./popups.js";
import { load, state } from "./state.js";
import { type } from "./text.js";
import { onStage, view } from "./view.js";
import { buildWindow, refreshWindow } from "./window.js";

export { exportPng } from "./drawing.js";
export { takesText };

/** @import {Layout, Opening, Point} from "./types.js" */

/** What the pointer rests on, if it has a tooltip. @type {HTMLElement | null} */
let hovered = null;
/** The menu's button whose menu the current press has closed, so that its click does not open it again. @type {Element | null} */
let justClosed = null;
/** @type {unknown} */
let failure = null;

/** Brings up to date all that the next event may depend on. The stage is drawn only when it is to be seen. */
function refresh() {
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
      if (!capture) refresh();
    },
    capture,
  );
}

/** Before any control hears of it. @param {MouseEvent} event */
function beforePress(event) {
  const active = document.activeElement;
  const inOwnField = around(event, "[data-holds], input")?.contains(active);
  hovered = null;
  state.message = "";
  if (!around(event, ".choices") && !inOwnField) confirmField();
  if (!around(event, "[data-holds], input, .dialog, .choices, .search, .picker")) focus(undefined);
  justClosed = popups[0]?.opener ?? null;
  if (popups.length && !around(event, ".popup")) {
    const wasMenu = popups[0].node.matches(".menu:not(.choices)");
    closePopups();
    if (wasMenu && event.button === 0 && around(event, ".stage > .picture")) {
      event.preventDefault();
      event.stopPropagation();
      refresh();
    }
  }
}

/** @param {MouseEvent} event */
function afterPress(event) {
  const holder = around(event, "[data-holds]");
  if (holder && event.button === 0) return pressField(holder, event);
  if (!around(event, "input") || event.button) event.preventDefault();
  const onPicture = around(event, ".stage > .picture");
  if (event.button === 2 && (onPicture || around(event, ".layer")) && !pointer.press) {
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
}

/** @param {Event} event */
function typed(event) {
  const input = focusedField();
  if (event.target === keySink) {
    if (takesText()) type(keySink.value);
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
  on("mouseup", release);
  on("click", click);
  on("input", typed);
  on("keydown", (event) => {
    hovered = null;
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
  state.dialogStep = "";
  modal.open?.node.parentElement?.remove();
  modal.open = null;
  closePopups();
  focus(undefined);
  Object.assign(pen, { anchors: [], id: "" });
  load(opening);
  view.fitted = true;
}

/** After a fault of the page, what it shows may not be the document. */
export function check() {
  if (failure) throw failure;
}

/** Returns when the next frame will show the effect of all input so far. */
export async function settle() {
  catchUp();
  refresh();
  drawStage();
  refreshControls();
  refreshWindow(hovered);
  await picturesLoaded();
  check();
}

export const hasUnconfirmedField = () => Boolean(focusedField()?.hasAttribute("data-typed"));

/** @param {Point} at @param {Point} by @param {Record<string, boolean>} held */
export function turnWheel([clientX, clientY], by, held) {
  const under = document.elementFromPoint(clientX, clientY);
  hovered = null;
  if (under?.closest(".stage > .picture")) {
    if (!popups.length) scrollStage(onStage({ clientX, clientY }), by, held);
  } else under?.closest(".scrolls, .menu, .files")?.scrollBy(0, by[1] / 2);
}
