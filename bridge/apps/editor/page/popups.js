// What opens over the window and closes at a press elsewhere: menus, lists of choices, and the search for a command.

import { COMMANDS, isEnabled, run } from "./commands.js";
import { focus, setField, shortcutOf } from "./controls.js";
import { all, html, set } from "./dom.js";
import { FIELDS, shownValue } from "./fields.js";
import { clamped } from "./geometry.js";
import { icon } from "./icons.js";
import { label, state } from "./state.js";
import { bestChoice } from "./values.js";

/** @import {Entry} from "./types.js" */
/** @typedef {{left: number, right: number, top: number, bottom: number}} Place */

const EDGE_PX = 4;
const MOST_FOUND = 12;

/** Outermost first. @type {{node: HTMLElement, opener: HTMLElement | null, byHover?: boolean}[]} */
export const popups = [];

/** What each row does, and whether it opens another menu. @type {WeakMap<Element, {act: () => void, opens: boolean}>} */
const rows = new WeakMap();

/** @param {number} [kept] How many of the outer ones stay. */
export function closePopups(kept = 0) {
  for (const { node, opener } of popups.splice(kept)) {
    node.remove();
    if (opener) set(opener, { "aria-expanded": false });
  }
}

/** @param {HTMLElement} node @param {HTMLElement | null} opener @param {Place} place @param {boolean} [beside] Or else below. */
export function openPopup(node, opener, place, beside = false) {
  node.classList.add("popup");
  document.body.append(node);
  popups.push({ node, opener });
  if (opener) set(opener, { "aria-expanded": "true" });
  const { offsetWidth: width, offsetHeight: height } = node;
  const [right, bottom] = [innerWidth - EDGE_PX - width, innerHeight - EDGE_PX - height];
  const x = beside ? (place.right <= right ? place.right : place.left - width) : place.left;
  const y = beside
    ? place.top - EDGE_PX
    : place.bottom > bottom && place.top > height
      ? place.top - height
      : place.bottom;
  node.style.left = `${Math.round(clamped(x, EDGE_PX, right))}px`;
  node.style.top = `${Math.round(clamped(y, EDGE_PX, bottom))}px`;
}

/** @param {string} name @param {() => void} act @param {{ticked?: boolean, after?: Node | string, enabled?: boolean, opens?: boolean}} looks */
function row(name, act, { ticked = false, after = "", enabled = true, opens = false }) {
  const node = html(
    "div",
    { class: "row", role: "menuitem", "aria-label": name, "aria-disabled": !enabled && "true" },
    html("span", { class: "tick" }, ticked ? icon("tick") : ""),
    html("span", { class: "name" }, name),
    html("span", { class: "after" }, after),
  );
  if (enabled) rows.set(node, { act, opens });
  return node;
}

/** @param {string} command */
function commandRow(command) {
  const act = () => {
    closePopups();
    run(command);
  };
  return row(label(command), act, {
    ticked: COMMANDS[command].active?.(),
    after: shortcutOf(command),
    enabled: isEnabled(command),
  });
}

/** @param {Entry[]} entries @param {HTMLElement | null} opener @param {Place} place */
export function openMenu(entries, opener, place, depth = 0) {
  closePopups(depth);
  const nodes = entries.map((entry) => {
    if (typeof entry === "string") return entry === "-" ? html("hr") : commandRow(entry);
    const open = () => openMenu(entry.items, node, node.getBoundingClientRect(), depth + 1);
    const node = row(entry.name, open, { after: icon("right"), opens: true });
    return node;
  });
  openPopup(html("div", { class: "menu", role: "menu" }, ...nodes), opener, place, depth > 0);
}

/** @param {HTMLElement} holder @param {string} name Of the field. @param {string} [typed] Leaves only the choices that hold it. */
export function openChoices(holder, name, typed = "") {
  closePopups();
  const choices = (FIELDS[name].choices?.() ?? []).filter((one) => bestChoice(typed, [one]));
  const nodes = choices.map((choice) => {
    const act = () => {
      closePopups();
      set(all("input", holder)[0], { "data-typed": false });
      setField(name, choice);
      if (!holder.closest(".dialog")) focus(undefined);
    };
    return row(choice, act, { ticked: choice === shownValue(name) });
  });
  if (!nodes.length) return;
  const list = html("div", { class: "menu choices", role: "menu" }, ...nodes);
  openPopup(list, holder, holder.getBoundingClientRect());
  const marked = typed.trim() ? bestChoice(typed, choices) : shownValue(name);
  highlight(nodes.find((node) => node.ariaLabel === marked));
}

