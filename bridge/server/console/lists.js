// The tables of running episodes and of recordings.

import { call, query } from "./api.js";
import { drawList, element, numberCell, render, row, showProblem, timeOf, toneOf } from "./page.js";

const PAGE = 25;
const FILTERS = ["sort", "task", "app", "kind", "state", "rollout"];

const link = (info, href) => element("a", { href, title: info.id }, info.task);

export async function showRunning({ holder, signal }) {
  const parts = render("episodes-view", holder);
  async function refresh() {
    const { episodes } = await call("/api/episodes", { signal });
    parts.empty.hidden = episodes.length > 0;
    const listed = episodes.map(({ id, task, app, started }) => ({ id, task, app, started }));
    drawList(parts.rows, listed, (info) => row(link(info, `#/episodes/${info.id}`), info.app, timeOf(info), numberCell("")));
    episodes.forEach((info, place) => (parts.rows.children[place].lastChild.textContent = `${info.step} of ${info.max_steps}`));
  }
  await refresh();
  return { refresh };
}

function recordingRow(info, rollout) {
  const notes = [info.ended_by ?? info.state, info.expert && "expert", info.trusted === false && "untrusted"];
  return row(
    link(info, `#/recordings/${encodeURIComponent(info.id)}${query({ rollout })}`),
    info.app, info.kind, info.difficulty ?? "", timeOf(info), numberCell(String(info.step)), notes.filter(Boolean).join(", "),
    info.reward === null ? numberCell("none", "dim") : numberCell(info.reward.toFixed(3), toneOf(info.reward)),
  );
}

export async function showRecordings({ holder, parameters, signal, go }) {
  const parts = render("recordings-view", holder);
  const fields = parts.form.elements;
  const start = () => Number(parameters.start) || 0;

  function offerApps(apps) {
    const names = [...new Set(["", ...apps, parameters.app ?? ""])];
    drawList(fields.app, names, (name) => new Option(name || "any", name));
    fields.app.value = parameters.app ?? "";
  }

  async function refresh() {
    const asked = parameters;
    const { recordings, count, apps } = await call(`/api/recordings${query({ ...asked, limit: PAGE })}`, { signal });
    if (asked !== parameters) return;
    offerApps(apps);
    drawList(parts.rows, recordings.map((info) => [info, asked.rollout]), (pair) => recordingRow(...pair));
    const none = FILTERS.some((name) => asked[name]) || count ? "No recording matches." : "Nothing has been recorded yet.";
    parts.count.textContent = recordings.length ? `${start() + 1} to ${start() + recordings.length} of ${count.toLocaleString()}` : none;
    parts.previous.disabled = !start();
    parts.next.disabled = start() + PAGE >= count;
  }

  async function update(wanted) {
    parameters = wanted;
    offerApps([...fields.app.options].map((option) => option.value));
    for (const name of FILTERS) fields[name].value = parameters[name] ?? "";
    drawList(parts.rows, [], row);
    parts.count.textContent = "";
    await refresh();
  }

  parts.form.onchange = parts.form.onsubmit = (event) => {
    event.preventDefault();
    go(Object.fromEntries(new FormData(parts.form)));
  };
  parts.previous.onclick = () => go({ ...parameters, start: Math.max(0, start() - PAGE) });
  parts.next.onclick = () => go({ ...parameters, start: start() + PAGE });
  await update(parameters).catch(showProblem); // the form stays, so that a wrong path can be put right
  return { update, refresh };
}
