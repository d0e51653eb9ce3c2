// The dialog that opens a picture, in the manner of one of three systems. Only the assets folder holds files.

import { focus } from "./controls.js";
import { closeDialog, dialogButton, openDialog } from "./dialog.js";
import { all, around, html, set, setText, thumbnail } from "./dom.js";
import { icon } from "./icons.js";
import { state } from "./state.js";

const ASSETS = "assets";
const NAMES_FOLDER = /(^|[/\\])assets[/\\]?$/;
const GRID_COLUMNS = 4;

/** @type {Record<string, {places: string[], path: (place: string) => string, prompt: string}>} */
const SYSTEMS = {
  mac: { places: ["Recents", "Desktop", "Documents", "Downloads", ASSETS], path: (place) => place, prompt: "Search" },
  windows: {
    places: ["Desktop", "Downloads", "Documents", "Pictures", ASSETS],
    path: (place) => `This PC  ›  Local Disk (C:)  ›  ${place}`,
    prompt: "",
  },
  linux: {
    places: ["Recent", "Desktop", "Documents", "Pictures", ASSETS],
    path: (place) => `Home  /  ${place}`,
    prompt: "Type a file name",
  },
};

/** @param {string} name */
function entry(name) {
  const { bytes, width, height } = state.pictures[name];
  const details = [`${(bytes / 1000).toFixed(1)} kB`, `${width} × ${height}`].map((text) => html("small", {}, text));
  return html(
    "div",
    { class: "file", role: "option", "aria-label": name },
    thumbnail(name),
    html("span", {}, name),
    ...details,
  );
}

/** The file that is named, with or without its folder and extension, or the only one that begins so. @param {string} typed @param {string[]} files */
function fileNamed(typed, files) {
  const wanted = (typed.trim().replaceAll('"', "").split(/[/\\]/).at(-1) ?? "").toLowerCase();
  const beginning = files.filter((name) => wanted && name.toLowerCase().startsWith(wanted));
  const whole = beginning.find((name) =>
    [name, name.replace(/\.\w+$/, "")].some((form) => form.toLowerCase() === wanted),
  );
  return files.find((name) => name === typed) ?? whole ?? (beginning.length === 1 ? beginning[0] : undefined);
}

/** @param {(file: string) => void} use */
export function chooseFile(use) {
  const system = state.layout.file_dialog;
  const { places, path, prompt } = SYSTEMS[system];
  const input = html("input", { placeholder: prompt, "aria-label": "File name", spellcheck: "false" });
  const [where, problem] = [html("div", { class: "where" }), html("p", { class: "problem" })];
  const list = html("div", { class: "files", role: "listbox" });
  let files = state.files;

  const mark = () => {
    const chosen = fileNamed(input.value, files);
    for (const node of all(".file", list)) set(node, { "aria-selected": node.ariaLabel === chosen && "true" });
    list.querySelector("[aria-selected]")?.scrollIntoView({ block: "nearest" });
    setText(problem, "");
  };
  /** @param {string} name */
  const pick = (name) => {
    input.value = name;
    focus(input);
    mark();
  };
  /** @param {string} place */
  const go = (place) => {
    files = place === ASSETS ? state.files : [];
    setText(where, path(place));
    list.replaceChildren(...(files.length ? files.map(entry) : [html("p", {}, "This folder is empty.")]));
    for (const button of all("button", sidebar))
      set(button, { "aria-current": button.textContent === place && "true" });
    pick("");
  };
  const accept = () => {
    if (NAMES_FOLDER.test(input.value) && !fileNamed(input.value, files)) return go(ASSETS);
    const file = fileNamed(input.value, /[/\\]/.test(input.value) ? state.files : files);
    if (!file)
      return setText(problem, input.value ? `No one file is called “${input.value.slice(0, 24)}”.` : "Choose a file.");
    closeDialog();
    use(file);
  };
  /** @param {KeyboardEvent} event */
  const key = (event) => {
    const columns = system === "linux" ? 1 : GRID_COLUMNS;
    const picking = !input.value || files.includes(input.value);
    const by = { ArrowDown: columns, ArrowUp: -columns, ...(picking ? { ArrowRight: 1, ArrowLeft: -1 } : {}) }[
      event.key
    ];
    const at = files.indexOf(fileNamed(input.value, files) ?? "");
    if (by && files.length) pick(files[at < 0 ? 0 : at + by] ?? files[at]);
    if (event.ctrlKey && event.key === "l") focus(input);
    return Boolean(by);
  };

  const placeButton = (/** @type {string} */ place) =>
    dialogButton(html("span", {}, icon("folder"), place), () => go(place), "");
  const sidebar = html("nav", {}, ...places.map(placeButton));
  const [cancel, open] = [dialogButton("Cancel", closeDialog), dialogButton("Open", accept, "primary")];
  const columns = html(
    "div",
    { class: "columns" },
    html("span", {}, "Name"),
    html("small", {}, "Size"),
    html("small", {}, "Dimensions"),
  );
  /** @type {Record<string, () => Node[]>} */
  const parts = {
    mac: () => [sidebar, html("header", {}, where, input), list, html("footer", {}, problem, cancel, open)],
    windows: () => [
      html("header", {}, "Open", dialogButton(icon("close"), closeDialog, "close")),
      where,
      sidebar,
      list,
      html(
        "footer",
        {},
        html("span", {}, "File name:"),
        input,
        html("span", { class: "filter" }, "Image files"),
        problem,
        open,
        cancel,
      ),
    ],
    linux: () => [
      html("header", {}, cancel, html("b", {}, "Select an image"), open),
      sidebar,
      html("div", { class: "location" }, where, input),
      columns,
      list,
      problem,
    ],
  };
  input.oninput = mark;
  list.onmousedown = (event) => {
    if (event.target === list && event.offsetX >= list.clientWidth) return; // the scroll bar
    pick(around(event, ".file")?.ariaLabel ?? "");
    if (event.detail === 2 && input.value) accept();
  };
  openDialog({
    node: html("div", { class: `file-dialog ${system}` }, ...parts[system]()),
    accept,
    cancel: closeDialog,
    key,
  });
  go(ASSETS);
}
