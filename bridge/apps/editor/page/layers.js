// The list of layers: a click selects, a drag restacks, and the padlock locks.

import { all, around, html, setChildren } from "./dom.js";
import { icon } from "./icons.js";
import { select, toggleLock } from "./operations.js";
import { finishPath } from "./pen.js";
import { edit, isShape, isText, itemOf, state } from "./state.js";
import { beginEditing } from "./text.js";

/** @import {Item} from "./types.js" */

/** @type {Record<string, string[]>} */
const SHAPE_ROWS = {
  rect: ["tool-rect", "Rectangle"],
  ellipse: ["tool-ellipse", "Ellipse"],
  line: ["tool-line", "Line"],
  path: ["tool-pen", "Path"],
};
const LONGEST_NAME = 60;

export const layerList = html("div", { class: "layers", role: "listbox" });
let pressed = "";
let shownSelection = "";

/** Its icon and its name. @param {Item} item */
function described(item) {
  if (isShape(item)) return [SHAPE_ROWS[item.shape][0], `${SHAPE_ROWS[item.shape][1]} ${item.id.slice(1)}`];
  if (!isText(item)) return ["picture", item.asset];
  const words = item.runs.map((run) => run.text).join("");
  return ["tool-text", [...words.replace(/[\s\u200b]+/g, " ").trim()].slice(0, LONGEST_NAME).join("") || "Text"];
}

/** @param {Item} item */
function row(item) {
  const [[picture, name], locked] = [described(item), state.locked.has(item.id)];
  const chip = isShape(item) && typeof item.fill === "string" ? [html("i", { style: `background: ${item.fill}` })] : [];
  return html(
    "div",
    {
      class: "layer",
      role: "option",
      "data-id": item.id,
      "aria-selected": state.selection.includes(item.id) && "true",
    },
    icon(picture),
    html("span", {}, name),
    ...chip,
    html("b", { class: locked ? "padlock locked" : "padlock" }, icon(locked ? "lock" : "unlocked")),
  );
}

export function refreshLayers() {
  if (!layerList.checkVisibility()) return;
  const empty = html("p", { class: "note" }, "No layers yet");
  setChildren(layerList, state.items.length ? state.items.toReversed().map(row) : [empty]);
  if (shownSelection !== String(state.selection))
    all("[aria-selected]", layerList)[0]?.scrollIntoView({ block: "nearest" });
  shownSelection = String(state.selection);
}

layerList.addEventListener("mousedown", (event) => {
  const id = around(event, ".layer")?.dataset.id;
  pressed = "";
  finishPath();
  if (!id) return;
  if (around(event, ".padlock")) return toggleLock([id]);
  const [ids, before, item] = [state.items.map((one) => one.id), state.selection, itemOf(id)];
  const ends = [ids.indexOf(id), ids.indexOf(before[0] ?? id)];
  if (event.shiftKey) select([...new Set([...before, ...ids.slice(Math.min(...ends), Math.max(...ends) + 1)])]);
  else if (event.ctrlKey || event.metaKey)
    select(before.includes(id) ? before.filter((one) => one !== id) : [...before, id]);
  else if (event.button !== 2 || !before.includes(id)) select([id]);
  Object.assign(state, { chosenInLayers: true, tool: "select" });
  if (event.detail === 2 && item && isText(item) && itemOf(id) && !state.locked.has(id)) beginEditing(item);
  else if (event.button === 0) pressed = id;
});

addEventListener("mouseup", (event) => {
  const [id, over] = [pressed, around(event, ".layer")?.dataset.id];
  pressed = "";
  if (!id || !over || over === id || state.locked.has(id)) return;
  edit([["reorder_element", { id, to: state.items.findIndex((item) => item.id === over) }]]);
});
