// Where the page lies on the stage, and how large.

import { html } from "./dom.js";
import { clamped } from "./geometry.js";
import { state } from "./state.js";

/** @import {Point} from "./types.js" */

const MARGIN_PX = 32;
const FLOATING_BAR_PX = 36;
const KEPT_IN_VIEW_PX = 40;
const [LEAST_ZOOM, MOST_ZOOM] = [0.01, 32];

export const stage = html("main", { class: "stage" });
export const view = { zoom: 1, x: 0, y: 0, fitted: true };

export const toStage = () => new DOMMatrix([view.zoom, 0, 0, view.zoom, view.x, view.y]);

/** @param {{clientX: number, clientY: number}} event @returns {Point} */
export function onStage(event) {
  const { left, top } = stage.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** @param {Point} point @returns {Point} */
export const toPage = ([x, y]) => [(x - view.x) / view.zoom, (y - view.y) / view.zoom];

export function fit() {
  const { width, height } = state.page;
  const above = MARGIN_PX + (state.layout.floating.length ? FLOATING_BAR_PX : 0);
  const zoom = Math.min((stage.clientWidth - 2 * MARGIN_PX) / width, (stage.clientHeight - 2 * above) / height);
  view.zoom = clamped(zoom, LEAST_ZOOM, MOST_ZOOM);
  view.x = Math.round((stage.clientWidth - width * view.zoom) / 2);
  view.y = Math.round((stage.clientHeight - height * view.zoom) / 2);
  view.fitted = true;
}

/** Some of the page always stays in view. @param {number} x @param {number} y */
export function panTo(x, y) {
  view.x = Math.round(clamped(x, KEPT_IN_VIEW_PX - state.page.width * view.zoom, stage.clientWidth - KEPT_IN_VIEW_PX));
  view.y = Math.round(
    clamped(y, KEPT_IN_VIEW_PX - state.page.height * view.zoom, stage.clientHeight - KEPT_IN_VIEW_PX),
  );
  view.fitted = false;
}

/** @param {number} zoom @param {Point} [about] On the stage. */
export function zoomTo(zoom, about = [stage.clientWidth / 2, stage.clientHeight / 2]) {
  const [x, y] = toPage(about);
  view.zoom = clamped(zoom, LEAST_ZOOM, MOST_ZOOM);
  panTo(about[0] - x * view.zoom, about[1] - y * view.zoom);
}
