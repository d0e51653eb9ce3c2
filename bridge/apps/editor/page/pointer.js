// The mouse on the stage: which drag a press begins, by the tool and by what is under it.

import * as drags from "./drags.js";
import { boundsOf, distance, holds, inOwnFrame } from "./geometry.js";
import { SHAPES, select } from "./operations.js";
import { pressPen } from "./pen.js";
import { handleAt, isOn, itemAt } from "./picking.js";
import { guides, snapped } from "./snapping.js";
import { cancelSince, editable, isPicture, isText, itemOf, onlyPicture, state } from "./state.js";
import { beginEditing, pointAt } from "./text.js";
import { onStage, panTo, toPage, view, zoomTo } from "./view.js";

/** @import {Point} from "./types.js" */

const DRAG_FROM_PX = 3;
const WHEEL_ZOOM = 1.25;

export const pointer = {
  /** On the stage, or null while it is elsewhere. @type {Point | null} */
  at: null,
  spaceHeld: false,
  /** @type {{drag: drags.Drag, from: Point, button: number, undos: number, moved: boolean, latest: MouseEvent | null} | null} */
  press: null,
};

/** @param {Point} from @returns {drags.Drag} */
function panning(from) {
  const { x, y } = view;
  return { follow: (_, event) => panTo(x + onStage(event)[0] - from[0], y + onStage(event)[1] - from[1]) };
}

/** @param {Point} point @param {MouseEvent} event @returns {drags.Drag} */
function placingCaret(point, event) {
  pointAt(point, event.detail, event.shiftKey);
  return { follow: (to) => pointAt(to, 1, true) };
}

/** @param {Point} point @param {MouseEvent} event @returns {drags.Drag | null} */
function withTool(point, event) {
  if (state.tool === "pen") {
    const follow = pressPen(point, event.detail);
    return follow && { follow };
  }
  const item = itemAt(point);
  select([]);
  if (state.tool === "text" && item && isText(item) && !event.shiftKey) {
    state.tool = "select";
    beginEditing(item);
    return placingCaret(point, event);
  }
  const start = snapped(point, [], event);
  return state.tool in SHAPES ? drags.drawingShape(state.tool, start) : drags.drawingText(start);
}

/** @param {Point} point @param {MouseEvent} event @returns {drags.Drag | null} */
function selecting(point, event) {
  const [item, before] = [itemAt(point), state.selection];
  const adding = event.shiftKey || event.ctrlKey || event.metaKey;
  if (item && event.detail > 1 && !adding) {
    select([item.id]);
    state.cropping = isPicture(item);
    if (isText(item)) beginEditing(item);
    return null;
  }
  // What was chosen in the layers can be dragged from under what covers it.
  const held = editable().some((one) => isOn(one, point));
  const within = !item && !adding && editable().length > 1 && holds(boundsOf(editable()), point);
  if (!item && !within) {
    select(adding ? before : []);
    return drags.marquee(point, state.selection);
  }
  const below = held && item && !before.includes(item.id) && state.chosenInLayers;
  if (item && !before.includes(item.id) && !below) {
    select(adding ? [...before, item.id] : [item.id]);
    return drags.moving(point, () => {});
  }
  const alone = item ? [item.id] : [];
  const toggled = before.includes(alone[0]) ? before.filter((id) => id !== alone[0]) : [...before, ...alone];
  const chosen = state.chosenInLayers;
  select(before);
  state.chosenInLayers = chosen;
  return drags.moving(point, () => select(adding ? toggled : alone));
}

/** @param {Point} at @param {MouseEvent} event @returns {drags.Drag | null} */
function dragFrom(at, event) {
  const point = toPage(at);
  if (event.button === 1 || state.tool === "hand" || pointer.spaceHeld) return panning(at);
  if (state.tool !== "select") return withTool(point, event);
  const [handle, picture] = [event.detail > 1 ? undefined : handleAt(at), state.cropping ? onlyPicture() : undefined];
  if (handle && picture) return drags.trimming(picture, handle.shares, point);
  if (picture && holds({ ...picture, x: 0, y: 0 }, inOwnFrame(picture, point))) return drags.sliding(picture, point);
  if (handle?.kind === "resize") return { ...drags.resizing(handle.shares, point), click: () => pointAt(point, 1) };
  if (handle) return handle.kind === "end" ? drags.draggingLineEnd(handle.shares) : drags.rotating(point);
  const text = itemOf(state.caret?.id ?? "");
  return text && isOn(text, point) ? placingCaret(point, event) : selecting(point, event);
}

/** The drag has the pointer until its button is lifted. @param {MouseEvent} event @param {drags.Drag | null} drag */
export function hold(event, drag) {
  const { undos } = state;
  pointer.press = drag && { drag, from: onStage(event), button: event.button, undos, moved: false, latest: null };
}

/** @param {MouseEvent} event */
export function press(event) {
  if (event.button < 2) hold(event, dragFrom(onStage(event), event));
}

/** Only the last of many moves is followed, when the screen is next shown. @param {MouseEvent} event */
export function dragTo(event) {
  const held = pointer.press;
  if (!held) return;
  held.moved ||= distance(held.from, onStage(event)) >= DRAG_FROM_PX;
  if (held.moved) held.latest = event;
}

export function catchUp() {
  const held = pointer.press;
  if (!held?.latest) return;
  const event = held.latest;
  held.latest = null;
  held.drag.follow(toPage(onStage(event)), event);
}

/** @param {(held: NonNullable<typeof pointer.press>) => void} conclude */
function endDrag(conclude) {
  const held = pointer.press;
  if (!held) return;
  pointer.press = null;
  conclude(held);
  held.drag.end?.();
  drags.band.rect = null;
  guides.fill(null);
}

/** Ends the drag where it is. */
export function release() {
  catchUp();
  endDrag(({ drag, moved }) => (moved ? drag.drop : drag.click)?.());
}

/** Ends the drag as if it had not been made. */
export const cancelDrag = () => endDrag(({ undos }) => cancelSince(undos));

/** A right click is about what is under it, unless that is selected already. @param {MouseEvent} event */
export function selectForMenu(event) {
  const point = toPage(onStage(event));
  const item = state.items.findLast((one) => isOn(one, point));
  if (!item || !state.selection.includes(item.id)) select(item ? [item.id] : []);
}

/** @param {Point} at On the stage. @param {Point} by @param {Record<string, boolean>} held */
export function scrollStage(at, [dx, dy], held) {
  if (held.control || held.meta || held.alt) zoomTo(view.zoom * WHEEL_ZOOM ** -Math.sign(dy), at);
  else panTo(view.x - (held.shift ? dy : dx) / 2, view.y - (held.shift ? dx : dy) / 2);
}
