// The pools, the form that starts an episode, and the lists of episodes and recordings.

import { $, call, element, handler, ownEpisode, role, showProblem } from "./api.js";
import { replay, shown, watch } from "./episode.js";

const REFRESH_MS = 1500;
const TASKS_LISTED = 50;
const PERSON_STEPS = 10000; // each key that a person presses is a step
const form = $("start");
const drawn = new Map();

// Only on a change, so that a click is never lost to a redraw.
function draw(id, items, make) {
  const state = JSON.stringify([items, shown.id]);
  if (drawn.get(id) !== state) $(id).replaceChildren(...items.map(make));
  drawn.set(id, state);
}

function pool(app) {
  const counts = ["ready", "leased", "starting", "waiting"].filter((name) => app[name] || name === "ready");
  const words = `${counts.map((name) => `${app[name]} ${name}`).join(" · ")} · ${app.provider}`;
  return element("span", { className: app.error ? "pool bad" : "pool", title: app.error ?? "" }, element("b", {}, app.app), words);
}

const entry = (open) => ({ id, task, detail }) => {
  const properties = { title: id, onclick: handler(() => open(id).then(refresh)), className: id === shown.id ? "chosen" : "" };
  return element("li", {}, element("button", properties, task, element("small", {}, detail)));
};

async function refresh() {
  const [status, running, recorded] = await Promise.all(["status", "episodes", "recordings?limit=30"].map((name) => call(`/api/${name}`)));
  const listed = (infos, detail) => infos.map((info) => ({ id: info.id, task: info.task, detail: `${info.app} · ${detail(info)}` }));
  const ended = recorded.recordings.filter(({ id }) => !running.episodes.some((info) => info.id === id));
  draw("pools", status.apps, pool);
  draw("running", listed(running.episodes, (info) => new Date(info.started * 1000).toLocaleTimeString()), entry(watch));
  draw("recordings", listed(ended, (info) => `${info.step} ${info.step === 1 ? "step" : "steps"} · ${info.reward?.toFixed(3) ?? info.state}`), entry(replay));
}

async function keepRefreshing() {
  await refresh().catch((error) => showProblem(error instanceof TypeError ? "The service does not answer." : error.message));
  setTimeout(keepRefreshing, REFRESH_MS);
}

const offer = (select, names) => select.replaceChildren(...names.map((name) => new Option(name, name)));

// A page at a time, as a split may have 100,000 tasks that are made to be listed.
let latestListing = 0;
async function listTasks() {
  const asked = ++latestListing;
  const query = new URLSearchParams({ split: form.split.value || "samples", start: form.from.value || 0, limit: TASKS_LISTED });
  if (form.difficulty.value) query.set("difficulty", form.difficulty.value);
  offer(form.task, []);
  const listing = await call(`/api/tasks?${query}`);
  if (asked !== latestListing) return;
  offer(form.split, listing.splits);
  form.split.value = listing.split;
  form.from.max = listing.count - 1;
  offer(form.task, listing.tasks.map((task) => task.id));
}

async function start() {
  const options = { app: form.app.value, task: form.task.value, mode: form.mode.value, max_steps: PERSON_STEPS };
  await watch((await call("/api/episodes", "POST", options)).id);
  await refresh();
}

async function begin() {
  if (role !== "console") return watch(ownEpisode);
  offer(form.app, (await call("/api/apps")).apps.map((app) => app.app));
  form.split.onchange = handler(() => ((form.from.value = 0), listTasks()));
  form.from.onchange = form.difficulty.onchange = handler(listTasks);
  form.onsubmit = handler(start, form.querySelector("button"));
  $("sidebar").hidden = false;
  keepRefreshing();
  await listTasks();
}

handler(begin)();
