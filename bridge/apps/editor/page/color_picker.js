// Colours to click on: a picker that opens from a field, and swatches in a panel or a bar.

import { field, focus, refreshControls, setField } from "./controls.js";
import { all, html } from "./dom.js";
import { shownValue } from "./fields.js";
import { clamped } from "./geometry.js";
import { closePopups, openPopup } from "./popups.js";
import { isShape, isText, state } from "./state.js";

const HUES = [0, 24, 48, 100, 160, 190, 215, 260, 290, 330];
const SHADES = [
  [0.2, 1],
  [0.5, 0.97],
  [0.85, 0.92],
  [0.9, 0.65],
  [0.9, 0.38],
];
const MOST_IN_USE = 10;

/** @param {number} hue In degrees. @param {number} saturation @param {number} value */
function hex(hue, saturation, value) {
  const channels = [5, 3, 1].map((turn) => {
    const sector = (turn + hue / 60) % 6;
    return Math.round(255 * value * (1 - saturation * clamped(Math.min(sector, 4 - sector), 0, 1)));
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** @param {string} color */
function hueOf(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16) || 0);
  return (360 + (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI) % 360;
}

const PALETTE = [
  ...HUES.map((_, at) => hex(0, 0, at / (HUES.length - 1))),
  ...SHADES.flatMap(([saturation, value]) => HUES.map((hue) => hex(hue, saturation, value))),
];

/** @param {string[]} colors @param {(color: string, event: MouseEvent) => void} choose */
function grid(colors, choose) {
  const chips = colors.map((color) => {
    const chip = html("button", {
      style: `background: ${color}`,
      "aria-label": color,
      "data-tip": color.toUpperCase(),
      tabindex: -1,
    });
    chip.onclick = (event) => choose(color, event);
    return chip;
  });
  return html("div", { class: "chips" }, ...chips);
}

/** They colour the selected shapes and words, or else the page. With Shift they colour strokes. */
export const swatches = () =>
  grid(PALETTE, (color, event) => {
    const names = event.shiftKey
      ? ["stroke"]
      : state.selection.length && !state.dialogStep
        ? ["fill", "color"]
        : ["background"];
    for (const name of names) setField(name === "fill" && shownValue(name) === null ? "stroke" : name, color);
  });

function colorsInUse() {
  const paints = state.items.flatMap((item) =>
    isText(item) ? item.runs.map((run) => run.color) : isShape(item) ? [item.fill, item.stroke?.color] : [],
  );
  return [...new Set([state.page.background, ...paints.filter((paint) => typeof paint === "string")])].slice(
    0,
    MOST_IN_USE,
  );
}

/** @param {HTMLElement} area @param {MouseEvent} event */
function shares(area, event) {
  const { left, top, width, height } = area.getBoundingClientRect();
  return [clamped((event.clientX - left) / (width - 1), 0, 1), clamped((event.clientY - top) / (height - 1), 0, 1)];
}

/** @param {HTMLElement} holder @param {string} name Of the field. */
export function openColorPicker(holder, name) {
  closePopups();
  let [hue, saturation, value] = [hueOf(shownValue(name) ?? ""), 1, 1];
  const [shades, hues] = [html("div", { class: "shades" }), html("div", { class: "hues" })];
  const mix = () => setField(name, hex(hue, saturation, value));
  const tint = () => shades.style.setProperty("--hue", hex(hue, 1, 1));
  shades.onmouseup = (event) => {
    const [across, down] = shares(shades, event);
    [saturation, value] = [across, 1 - down];
    mix();
  };
  hues.onmouseup = (event) => {
    hue = 360 * shares(hues, event)[0];
    tint();
    mix();
  };
  /** @param {string} color */
  const choose = (color) => {
    closePopups();
    setField(name, color);
  };
  const none = html("button", { class: "plain", tabindex: -1 }, "No color");
  none.onclick = () => choose("None");
  const parts = [
    shades,
    hues,
    field(name),
    grid(PALETTE, choose),
    html("p", {}, "In this design"),
    grid(colorsInUse(), choose),
  ];
  const picker = html("div", { class: "picker" }, ...parts, ...(name === "fill" || name === "stroke" ? [none] : []));
  tint();
  openPopup(picker, holder, holder.getBoundingClientRect());
  refreshControls();
  focus(all("input", picker)[0]);
}
