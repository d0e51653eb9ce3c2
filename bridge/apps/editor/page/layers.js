// The list of layers: a click selects, a drag restacks, and the padlock locks.

import { all, around, html, setChildren } from "./dom.js";
import { icon } from "./icons.js";
import { select, toggleLock } from "./operations.js";
import { finishPath } from "./pen.js";
import { hold } from "./pointer.js";
import { edit, editable, isShape, isText, itemOf, state } from "./state.js";
import { beginEditing } from "./text.js";

/** @import {Drag} from "./drags.js" */
/** @import {Call, Item} from "./types.js" */

/** @type {Record<string, string[]>} */
const SHAPE_ROWS = {
  rect: ["tool-rect", "Rectangle"],
  ellipse: ["tool-ellipse", "Ellipse"],
  line: ["tool-line", "Line"],
  path: ["tool-pen", "Path"],
};
const LONGEST_NAME = 60;

export const layerList = html("div", { class: "layers", role: "listbox" });
/** The row beside which the dragged ones would land. @type {{id: string, side: "above" | "below"} | null} */
let landing = null;
let shown = { items: /** @type {Item[]} */ ([]), marks: "", places: "" };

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
      "data-landing": landing?.id === item.id && landing.side,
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
  const marks = `${state.selection} ${[...state.locked]} ${landing?.id} ${landing?.side}`;
  if (shown.items === state.items && shown.marks === marks) return;
  const empty = html("p", { class: "note" }, "No layers yet");
  setChildren(layerList, state.items.length ? state.items.toReversed().map(row) : [empty]);
  const rows = all("[aria-selected]", layerList);
  const places = String(rows.map((node) => `${node.dataset.id} ${node.offsetTop}`));
  if (shown.places !== places && !state.chosenInLayers) rows[0]?.scrollIntoView({ block: "nearest" });
  shown = { items: state.items, marks, places };
}

/** Restacks the selection, above a higher row or below a lower one. @param {string} pressed @returns {Drag} */
function restacking(pressed) {
  const ids = state.items.map((item) => item.id);
  const moved = editable().map((item) => item.id);
  return {
    follow(_, { clientX, clientY }) {
      const under = document.elementFromPoint(clientX, clientY);
      const rows = under?.closest(".tab-page")?.contains(layerList) ? all(".layer", layerList) : [];
      const id = (rows.find((node) => clientY < node.getBoundingClientRect().bottom) ?? rows.at(-1))?.dataset.id;
      const lands = id && moved.includes(pressed) && !moved.includes(id);
      landing = lands ? { id, side: ids.indexOf(id) > ids.indexOf(pressed) ? "above" : "below" } : null;
    },
    drop() {
      if (!landing) return;
      const place = ids.filter((id) => !moved.includes(id)).indexOf(landing.id) + Number(landing.side === "above");
      /** @param {string} id @param {string | number} to @returns {Call} */
      const call = (id, to) => ["reorder_element", { id, to }];
      edit([...moved.map((id) => call(id, "front")), ...moved.map((id, at) => call(id, place + at))]);
    },
    click() {
      select([pressed]);
      state.chosenInLayers = true;
    },
    end() {
      landing = null;
    },
  };
}

layerList.addEventListener("mousedown", (event) => {
  const id = around(event, ".layer")?.dataset.id;
  finishPath();
  if (!id) return;
  if (around(event, ".padlock") && !event.button) return toggleLock([id]);
  const [ids, before] = [state.items.map((one) => one.id), state.selection];
  const ends = [ids.indexOf(id), ids.indexOf(before[0] ?? id)];
  const toggles = event.ctrlKey || event.metaKey;
  if (event.shiftKey) select([...new Set([...before, ...ids.slice(Math.min(...ends), Math.max(...ends) + 1)])]);
  else if (toggles) select(before.includes(id) ? before.filter((one) => one !== id) : [...before, id]);
  else select(before.includes(id) ? before : [id]);
  Object.assign(state, { chosenInLayers: true, tool: "select" });
  const item = itemOf(id);
  if (!item || event.button || event.shiftKey || toggles) return;
  if (event.detail === 2 && isText(item) && !state.locked.has(id)) beginEditing(item);
  else hold(event, restacking(id));
});
