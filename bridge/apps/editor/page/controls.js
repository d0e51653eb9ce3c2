// Buttons and fields. They keep no state: each names its command or field, and `refreshControls` brings all up to date.

import { openColorPicker } from "./color_picker.js";
import { COMMANDS, isEnabled } from "./commands.js";
import { all, html, set } from "./dom.js";
import { FIELDS, shownValue } from "./fields.js";
import { rounded } from "./geometry.js";
import { icon } from "./icons.js";
import { openChoices } from "./popups.js";
import { editable, isText, label, state } from "./state.js";
import { BadValue } from "./values.js";

/** Has the focus whenever no field does, and takes what is typed into a text. */
export const keySink = html("textarea", { class: "key-sink", "aria-label": "Canvas", spellcheck: "false" });

/** @type {Record<string, string>} */
const KEY_NAMES = { arrowup: "↑", arrowdown: "↓", pageup: "Page Up", pagedown: "Page Down" };

/** @param {string} command */
export function shortcutOf(command) {
  const chords = Object.keys(state.layout.keys).filter((chord) => state.layout.keys[chord] === command);
  const keys = chords[0]?.split("+") ?? [];
  return keys.map((key) => KEY_NAMES[key] ?? key[0].toUpperCase() + key.slice(1)).join("+");
}

/** @param {string} command @param {"icon" | "labelled" | "large"} [look] */
export function button(command, look = "icon") {
  const name = label(command);
  const attributes = { class: look, "data-command": command, "aria-label": name, tabindex: -1 };
  const tip = look === "icon" && `${name.replace("…", "")}  ${shortcutOf(command)}`.trim();
  return html("button", { ...attributes, "data-tip": tip }, icon(command), ...(tip ? [] : [html("span", {}, name)]));
}

/** @param {string} name @param {boolean} [inBar] It is then shorter, and most have a tooltip for a label. */
export function field(name, inBar = false) {
  const { isColor, choices } = FIELDS[name];
  const section = Object.keys(state.layout.sections).find((one) => state.layout.sections[one].fields[0] === name);
  const title = label(inBar && isColor && section ? `section-${section}` : `field-${name}`);
  const input = html("input", { "data-field": name, "aria-label": title, spellcheck: "false", autocomplete: "off" });
  const kind = `field field-${name}${!inBar && state.layout.wide_fields.includes(name) ? " wide" : ""}`;
  return html(
    "div",
    { class: kind, "data-holds": name, "data-tip": inBar && title },
    html("span", { class: "name" }, title),
    ...(isColor ? [html("span", { class: "swatch" }, html("i"))] : []),
    input,
    ...(choices ? [icon("down")] : []),
  );
}

/** The field that has the focus. */
export function focusedField() {
  const input = document.activeElement;
  return input instanceof HTMLInputElement && input.dataset.field ? input : null;
}

/** @param {HTMLElement | undefined} input Without one, the keys go to the canvas. */
export function focus(input) {
  (input ?? keySink).focus();
  if (input instanceof HTMLInputElement) input.select();
}

/** @param {string} name @param {string} text */
export function setField(name, text) {
  try {
    if (shownValue(name) !== null) FIELDS[name].set(text);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    state.message = error.message;
  }
}

/** Applies what has been typed into the field that has the focus. */
export function confirmField() {
  const input = focusedField();
  if (!input?.hasAttribute("data-typed")) return;
  set(input, { "data-typed": false });
  setField(input.dataset.field ?? "", input.value);
}

/** The arrow keys count a number up and down. @param {HTMLInputElement} input @param {number} by */
export function countField(input, by) {
  const name = input.dataset.field ?? "";
  const [, digits, unit] = /^(-?\d+\.?\d*)(\D*)$/.exec(input.value) ?? [];
  if (FIELDS[name].isColor || !digits) return;
  set(input, { "data-typed": false });
  setField(name, rounded(Number(digits) + by * (name === "line-height" && !unit ? 0.1 : 1), 3) + unit);
}

/**
 * A first press selects the field's value, and opens its list or its colours.
 * @param {HTMLElement} holder
 * @param {MouseEvent} event
 * @param {boolean} wasOpen Whether they were open, so that this press closes them.
 */
export function pressField(holder, event, wasOpen) {
  const [name, input] = [holder.dataset.holds ?? "", all("input", holder)[0]];
  if (shownValue(name) === null) return event.preventDefault();
  const isInValue = event.target === input && document.activeElement === input;
  if (!isInValue || event.detail > 1) {
    event.preventDefault();
    focus(input);
  }
  const onSwatch = event.target instanceof Element && event.target.closest(".swatch");
  const isBare = FIELDS[name].isColor && !input.checkVisibility();
  if (wasOpen && event.detail === 1) return;
  if (FIELDS[name].choices) openChoices(holder, name);
  else if ((onSwatch || isBare) && !holder.closest(".popup")) openColorPicker(holder, name);
}

/** A bar has room for the fields of one kind of thing: text, or else shapes, or else the page. @param {HTMLElement} holder */
function givesWay(holder) {
  if (holder.matches(".bar .field-background")) return state.selection.length > 0;
  return holder.matches(".bar :is(.field-fill, .field-stroke, .field-stroke-width)") && editable().some(isText);
}

export function refreshControls() {
  for (const node of all("[data-command]")) {
    const command = node.dataset.command ?? "";
    const enabled = isEnabled(command);
    const hidden = !enabled && node.hasAttribute("data-optional");
    set(node, { "aria-disabled": !enabled && "true", "aria-pressed": COMMANDS[command].active?.() && "true", hidden });
  }
  for (const holder of all("[data-holds]")) {
    const value = shownValue(holder.dataset.holds ?? "");
    const input = /** @type {HTMLInputElement} */ (holder.querySelector("input"));
    const isOptional = holder.hasAttribute("data-optional");
    set(holder, {
      hidden: isOptional && (value === null || givesWay(holder)),
      "aria-disabled": value === null && "true",
    });
    set(input, {
      disabled: value === null,
      "data-typed": input.hasAttribute("data-typed") && input === document.activeElement,
    });
    if (!input.hasAttribute("data-typed") && input.value !== (value ?? "")) {
      input.value = value ?? "";
      if (input === document.activeElement) input.select();
    }
    for (const swatch of all(".swatch i", holder)) {
      set(swatch, {
        style: value?.startsWith("#") && `background: ${value}`,
        class: !value?.startsWith("#") && (value ?? "None"),
      });
    }
  }
}