export function openSearch() {
  closePopups();
  const input = html("input", { placeholder: label("search"), "aria-label": label("search"), spellcheck: "false" });
  const list = html("div", { role: "menu" });
  input.oninput = () => {
    const wanted = input.value.trim().toLowerCase();
    const name = (/** @type {string} */ command) => label(command).toLowerCase().replace("…", "");
    const rank = (/** @type {string} */ command) =>
      4 * Number(!isEnabled(command)) + Number(name(command) !== wanted) + Number(!name(command).startsWith(wanted));
    const found = Object.keys(COMMANDS).filter(
      (one) => name(one).includes(wanted) || one.replaceAll("-", " ").includes(wanted),
    );
    list.replaceChildren(
      ...found
        .sort((a, b) => rank(a) - rank(b))
        .slice(0, MOST_FOUND)
        .map(commandRow),
    );
    if (!found.length) list.append(html("p", { class: "note" }, "No command has that name."));
    highlight(all(".row", list).find((one) => rows.has(one)));
  };
  const left = innerWidth / 2 - 200;
  openPopup(html("div", { class: "menu search" }, input, list), null, { left, right: left, top: 0, bottom: 120 });
  input.dispatchEvent(new Event("input"));
  focus(input);
}

/** @param {HTMLElement | undefined} node */
function highlight(node) {
  for (const other of node?.parentElement?.children ?? []) set(other, { "aria-current": other === node && "true" });
  node?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} node */
export function hoverRow(node) {
  if (node.hasAttribute("aria-current")) return;
  for (const other of node.parentElement?.children ?? [])
    set(other, { "aria-current": other === node && rows.has(node) && "true" });
  closePopups(1 + popups.findIndex((popup) => popup.node.contains(node)));
  if (rows.get(node)?.opens) rows.get(node)?.act();
}

/** While one of the menu bar's menus is open, the pointer opens whichever it rests on. @param {HTMLElement | null} title */
export function hoverTitle(title) {
  if (!title || title === popups[0].opener) return;
  title.click();
  popups[0].byHover = true;
}

/** @param {HTMLElement} node */
export const chooseRow = (node) => rows.get(node)?.act();

/** Opens the menu of the bar that is `by` after the open one, or the first. @param {number} by */
export function stepThroughMenus(by) {
  const titles = all(state.layout.menus.length ? ".menu-title" : "[data-menu]").filter((one) => one.checkVisibility());
  const at = titles.indexOf(/** @type {HTMLElement} */ (popups[0]?.opener));
  if (popups.length && at < 0) return;
  closePopups();
  titles.at((at + by) % titles.length)?.click();
}

/** Moves through the innermost menu. Returns whether the key was for it. @param {string} key */
export function menuKey(key) {
  const menu = popups.at(-1)?.node;
  if (!menu?.matches(".menu")) return false;
  const usable = all(".row", menu).filter((node) => rows.has(node));
  const current = usable.find((node) => node.hasAttribute("aria-current"));
  const at = current ? usable.indexOf(current) : -1;
  const isTypedIn = menu.matches(".choices, .search");
  if (key === "ArrowDown" || key === "ArrowUp") {
    highlight(usable.at(key === "ArrowDown" ? (at + 1) % usable.length : Math.max(at, 0) - 1));
    set(menu, { "data-walked": true }); // until then, Enter is about what was typed
  } else if (key === "Enter" && menu.matches(".choices") && !menu.hasAttribute("data-walked")) return false;
  else if (current && (key === "Enter" || (key === "ArrowRight" && rows.get(current)?.opens))) {
    const opens = rows.get(current)?.opens;
    chooseRow(current);
    if (opens) menuKey("ArrowDown");
  } else if (isTypedIn) return false;
  else if (key === "ArrowLeft" && popups.length > 1) closePopups(popups.length - 1);
  else if (key === "ArrowLeft" || key === "ArrowRight") stepThroughMenus(key === "ArrowLeft" ? -1 : 1);
  else if (key.length === 1) {
    const begins = (/** @type {HTMLElement} */ node) => node.ariaLabel?.toLowerCase().startsWith(key.toLowerCase());
    highlight([...usable.slice(at + 1), ...usable].find(begins) ?? current);
  }
  return true;
}
