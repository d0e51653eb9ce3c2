// Builds the window from a layout: its bars, menus, ribbon and docks around the stage.

import { swatches } from "./color_picker.js";
import { button, field, keySink } from "./controls.js";
import { dialogButton } from "./dialog.js";
import { all, html, set, setText } from "./dom.js";
import { clamped, rounded } from "./geometry.js";
import { icon } from "./icons.js";
import { buildDock } from "./panels.js";
import { openMenu } from "./popups.js";
import { selected, state } from "./state.js";
import { stage } from "./view.js";

/** @import {Entry, Layout, Menu} from "./types.js" */

/** @type {Record<string, string>} */
const HINTS = {
  hand: "Drag to move the view.",
  text: "Click to begin a text, or drag a box for one that wraps.",
  pen: "Click for a corner, and drag for a curve. Click the first point to close, or press Enter.",
};
const TIP_GAP_PX = 6;

const message = html("div", { class: "message", role: "alert", hidden: true });
const tooltip = html("div", { class: "tooltip", hidden: true });

/** @param {Menu} menu @param {string} kind */
function menuButton(menu, kind) {
  const parts = menu.icon ? [icon(menu.icon), html("span", {}, menu.name), icon("down")] : [menu.name];
  const tip = kind === "drop" && menu.name;
  const node = html(
    "button",
    { class: kind, "data-menu": true, "aria-label": menu.name, "data-tip": tip, tabindex: -1 },
    ...parts,
  );
  node.onclick = () => openMenu(menu.items, node, node.getBoundingClientRect());
  return node;
}

/** @param {Entry} entry @param {boolean} inRibbon @returns {HTMLElement} */
function control(entry, inRibbon) {
  if (typeof entry !== "string") return menuButton(entry, inRibbon ? "large" : "drop");
  if (entry[0] === "?") return set(control(entry.slice(1), inRibbon), { "data-optional": true });
  if (entry[0] === "+" || entry[0] === "!") return button(entry.slice(1), entry[0] === "+" ? "labelled" : "large");
  if (entry.startsWith("field:")) return field(entry.slice("field:".length), true);
  const plain = { "|": "rule", "~": "gap", "page-size": "page-size", hint: "hint" }[entry];
  return plain ? html("span", { class: plain }) : button(entry);
}

/** @param {Entry[]} entries @param {string} kind */
const bar = (entries, kind) =>
  entries.length ? [html("div", { class: `bar ${kind}` }, ...entries.map((entry) => control(entry, false)))] : [];

/** Large buttons stand alone, labelled ones in a column, and the rest in rows. @param {Menu} group */
function ribbonGroup({ name, items }) {
  const isLarge = (/** @type {Entry} */ entry) => typeof entry !== "string" || entry[0] === "!";
  const small = items.filter((entry) => !isLarge(entry));
  const rows = [html("div")];
  for (const entry of small) {
    if (entry === "/" || (!small.includes("/") && rows.at(-1)?.firstChild)) rows.push(html("div"));
    if (entry !== "/") rows.at(-1)?.append(control(entry, true));
  }
  const controls = [
    ...items.filter(isLarge).map((entry) => control(entry, true)),
    html("div", { class: "rows" }, ...rows),
  ];
  return html("div", { class: "group" }, html("div", {}, ...controls), html("small", {}, name));
}

/** @param {Layout["ribbon"]} tabs */
function ribbon(tabs) {
  if (!tabs.length) return [];
  const pages = tabs.map((tab) => html("div", { class: "bar ribbon" }, ...tab.groups.map(ribbonGroup)));
  /** @param {number} chosen */
  const open = (chosen) => {
    for (const [at, page] of pages.entries()) {
      set(page, { hidden: at !== chosen });
      set(titles[at], { "aria-selected": at === chosen && "true" });
    }
  };
  const titles = tabs.map((tab, at) =>
    set(
      dialogButton(tab.name, () => open(at), "tab"),
      { role: "tab" },
    ),
  );
  open(0);
  return [html("div", { class: "tabs ribbon-tabs", role: "tablist" }, ...titles), ...pages];
}

/** @param {Layout} layout */
export function buildWindow(layout) {
  set(document.documentElement, { "data-skin": layout.skin, "data-theme": layout.theme });
  /** @param {string} side */
  const edge = (side) => {
    const docks = layout.docks.filter((dock) => dock.side === side).map(buildDock);
    const strip = layout.strip_side === side ? bar(layout.strip, "strip") : [];
    return html("div", { class: `edge ${side}` }, ...strip, html("div", { class: "docks" }, ...docks));
  };
  const title = html(
    "header",
    { class: "bar title" },
    html("span", { class: "mark" }, icon("shapes")),
    html("h1", {}, layout.title),
    html("nav", {}, ...layout.menus.map((menu) => menuButton(menu, "menu-title"))),
    ...layout.title_bar.map((entry) => control(entry, false)),
  );
  stage.append(...bar(layout.floating, "floating"), message);
  document.body.replaceChildren(
    title,
    ...ribbon(layout.ribbon),
    ...layout.bars.flatMap((entries) => bar(entries, "tools")),
    html("div", { class: "middle" }, edge("left"), stage, edge("right")),
    ...(layout.palette ? [html("div", { class: "palette" }, swatches())] : []),
    ...bar(layout.status, "status"),
    keySink,
    tooltip,
  );
}

function hint() {
  if (state.caret) return "Type to edit the text. Escape ends.";
  if (state.cropping) return "Drag a handle to crop, or the image to slide it. Enter ends.";
  if (state.tool !== "select") return HINTS[state.tool] ?? "Drag to draw. Shift keeps it regular.";
  const count = selected().length;
  return count ? `${count} object${count > 1 ? "s" : ""} selected` : "Click an object, or drag around several.";
}

/** Where it covers none of the control's neighbours. @param {HTMLElement} control */
function tipPlace(control) {
  const { left, right, top, bottom } = control.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  if (control.closest(".strip"))
    return [left < innerWidth / 2 ? right + TIP_GAP_PX : left - width - TIP_GAP_PX, (top + bottom - height) / 2];
  return [
    clamped((left + right - width) / 2, TIP_GAP_PX, innerWidth - width - TIP_GAP_PX),
    bottom > innerHeight - 60 ? top - height - TIP_GAP_PX : bottom + TIP_GAP_PX,
  ];
}

/** @param {HTMLElement | null} hovered What has a tip to show. */
export function refreshWindow(hovered) {
  for (const node of all(".hint")) setText(node, hint());
  for (const node of all(".page-size"))
    setText(node, `${rounded(state.page.width)} × ${rounded(state.page.height)} px`);
  setText(message, state.message);
  set(message, { hidden: !state.message });
  const tip = hovered?.checkVisibility() ? hovered.dataset.tip : undefined;
  set(tooltip, { hidden: !tip });
  if (!hovered || !tip) return;
  setText(tooltip, tip);
  const [x, y] = tipPlace(hovered).map(Math.round);
  set(tooltip, { style: `left: ${x}px; top: ${y}px` });
}
