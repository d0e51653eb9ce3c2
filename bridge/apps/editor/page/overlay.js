// The stage's picture: the design, and over it the selection, its handles, the caret and the guides.

import { awaited, set, setChildren, svg } from "./dom.js";
import { band } from "./drags.js";
import { design, drawDesign, wholePicture } from "./drawing.js";
import { corners, mapped, placement, pointOf, polygon, upright } from "./geometry.js";
import { frameOf } from "./operations.js";
import { handleOf, pen } from "./pen.js";
import { handles, itemAt } from "./picking.js";
import { pointer } from "./pointer.js";
import { guides } from "./snapping.js";
import { editable, itemOf, onlyPicture, selected, state } from "./state.js";
import { marks } from "./text.js";
import { stage, toPage, toStage, view } from "./view.js";

/** @import {Box, Picture, Point} from "./types.js" */

const HANDLE_PX = 8;

const edge = svg("rect", { class: "page-edge" });
const croppedAway = svg("g", { opacity: 0.35 });
const viewed = svg("g", {}, design, croppedAway);
const overlay = svg("g", { class: "overlay" });
stage.append(svg("svg", { class: "picture" }, edge, viewed, overlay));

/** @type {Picture | undefined} */
let cropped;

/** @param {Point} point */
const onScreen = (point) => mapped(toStage(), point);

/** @param {Box} box @param {string} kind */
const outline = (box, kind) => svg("path", { class: kind, d: polygon(corners(box).map(onScreen)) });

/** @param {Point} a @param {Point} b @param {string} kind */
const line = (a, b, kind) => svg("path", { class: kind, d: `M${a} L${b}` });

/** @param {Point} at @param {string} kind */
const knob = ([x, y], kind) =>
  svg("rect", {
    class: `knob ${kind}`,
    x: x - HANDLE_PX / 2,
    y: y - HANDLE_PX / 2,
    width: HANDLE_PX,
    height: HANDLE_PX,
  });

function selectionMarks() {
  const items = editable();
  return [
    ...selected().map((item) => outline(item, state.locked.has(item.id) ? "locked" : "selected")),
    ...(items.length > 1 ? [outline(frameOf(items), "selected")] : []),
    ...handles().flatMap(({ kind, shares, at }) => [
      ...(kind === "rotate" ? [line(onScreen(pointOf(frameOf(items), shares)), at, "selected")] : []),
      knob(at, state.cropping ? "crop" : kind),
    ]),
  ];
}

function caretMarks() {
  const text = itemOf(state.caret?.id ?? "");
  if (!text) return [];
  const frame = toStage().multiply(placement(text));
  const rects = marks();
  const shapes = rects.map(({ x, y, width, height }) =>
    polygon(corners(upright({ x, y, width, height })).map((point) => mapped(frame, point))),
  );
  const kinds = state.caret?.anchor === state.caret?.focus ? ["caret-halo", "caret"] : ["range"];
  return kinds.map((kind) => svg("path", { class: kind, d: shapes.join(" ") }));
}

function penMarks() {
  const last = pen.anchors.at(-1);
  if (!last) return [];
  return [
    line(onScreen(handleOf(last, -1)), onScreen(handleOf(last, 1)), "selected"),
    ...(pointer.at && !pointer.press ? [line(onScreen(last.at), pointer.at, "selected")] : []),
    ...pen.anchors.map(({ at }) => knob(onScreen(at), "end")),
  ];
}

function dragMarks() {
  const [x, y] = onScreen([guides[0] ?? 0, guides[1] ?? 0]);
  const idle = pointer.at && !pointer.press && state.tool === "select" && !state.cropping;
  const hovered = idle && pointer.at ? itemAt(toPage(pointer.at)) : undefined;
  return [
    ...(hovered && !state.selection.includes(hovered.id) ? [outline(hovered, "hovered")] : []),
    ...(band.rect ? [outline(upright(band.rect), "band")] : []),
    ...(guides[0] === null ? [] : [line([x, 0], [x, stage.clientHeight], "guide")]),
    ...(guides[1] === null ? [] : [line([0, y], [stage.clientWidth, y], "guide")]),
  ];
}

export function drawStage() {
  drawDesign();
  set(viewed, { transform: String(toStage()) });
  const { width, height } = state.page;
  set(edge, { x: view.x - 1, y: view.y - 1, width: width * view.zoom + 2, height: height * view.zoom + 2 });
  const picture = state.cropping ? onlyPicture() : undefined;
  if (picture !== cropped) {
    cropped = picture;
    croppedAway.replaceChildren(
      ...(picture ? [set(awaited(wholePicture(picture)), { transform: String(placement(picture)) })] : []),
    );
  }
  setChildren(overlay, [...dragMarks(), ...caretMarks(), ...selectionMarks(), ...penMarks()]);
}
