// A split's tasks as thumbnails, a page at a time, since a split may have 100,000 that are made to be listed.

import { call, download, post, query } from "./api.js";
import { markAsOwn } from "./episode.js";
import { drawList, element, handler, render, showPicture, showProblem } from "./page.js";

const PAGE = 18;
const PERSON_STEPS = 10000; // each key that a person presses is a step

export async function showTasks({ holder, parameters, signal, go }) {
  const parts = render("tasks-view", holder);
  const fields = parts.form.elements;
  const { apps } = await call("/api/apps", { signal });
  fields.app.replaceChildren(...apps.map(({ app }) => new Option(app, app)));
  const earlier = []; // where the pages before this one began; with a filter they cannot be worked out
  let listing = new AbortController();
  let listed = null;
  signal.addEventListener("abort", () => listing.abort());

  async function start(task, button) {
    const options = { task: task.id, app: fields.app.value, mode: fields.mode.value || null, max_steps: PERSON_STEPS };
    button.textContent = "Starting…";
    const { id } = await post("/api/episodes", options).finally(() => (button.textContent = "Start"));
    markAsOwn(id);
    if (!signal.aborted) location.hash = `#/episodes/${id}`;
  }

  function card(task) {
    const button = element("button", { ariaLabel: `Start ${task.id}` }, "Start");
    button.onclick = handler(() => start(task, button), button);
    const picture = element("img", { alt: "", hidden: true });
    const isSecret = parameters.mode === "description" && task.kind !== "edit";
    const facts = element("small", { title: task.tags.join(", ") }, `${task.difficulty} ${task.kind}`);
    const made = element("li", { className: "card" },
      element("div", { className: "thumbnail dim" }, isSecret ? "Hidden, as you will get it in words" : picture),
      element("div", {}, element("b", {}, task.id), facts), button);
    return { made, picture: isSecret ? null : picture, task };
  }

  async function list() {
    listing.abort();
    const { signal: own } = (listing = new AbortController());
    const { split, difficulty, start: from } = parameters;
    parts.cards.replaceChildren();
    parts.count.textContent = "Listing…";
    parts.previous.disabled = parts.next.disabled = true;
    const page = await call(`/api/tasks${query({ split, difficulty, start: from, limit: PAGE })}`, { signal: own });
    drawList(fields.split, page.splits, (name) => new Option(name, name));
    fields.split.value = page.split;
    const cards = page.tasks.map(card);
    parts.cards.replaceChildren(...cards.map(({ made }) => made));
    const range = page.tasks.length ? `Indexes ${page.tasks[0].index} to ${page.tasks.at(-1).index}` : "None here";
    parts.count.textContent = `${range}, of ${page.count.toLocaleString()} tasks`;
    const index = Number(from) || 0;
    parts.previous.disabled = !index;
    parts.next.disabled = page.next === null;
    parts.previous.onclick = () => go({ ...parameters, start: earlier.pop() ?? Math.max(0, Math.min(index, page.count) - PAGE) });
    parts.next.onclick = () => (earlier.push(index), go({ ...parameters, start: page.next }));
    drawThumbnails(cards, own).catch(showProblem);
  }

  // One at a time, so that browsing does not hold up the scoring of episodes.
  async function drawThumbnails(cards, own) {
    for (const { picture, task } of cards.filter(({ picture }) => picture)) {
      await showPicture(picture, await download(`/api/tasks/thumbnail.png${query({ task: task.id })}`, { signal: own }));
    }
  }

  async function update(wanted) {
    parameters = wanted;
    for (const name of ["difficulty", "start", "mode"]) fields[name].value = parameters[name] ?? "";
    fields.app.value = parameters.app ?? apps[0].app;
    const asked = query({ ...parameters, app: null });
    if (asked !== listed) await list();
    listed = asked;
  }

  parts.form.onchange = parts.form.onsubmit = (event) => {
    event.preventDefault();
    if (event.target === fields.split) fields.start.value = "";
    if (event.target !== fields.app) earlier.length = 0;
    const given = Object.fromEntries(new FormData(parts.form));
    go({ ...given, split: event.target === fields.split ? given.split : parameters.split });
  };
  await update(parameters);
  return { update, reconnect: () => list().catch(showProblem) };
}
