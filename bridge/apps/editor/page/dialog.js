// The one modal dialog that may be open.

import { focus } from "./controls.js";
import { around, html } from "./dom.js";
import { clamped } from "./geometry.js";
import { hold } from "./pointer.js";
import { closePopups } from "./popups.js";

/** @typedef {{node: HTMLElement, accept: () => void, cancel: () => void, key?: (event: KeyboardEvent) => boolean}} Dialog */

export const modal = { open: /** @type {Dialog | null} */ (null) };

/** A dialog is dragged by its header, off what it covers. @param {HTMLElement} node @param {MouseEvent} press */
function pressDialog(node, press) {
  if (press.button || !around(press, "header") || around(press, "button, input")) return;
  const { left, top, width, height } = node.getBoundingClientRect();
  hold(press, {
    follow(_, { clientX, clientY }) {
      const x = clamped(left + clientX - press.clientX, 0, innerWidth - width);
      const y = clamped(top + clientY - press.clientY, 0, innerHeight - height);
      node.style.cssText = `margin: ${y}px auto auto ${x}px; max-height: ${innerHeight - y}px`;
    },
  });
}

/** @param {Dialog} dialog */
export function openDialog(dialog) {
  modal.open?.cancel();
  modal.open = dialog;
  dialog.node.classList.add("dialog");
  dialog.node.role = "dialog";
  dialog.node.onmousedown = (event) => pressDialog(dialog.node, event);
  document.body.append(html("div", { class: "backdrop" }, dialog.node));
}

export function closeDialog() {
  closePopups();
  modal.open?.node.parentElement?.remove();
  modal.open = null;
  focus(undefined);
}

/** @param {string | Node} content @param {() => void} act @param {string} [kind] */
export function dialogButton(content, act, kind = "plain") {
  const button = html("button", { class: kind, tabindex: -1 }, content);
  button.onclick = act;
  return button;
}
