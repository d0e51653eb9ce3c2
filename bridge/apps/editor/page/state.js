// What the page knows: a copy of the host's document, and what the user is doing with it.

import { pictureAddress } from "./dom.js";

/** @import {Call, Fields, Item, Layout, News, Opening, Picture, PictureFile, Style} from "./types.js" */

/**
 * A caret in a text. Places are in code points. `style` is for what is typed next, where that was chosen.
 * @typedef {{id: string, anchor: number, focus: number, style: Style | null, step: string}} Caret
 */

export const state = {
  layout: /** @type {Layout} */ ({}),
  page: { width: 1, height: 1, background: "#ffffff" },
  /** @type {Item[]} Bottom first. */
  items: [],
  /** @type {string[]} */
  vacant: [],
  /** @type {string[]} */
  glyphs: [],
  /** @type {Record<string, PictureFile>} */
  pictures: {},
  /** @type {string[]} */
  files: [],
  /** @type {string[]} */
  fonts: [],
  undos: 0,
  redos: 0,
  /** @type {string[]} */
  selection: [],
  chosenInLayers: false,
  /** @type {Set<string>} */
  locked: new Set(),
  tool: "select",
  /** @type {Caret | null} */
  caret: null,
  cropping: false,
  snaps: true,
  /** The gradient's stop that the fields show. */
  stop: 0,
  message: "",
  /** The undo step of all edits, for as long as a dialog or the like gathers them. */
  sharedStep: "",
};

/** @param {string} name */
export const label = (name) => state.layout.labels[name];

/** @param {Item} item */
export const isText = (item) => item.type === "text";
/** @param {Item} item */
export const isShape = (item) => item.type === "shape";
/** @param {Item} item @returns {item is Picture} */
export const isPicture = (item) => item.type === "image" || item.type === "raster";

/** @param {string} id */
export const itemOf = (id) => state.items.find((item) => item.id === id);

/** Bottom first. */
export const selected = () => state.items.filter((item) => state.selection.includes(item.id));

/** What is selected and not locked. */
export const editable = () => selected().filter((item) => !state.locked.has(item.id));

/** The picture, if it alone is selected. */
export function onlyPicture() {
  const [item] = editable();
  return state.selection.length === 1 && item && isPicture(item) ? item : undefined;
}

/** @param {Picture} picture */
export const addressOf = (picture) => pictureAddress(picture.asset);

let steps = 0;
/** How many of the host's steps to redo were cancelled, and so are not offered. */
let cancelled = 0;

/** A name for an undo step. */
export const newStep = () => state.sharedStep || String(++steps);

/** @param {string} step @param {() => void} act All its edits are of that step. */
export function inStep(step, act) {
  const outer = state.sharedStep;
  state.sharedStep = step;
  act();
  state.sharedStep = outer;
}

/** @param {News} news */
function take(news) {
  const known = new Map([...state.items, ...news.changed].map((item) => [item.id, item]));
  state.items = news.order.map((id) => /** @type {Item} */ (known.get(id)));
  state.glyphs.push(...news.glyphs);
  const { page, vacant, undos, redos, refusal = "" } = news;
  cancelled = Math.min(cancelled, redos);
  Object.assign(state, { page, vacant, undos, redos: redos - cancelled, message: refusal });
  state.selection = state.selection.filter((id) => news.order.includes(id));
  if (state.caret && !itemOf(state.caret.id)) state.caret = null;
  if (!onlyPicture()) state.cropping = false;
}

/** @param {Opening} opening */
export function load({ news, ...rest }) {
  const fresh = {
    items: [],
    glyphs: [],
    selection: [],
    locked: new Set(),
    tool: "select",
    caret: null,
    snaps: true,
    sharedStep: "",
  };
  Object.assign(state, rest, fresh);
  take(news);
}

/**
 * Has the host make the calls, all or none. Returns the ids of the new elements, or null if it refused.
 * The request blocks, so that each event sees the whole effect of the one before.
 * @param {Call[]} calls
 * @param {string} [step] Edits in a row with the same step are undone together.
 */
export function edit(calls, step = newStep()) {
  if (!calls.length) return [];
  const before = new Set(state.items.map((item) => item.id));
  const request = new XMLHttpRequest();
  request.open("POST", "/edit", false);
  request.send(
    JSON.stringify({ calls, step }, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
  );
  take(JSON.parse(request.responseText));
  return state.message ? null : state.items.map((item) => item.id).filter((id) => !before.has(id));
}

/** Takes back, for good, what was done since there were so many steps to undo. @param {number} undos */
export function cancelSince(undos) {
  if (state.undos <= undos) return;
  edit(Array.from({ length: state.undos - undos }, () => ["undo", {}]));
  cancelled += state.redos;
  state.redos = 0;
}

/**
 * @template {Item} T
 * @param {T[]} items
 * @param {(item: T) => Fields} change
 * @param {string} [step]
 */
export const update = (items, change, step) =>
  edit(
    items.map((item) => ["update_element", { id: item.id, ...change(item) }]),
    step,
  );
