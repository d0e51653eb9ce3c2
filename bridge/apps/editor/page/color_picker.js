// Colours to click on: a picker that opens from a field, and swatches in a panel or a bar.

import { field, focus, refreshControls, setField } from "./controls.js";
import { modal } from "./dialog.js";
import { all, html, set } from "./dom.js";
import { shownValue } from "./fields.js";
import { clamped } from "./geometry.js";
import { hold } from "./pointer.js";
import { closePopups, openPopup } from "./popups.js";
import { inStep, isShape, isText, newStep, state } from "./state.js";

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

/** Its hue, saturation and value. @param {string} color */
function mixOf(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16) / 255);
  const value = Math.max(red, green, blue);
  const range = value - Math.min(red, green, blue);
  const [start, rise] = value === red ? [6, green - blue] : value === green ? [2, blue - red] : [4, red - green];
  return { hue: range ? 60 * ((start + rise / range) % 6) : 0, saturation: value && range / value, value };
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
      : state.selection.length && !modal.open
        ? ["fill", "color"]
        : ["background"];
    inStep(newStep(), () => {
      for (const name of names) setField(name === "fill" && shownValue(name) === null ? "stroke" : name, color);
    });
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

/** Brings the open picker's marks up to date. */
export let refreshPicker = () => {};

/** @param {HTMLElement} holder @param {string} name Of the field. */
export function openColorPicker(holder, name) {
  closePopups();
  let mix = { hue: 0, saturation: 1, value: 1 };
  const mixed = () => hex(mix.hue, mix.saturation, mix.value);
  const shownColor = () => /^#\w{6}(\w*)/.exec(shownValue(name)?.toLowerCase() ?? "");
  /** @param {string} kind @param {(across: number, down: number) => Partial<typeof mix>} change */
  const area = (kind, change) => {
    const node = html("div", { class: kind }, html("i"));
    node.onmousedown = (press) => {
      if (press.button) return;
      const step = newStep();
      /** @param {MouseEvent} event */
      const follow = (event) => {
        const [across, down] = shares(node, event);
        Object.assign(mix, change(across, down));
        inStep(step, () => setField(name, mixed() + (shownColor()?.[1] ?? "")));
      };
      hold(press, { follow: (_, event) => follow(event) });
      follow(press);
    };
    return node;
  };
  const shades = area("shades", (across, down) => ({ saturation: across, value: 1 - down }));
  const hues = area("hues", (across) => ({ hue: 360 * across }));
  refreshPicker = () => {
    if (!picker.isConnected) return;
    const color = shownColor()?.[0];
    if (color && !color.startsWith(mixed())) mix = mixOf(color);
    const pure = `--hue: ${hex(mix.hue, 1, 1)}`;
    set(shades, { style: `${pure}; --across: ${mix.saturation}; --down: ${1 - mix.value}` });
    set(hues, { style: `${pure}; --across: ${mix.hue / 360}; --down: 0.5` });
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
  const { left, right, top, bottom } = holder.getBoundingClientRect();
  const panel = holder.closest(".scrolls")?.getBoundingClientRect(); // it stays in view, beside the picker
  openPopup(picker, holder, { left: panel?.left ?? left, right: panel?.right ?? right, top, bottom }, Boolean(panel));
  refreshControls();
  refreshPicker();
  focus(all("input", picker)[0]);
}
