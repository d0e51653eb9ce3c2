// Sections of fields, in the docks and dialogs where the layout puts them.

import { swatches } from "./color_picker.js";
import { addSampleText, isEnabled } from "./commands.js";
import { button, field, focus, refreshControls } from "./controls.js";
import { closeDialog, dialogButton, openDialog } from "./dialog.js";
import { all, around, html, set, setText, svg, thumbnail } from "./dom.js";
import { shownValue } from "./fields.js";
import { icon } from "./icons.js";
import { layerList, refreshLayers } from "./layers.js";
import { addPicture, centreOn, SHAPES, select } from "./operations.js";
import { finishPath } from "./pen.js";
import { hold, pointer } from "./pointer.js";
import { cancelSince, editable, inStep, label, newStep, state } from "./state.js";
import { toPage } from "./view.js";

/** @import {Dock, Tab} from "./types.js" */

/** @type {[string, number, number][]} */
const TEXT_STYLES = [
  ["Add a heading", 2, 700],
  ["Add a subheading", 1.2, 700],
  ["Add a little body text", 0.7, 400],
];

const gallery = html("div", { class: "gallery" });
const slide = svg("svg", {}, svg("use", { href: "#design" }));
/** @type {string[]} */
let filesInGallery = [];

/** For each section that lies in a dock, what brings it into view. @type {Map<string, () => HTMLElement>} */
const revealers = new Map();

/** @param {() => void} add @param {Node | string} content @param {string} kind */
const adder = (add, content, kind) =>
  dialogButton(
    content,
    () => {
      finishPath();
      select([]);
      state.tool = "select";
      add();
    },
    kind,
  );

/** What a click on a tile adds, a drag from it adds where it ends. @param {MouseEvent} event */
function pressTile(event) {
  const tile = around(event, ".gallery button, .tiles button, .sample");
  if (!tile || event.button) return;
  const drop = () => {
    const at = pointer.at;
    if (!at) return;
    inStep(newStep(), () => {
      tile.click();
      centreOn(toPage(at));
    });
  };
  hold(event, { follow() {}, drop });
}

/** @type {Record<string, () => Node[]>} */
const OTHER_SECTIONS = {
  layers: () => [layerList],
  swatches: () => [swatches()],
  slides: () => [html("div", { class: "slide" }, "1", slide)],
  pictures: () => [button("picture", "labelled"), gallery],
  shapes: () => [
    html("div", { class: "tiles" }, ...[...Object.keys(SHAPES), "pen"].map((kind) => button(`tool-${kind}`))),
  ],
  texts: () => [
    button("tool-text", "labelled"),
    ...TEXT_STYLES.map(([words, scale, weight], rank) =>
      adder(() => addSampleText(words, scale, weight), words, `sample rank-${rank}`),
    ),
  ],
};

/** @param {string} name */
function section(name) {
  const { fields = [], buttons = [] } = state.layout.sections[name] ?? {};
  const heading = label(`section-${name}`);
  return html(
    "section",
    { "data-section": name },
    ...(heading ? [html("h2", {}, heading)] : []),
    ...(OTHER_SECTIONS[name]?.() ?? []),
    ...(fields.length
      ? [html("div", { class: "fields" }, ...fields.map((one) => set(field(one), { "data-optional": true })))]
      : []),
    ...(buttons.length ? [html("div", { class: "buttons" }, ...buttons.map((one) => button(one)))] : []),
  );
}

/** Whether the section has anything to offer for the selection. @param {string} name */
export function canShow(name) {
  const known = state.layout.sections[name];
  if (!known) return true;
  return known.fields.length ? known.fields.some((one) => shownValue(one) !== null) : isEnabled(known.buttons[0]);
}

/** @param {Dock} dock */
export function buildDock(dock) {
  const pages = dock.tabs.map((tab) =>
    html("div", { class: "tab-page scrolls" }, ...tab.sections.map(section), html("p", { class: "note" })),
  );
  /** @param {number} chosen */
  const open = (chosen) => {
    set(node, { hidden: false });
    for (const [at, page] of pages.entries()) {
      set(page, { hidden: at !== chosen });
      set(tabs[at], { "aria-selected": at === chosen && "true" });
    }
  };
  const tabs = dock.tabs.map((tab, at) => {
    const content = html("span", {}, ...(tab.icon ? [icon(tab.icon)] : []), tab.name);
    for (const name of tab.sections) {
      revealers.set(name, () => {
        open(at);
        return pages[at];
      });
    }
    return set(
      dialogButton(content, () => open(at), "tab"),
      { role: "tab" },
    );
  });
  const close = set(
    dialogButton(icon("close"), () => set(node, { hidden: true }), "close"),
    { "aria-label": "Close" },
  );
  const head = html(
    "div",
    { class: "tabs", role: "tablist", hidden: !dock.tabs[0].name },
    ...tabs,
    ...(dock.closable ? [close] : []),
  );
  const node = html("div", { class: `dock${dock.rail ? " rail" : ""}${dock.narrow ? " narrow" : ""}` }, head, ...pages);
  node.onmousedown = pressTile;
  open(0);
  return set(node, { hidden: dock.closable });
}

/** Its changes show at once, and Cancel takes them back. @param {Tab} tab */
function openSectionDialog(tab) {
  const undos = state.undos;
  const accept = () => {
    state.sharedStep = "";
    closeDialog();
  };
  const cancel = () => {
    cancelSince(undos);
    accept();
  };
  const node = html(
    "div",
    { class: "options", "aria-label": tab.name },
    html("header", {}, tab.name, dialogButton(icon("close"), cancel, "close")),
    html("div", { class: "scrolls" }, ...tab.sections.map(section)),
    html("footer", {}, dialogButton("Cancel", cancel), dialogButton("OK", accept, "primary")),
  );
  openDialog({ node, accept, cancel });
  state.sharedStep = newStep();
  return node;
}

/** Brings a section into view, with the focus in its first field. @param {string} name */
export function show(name) {
  const dialog = state.layout.dialogs.find((one) => one.sections.includes(name));
  const holder = dialog ? openSectionDialog(dialog) : revealers.get(name)?.();
  refreshControls();
  refreshPanels();
  const [shown] = all(`[data-section="${name}"]`, holder);
  shown.scrollIntoView({ block: "nearest" });
  focus(all("input", shown).find((input) => input.checkVisibility()));
}

export function refreshPanels() {
  for (const node of all("[data-section]")) set(node, { hidden: !canShow(node.dataset.section ?? "") });
  const absence = editable().length ? "Nothing here applies to the selection." : "Select an object to see its options.";
  for (const note of all(".tab-page > .note")) {
    setText(note, state.selection.length && !editable().length ? "The selection is locked." : absence);
    set(note, { hidden: Boolean(note.parentElement?.querySelector("section:not([hidden])")) });
  }
  set(slide, { viewBox: `0 0 ${state.page.width} ${state.page.height}` });
  if (gallery.checkVisibility() && filesInGallery !== state.files) {
    filesInGallery = state.files;
    const tile = (/** @type {string} */ file) =>
      adder(() => addPicture(file), html("span", {}, thumbnail(file), html("small", {}, file)), "");
    gallery.replaceChildren(...state.files.map(tile));
  }
  refreshLayers();
}
