// Shows the view that the address names, and keeps asking the service how it is.

import { Unreachable, call, ownEpisode, query, role } from "./api.js";
import { showEpisode } from "./episode.js";
import { showRecordings, showRunning } from "./lists.js";
import { $, drawList, element, forgetOutage, showProblem } from "./page.js";
import { showRecording } from "./recording.js";
import { showTasks } from "./tasks.js";

const ASK_EVERY_MS = 1500;
const ANSWER_WITHIN_MS = 10_000;

// Each takes a context, and returns what it can do: `update` to new parameters, `refresh`, and `reconnect`.
const LISTS = { tasks: showTasks, episodes: showRunning, recordings: showRecordings };
const ITEMS = { episodes: showEpisode, recordings: showRecording };
let current = null;

async function route() {
  if (location.hash.startsWith("#ticket=")) return location.reload();
  const [path, search] = (role === "console" ? location.hash.slice(2) : `episodes/${ownEpisode}`).split("?");
  const [named, id] = path.split("/");
  const name = Object.hasOwn(LISTS, named) ? named : "tasks";
  const parameters = Object.fromEntries(new URLSearchParams(search));
  showProblem(null);
  if (current?.path === path && current.view?.update && !id) return current.view.update(parameters).catch(showProblem);

  current?.leaving.abort();
  $("question").close();
  const entered = (current = { path, leaving: new AbortController() });
  const holder = element("div");
  $("view").replaceChildren(holder);
  scrollTo(0, 0);
  for (const link of $("pages").children) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  const context = {
    holder, id, parameters, signal: entered.leaving.signal,
    go: (wanted) => (location.hash = `#/${path}${query(wanted)}`),
    remember: (wanted) => history.replaceState(null, "", `#/${path}${query(wanted)}`),
  };
  try {
    entered.view = await ((id && ITEMS[name]) || LISTS[name])(context);
  } catch (error) {
    entered.failed = true;
    if (current === entered) showProblem(error);
  }
}

function pool(app) {
  const counts = ["ready", "leased", "starting", "waiting"].filter((name) => app[name] || name === "ready");
  const words = `${counts.map((name) => `${app[name]} ${name}`).join(" · ")} · ${app.provider}`;
  return element("span", { className: app.error ? "pool broken" : "pool", title: app.error ?? "" }, element("b", {}, app.app), words);
}

let refused = false;
async function askService() {
  const wasAway = !$("offline").hidden || refused;
  try {
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const status = await call(role === "console" ? "/api/status" : `/api/episodes/${ownEpisode}`, { signal });
    $("offline").hidden = true;
    refused = false;
    if (role === "console") {
      drawList($("pools"), status.apps, pool);
      $("running-count").textContent = status.episodes || "";
    }
    if (wasAway) {
      forgetOutage();
      if (current.failed) route();
      else current.view?.reconnect?.();
    }
    await current.view?.refresh?.().catch(() => {}); // the next try will say what is wrong
  } catch (error) {
    $("offline").hidden = !(error instanceof Unreachable);
    if ($("offline").hidden && !refused) showProblem(error);
    refused = $("offline").hidden;
  }
  setTimeout(askService, ASK_EVERY_MS);
}

$("pages").hidden = role !== "console";
$("problem").lastElementChild.onclick = () => showProblem(null);
addEventListener("hashchange", route);
route();
askService();
