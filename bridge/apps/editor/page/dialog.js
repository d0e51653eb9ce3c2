// The one modal dialog that may be open.

import { focus } from "./controls.js";
import { html } from "./dom.js";
import { closePopups } from "./popups.js";

/** @typedef {{node: HTMLElement, accept: () => void, cancel: () => void, key?: (event: KeyboardEvent) => boolean}} Dialog */

export const modal = { open: /** @type {Dialog | null} */ (null) };

/** @param {Dialog} dialog */
export function openDialog(dialog) {
  modal.open?.cancel();
  modal.open = dialog;
  dialog.node.classList.add("dialog");
  dialog.node.role = "dialog";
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
