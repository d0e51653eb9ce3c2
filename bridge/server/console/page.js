// What the views share. Text reaches the page as text nodes only.

import { Unreachable } from "./api.js";

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Fills `holder` from a template, and returns its parts by name. A late reply can then touch only its own view.
export function render(template, holder) {
  holder.replaceChildren($(template).content.cloneNode(true));
  return Object.fromEntries([...holder.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
}

export async function showPicture(image, blob) {
  const address = (image.src = URL.createObjectURL(blob));
  image.hidden = false;
  await image.decode().catch(() => {}); // another picture took its place
  URL.revokeObjectURL(address);
}

let shownProblem = null;
export function showProblem(error) {
  if (error?.name === "AbortError") return;
  shownProblem = error;
  $("problem").firstElementChild.textContent = error?.message ?? "";
  $("problem").hidden = !error;
}

export const forgetOutage = () => shownProblem instanceof Unreachable && showProblem(null);

// An event handler that shows its error, and keeps `button` off while it works.
export const handler = (work, button) => async (event) => {
  event?.preventDefault();
  showProblem(null);
  if (button) button.disabled = true;
  try {
    await work();
  } catch (error) {
    showProblem(error);
  } finally {
    if (button) button.disabled = false;
  }
};

export function ask(question, answer) {
  const dialog = $("question");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector(".primary").textContent = answer;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// Redraws only on a change, so that neither a click nor the focus is lost to it.
export function drawList(holder, items, make) {
  const state = JSON.stringify(items);
  if (holder.drawn !== state) holder.replaceChildren(...items.map(make));
  holder.drawn = state;
}

export const row = (...cells) =>
  element("tr", {}, ...cells.map((cell) => (cell.tagName === "TD" ? cell : element("td", {}, cell))));
export const numberCell = (text, tone = "") => element("td", { className: `number ${tone}` }, text);
export const toneOf = (reward) => (reward >= 0.95 ? "good" : reward >= 0.5 ? "fair" : "bad");
export const timeOf = (info) => new Date(info.started * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

export function describe(parts, info) {
  parts.title.textContent = `${info.task} in ${info.app}`;
  parts.state.textContent = [info.state, info.expert && "expert", info.person_steps && "a person played"].filter(Boolean).join(", ");
  parts.state.className = `badge ${info.state}`;
  parts.error.textContent = info.error ? `It has no reward: ${info.error.message}` : "";
  parts.error.hidden = !info.error;
  drawList(parts.brief, info.instructions.split("\n").filter(Boolean), (line) => element("p", { dir: "auto" }, line));
}
