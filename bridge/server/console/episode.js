// The main pane: a live episode, or a recording.

import { $, call, download, handler, role, showPicture, showProblem, socket } from "./api.js";
import { forwardInput } from "./input.js";
import { showReview } from "./review.js";

const REPLAY_STEP_MS = 500;
export let shown = { id: null, leave() {} };

function enter(view) {
  shown.leave();
  shown = view;
  for (const id of ["welcome", "review", "replay", "controls", "hint", "screen", "target"]) $(id).hidden = true;
  $("episode").hidden = false;
}

function describe(info) {
  $("title").textContent = `${info.task} in ${info.app}`;
  $("state").textContent = info.expert ? `${info.state}, expert` : info.state;
  $("state").className = `badge ${info.state}`;
  $("steps").textContent = `step ${info.step} of ${info.max_steps}`;
  $("task-title").textContent = info.kind === "edit" ? "Edit" : "Target";
  $("instructions").textContent = info.instructions;
  if (info.state === "lost") showProblem(info.error.message);
}

export async function watch(id) {
  const path = `/api/episodes/${id}`;
  const info = await call(path);
  const live = socket(`${path}/live`);
  const view = { id, path, queue: [], busy: false, playable: false, live, leave: () => (live.onmessage = null, live.close()) };
  enter(view);
  live.onmessage = ({ data }) => {
    if (data instanceof Blob) return showPicture($("screen"), data);
    const message = JSON.parse(data);
    if (message.episode) {
      describe(message.episode);
      if (message.reward !== null) $("steps").append(`, reward ${message.reward.toFixed(3)}`);
      const running = message.episode.state === "running";
      view.playable = running && role !== "watcher" && info.surface === "gui";
      $("controls").hidden = !running || role === "watcher";
      $("hint").hidden = !view.playable;
      return;
    }
    showProblem(message.error?.message);
    view.busy = false;
    sendQueued(view);
  };
  const reference = info.has_reference ? await download(`${path}/reference.png`).catch(() => null) : null;
  if (shown === view) showPicture($("target"), reference);
}

// One step is under way at a time; keys typed meanwhile go together.
function sendQueued(view) {
  if (view.busy || !view.queue.length) return;
  view.busy = true;
  view.live.send(JSON.stringify({ actions: [view.queue.shift()] }));
}

forwardInput($("screen"), (action) => {
  if (!shown.playable) return;
  const last = shown.queue.at(-1);
  if (action.action === "type" && last?.action === "type") last.text += action.text;
  else shown.queue.push(action);
  sendQueued(shown);
});

const commands = {
  expert: () => call(`${shown.path}/expert`, "POST"),
  read: async () => showReview("What submit would score", await call(`${shown.path}/review`)),
  "give-up": () => call(shown.path, "DELETE"),
  async submit() {
    const { path } = shown;
    const result = await call(`${path}/submit`, "POST");
    showReview("Reward", role === "console" ? await call(`${path}/review`) : result);
  },
};
for (const [id, work] of Object.entries(commands)) {
  $(id).onclick = handler(work, $(id));
  $(id).hidden = $(id).dataset.needs === "operator" && role !== "console";
}

export async function replay(id) {
  const path = `/api/recordings/${id}`;
  const recording = await call(path);
  const position = $("position");
  let player = null;

  function setPlaying(playing) {
    clearInterval(player);
    player = playing ? setInterval(() => go(position.valueAsNumber + 1), REPLAY_STEP_MS) : null;
    $("play").textContent = playing ? "Pause" : "Play";
  }

  async function go(wanted) {
    position.value = wanted;
    const number = position.valueAsNumber;
    if (number === recording.steps.length) setPlaying(false);
    const past = recording.steps.slice(0, number);
    const frame = await download(`${path}/${past.findLast((step) => step.frame)?.frame ?? recording.first_frame}`);
    if (shown !== view || position.valueAsNumber !== number) return;
    showPicture($("screen"), frame);
    $("steps").textContent = `step ${number} of ${recording.steps.length}`;
    const sent = past.at(-1)?.actions.map((one) => JSON.stringify(one)).join("\n");
    $("action").textContent = number ? sent || "No input" : "The first screen";
  }

  const view = { id, leave: () => setPlaying(false) };
  enter(view);
  describe(recording.episode);
  position.max = recording.steps.length;
  position.oninput = handler(() => go(position.valueAsNumber));
  $("back").onclick = handler(() => go(position.valueAsNumber - 1));
  $("forward").onclick = handler(() => go(position.valueAsNumber + 1));
  $("play").onclick = () => setPlaying(!player);
  $("replay").hidden = false;
  if (recording.result) showReview("Reward", recording.result);
  await go(0);
  showPicture($("target"), recording.reference && (await download(`${path}/${recording.reference}`)));
}
