// A recording: its grade, and its steps with each action drawn on the screen.

import { call, download, query } from "./api.js";
import { describe, element, render, showPicture, showProblem, timeOf } from "./page.js";
import { showReview } from "./review.js";
import { momentsOf } from "./timeline.js";

const PLAY_STEP_MS = 600;
const MARK_PX = 13;

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function shapesOf({ kind, points }) {
  const [[x, y], [endX, endY]] = [points[0], points.at(-1)];
  if (kind === "zoom") return [shape("rect", { x, y, width: endX - x, height: endY - y })];
  const end = shape("circle", { cx: endX, cy: endY, r: kind === "move" ? MARK_PX / 2 : MARK_PX });
  return points.length > 1 ? [shape("circle", { cx: x, cy: y, r: 3 }), shape("polyline", { points: points.join(" ") }), end] : [end];
}

export async function showRecording({ holder, id, parameters, signal, remember }) {
  const source = query({ rollout: parameters.rollout });
  const file = (name) => download(`/api/recordings/${id}/${name}${source}`, { signal });
  const recording = await call(`/api/recordings/${id}${source}`, { signal });
  const outcome = recording.files.includes("outcome.json") ? JSON.parse(await (await file("outcome.json")).text()) : null;
  const { episode: info, result } = recording;
  const moments = momentsOf(recording, outcome?.replies ?? []);
  const parts = render("recording-view", holder);
  let [place, player] = [0, null];

  describe(parts, info);
  parts.when.textContent = [timeOf(info), result && `ended by ${outcome?.ended_by ?? result.ended_by}`, outcome?.error].filter(Boolean).join(" · ");
  Object.assign(parts.live, { hidden: info.state !== "running", href: `#/episodes/${info.id}` });
  parts.marks.setAttribute("viewBox", `0 0 ${info.screen.width} ${info.screen.height}`);
  parts.position.max = moments.length - 1;
  parts.timeline.replaceChildren(
    ...moments.map(({ step, order, summary, words }, at) => {
      const label = element("span", {}, element("code", {}, summary), words ? element("q", { dir: "auto" }, words) : "");
      return element("li", {}, element("button", { onclick: () => go(at) }, element("small", {}, order ? "" : step), label));
    }),
  );

  function select(moment) {
    parts.position.value = place;
    parts.steps.textContent = `step ${moment.step} of ${recording.steps.length}`;
    const details = Object.entries(moment.details).filter(([, text]) => text);
    parts.details.replaceChildren(
      ...(details.length ? details : [["Here", moment.summary]]).flatMap(([name, text]) => [element("dt", {}, name), element("dd", { dir: "auto" }, text)]),
    );
    parts.timeline.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = parts.timeline.children[place];
    item.ariaCurrent = "step";
    parts.timeline.scrollTop = item.offsetTop - parts.timeline.clientHeight / 2;
  }

  // One picture is fetched at a time, however fast the slider moves.
  let drawing = false;
  async function draw() {
    if (drawing) return;
    drawing = true;
    const [moment, before] = [moments[place], parts.before.checked];
    try {
      await showPicture(parts.screen, await file(before ? moment.before : moment.picture));
      parts.marks.replaceChildren(...moment.marks.filter(({ kind }) => before || kind !== "zoom").flatMap(shapesOf));
    } catch (error) {
      parts.screen.hidden = true;
      showProblem(error);
    }
    parts.screen.dataset.step = moment.key;
    drawing = false;
    if (!signal.aborted && (moment !== moments[place] || before !== parts.before.checked)) await draw();
  }

  function go(wanted) {
    place = Math.max(0, Math.min(wanted, moments.length - 1));
    if (place === moments.length - 1) setPlaying(false);
    if (!signal.aborted) remember({ ...parameters, step: moments[place].key });
    select(moments[place]);
    return draw();
  }

  function setPlaying(playing) {
    clearInterval(player);
    player = playing ? setInterval(() => go(place + 1), PLAY_STEP_MS) : null;
    parts.play.textContent = playing ? "Pause" : "Play";
  }

  signal.addEventListener("abort", () => setPlaying(false));
  parts.position.oninput = () => go(parts.position.valueAsNumber);
  parts.before.onchange = draw;
  parts.previous.onclick = () => go(place - 1);
  parts.next.onclick = () => go(place + 1);
  parts.play.onclick = () => {
    if (!player && place === moments.length - 1) go(0);
    setPlaying(!player);
  };

  const named = moments.findIndex(({ key }) => key === parameters.step);
  go(named < 0 ? moments.length : named);
  if (result) {
    const pictures = { target: () => file("pictures/target"), result: () => file("pictures/result") };
    const { grade, warnings } = result;
    await showReview(parts.review, { heading: "Reward", grade, warnings, pictures, canvas: info.canvas, isSecret: info.mode === "description" });
  }
  return { reconnect: draw };
}
