// A live episode. It is only watched until a person takes control.

import { Unreachable, call, download, post, role, socket } from "./api.js";
import { forwardInput } from "./input.js";
import { ask, describe, handler, render, showPicture, showProblem } from "./page.js";
import { showReview } from "./review.js";
import { actionSender } from "./sending.js";

const RECONNECT_MS = 1000;
const HINTS = {
  watching: "You are watching. Nothing that you do on the screen reaches the app.",
  playing: "Click the screen, and your mouse and keys go to the app. Shift+Escape gives the keyboard back to this page.",
};

const isOwn = (id) => sessionStorage.getItem(`own ${id}`) !== null;
export const markAsOwn = (id) => sessionStorage.setItem(`own ${id}`, "");

const fromBase64 = (text) => new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], { type: "image/png" });

export async function showEpisode({ holder, id, signal }) {
  const path = `/api/episodes/${id}`;
  let info = await call(path, { signal });
  if (info.state !== "running" && role === "console" && (await isRecorded(id, signal))) return location.replace(`#/recordings/${id}`);
  const parts = render("episode-view", holder);
  const sender = actionSender(path, showProblem);
  let [live, connected, submitting, reviewed, timer] = [null, false, false, false, null];
  const running = () => info.state === "running";
  const playing = () => running() && isOwn(id) && info.surface === "gui";

  function show(reward = null) {
    describe(parts, info);
    parts.steps.textContent = `step ${info.step} of ${info.max_steps}${reward === null ? "" : `, reward ${reward.toFixed(3)}`}`;
    parts.controls.hidden = !running() || role === "watcher";
    parts.control.hidden = info.surface !== "gui";
    parts.control.textContent = isOwn(id) ? "Stop controlling" : "Take control";
    parts.hint.textContent = !running() ? "" : playing() ? HINTS.playing : HINTS.watching;
    parts.screen.classList.toggle("playable", playing());
    if (playing()) parts.screen.tabIndex = 0;
    else parts.screen.removeAttribute("tabindex");
    if (!running() && !reviewed && !submitting) showEnd().catch(showProblem);
  }

  function connect() {
    disconnect();
    live = socket(`${path}/live`);
    live.onmessage = ({ data }) => {
      parts.disconnected.hidden = connected = true;
      if (data instanceof Blob) return showPicture(parts.screen, data);
      const message = JSON.parse(data);
      info = message.episode;
      show(message.reward);
    };
    live.onclose = () => {
      if (!running()) return;
      parts.disconnected.hidden = connected = false;
      timer = setTimeout(connect, RECONNECT_MS);
    };
  }

  function disconnect() {
    clearTimeout(timer);
    if (live) (live.onmessage = live.onclose = null), live.close();
  }

  async function review(heading) {
    const { grade, warnings, submitted, target } = await call(`${path}/review`, { signal });
    const pictures = { result: async () => fromBase64(submitted.picture), target: async () => fromBase64(target.picture) };
    const isSecret = info.mode === "description" || (running() && !info.has_reference);
    await showReview(parts.review, { heading, grade, warnings, pictures, canvas: info.canvas, isSecret, scrollsTo: true });
  }

  async function showEnd(result = null) {
    reviewed = true;
    parts.review.replaceChildren();
    if (role === "console") {
      parts.recording.href = `#/recordings/${id}`;
      parts.recording.hidden = !(await isRecorded(id, signal));
    }
    if (role === "watcher" || !(result || info.state === "submitted")) return;
    const { grade, warnings } = result ?? (await post(`${path}/submit`)); // a repeat only gives the result again
    await showReview(parts.review, { heading: "Reward", grade, warnings, scrollsTo: true });
    if (role === "console") await review("Reward").catch((error) => error.code === "episode_over" || Promise.reject(error));
  }

  const flushInput = forwardInput(parts.screen, signal, {
    isOn: playing,
    leave: () => parts.submit.focus(),
    send(action) {
      if (!connected) showProblem(new Unreachable("That was not sent, as the connection is lost."));
      else if (!submitting) sender.add(action);
    },
  });

  const afterInput = () => (flushInput(), sender.allSent());
  const commands = {
    async control() {
      if (isOwn(id)) return sessionStorage.removeItem(`own ${id}`), show();
      const question = "Your clicks and keys will use this episode's steps, and its agent is not paused. The recording and the result will say that a person played.";
      if (!(await ask(question, "Take control"))) return;
      await post(`${path}/control`);
      markAsOwn(id);
      show();
      parts.screen.focus();
    },
    check: () => afterInput().then(() => review("What Submit would score")),
    async expert() {
      const question = "This replaces all the work in the app with the target, and marks the episode as the expert's.";
      if (await ask(question, "Replace the work")) await afterInput().then(() => post(`${path}/expert`));
    },
    async "give-up"() {
      if (await ask("This ends the episode with no reward.", "End the episode")) await call(path, { method: "DELETE" });
    },
    async submit() {
      if (!isOwn(id) && !(await ask("This ends an episode that you are only watching, and scores it as it stands.", "End and score it"))) return;
      const sent = afterInput();
      submitting = true;
      parts.submit.textContent = "Scoring…";
      try {
        await sent;
        await showEnd(await post(`${path}/submit`));
      } finally {
        submitting = false;
        parts.submit.textContent = "Submit";
      }
    },
  };
  for (const [name, work] of Object.entries(commands)) parts[name].onclick = handler(work, parts[name]);
  parts.check.hidden = parts.expert.hidden = parts["give-up"].hidden = role !== "console";

  signal.addEventListener("abort", disconnect);
  show();
  connect();
  if (info.has_reference && running()) download(`${path}/reference.png`, { signal }).then((png) => showPicture(parts.reference, png), showProblem);
  return { reconnect: () => running() && connect() };
}

async function isRecorded(id, signal) {
  const head = download(`/api/recordings/${id}/episode.json`, { signal });
  return head.then(Boolean, (error) => (error.code === "not_found" ? false : Promise.reject(error)));
}
