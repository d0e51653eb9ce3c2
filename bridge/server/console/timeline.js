// A recording as a list of moments: its start, each step, and what else a viewer should know of.

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function brief(action) {
  if (typeof action === "string" || !action.action) return asText(action);
  const { action: name, ...fields } = action;
  return [name, ...Object.values(fields).filter((value) => value !== "").map(asText)].join(" ");
}

function wordsAt(replies, stepsBefore) {
  const said = replies.filter((reply) => reply.step === stepsBefore);
  return said.map((reply) => [reply.text, reply.problem && `(${reply.detail ?? reply.problem})`].filter(Boolean).join(" ")).filter(Boolean).join("\n");
}

// Each has a `key` for the address, the `picture` after it and the one `before`, a `summary`, and `details` by name.
export function momentsOf(recording, replies) {
  const moments = [];
  function add(step, picture, summary, more = {}) {
    const last = moments.at(-1);
    const order = last?.step === step ? last.order + 1 : 0;
    const key = order ? `${step}.${order}` : String(step);
    moments.push({ key, step, order, picture, before: last?.picture ?? picture, summary, details: {}, marks: [], ...more });
  }

  function addInterludes(step) {
    for (const { kind, frame } of recording.interludes.filter((one) => one.step === step)) {
      if (kind === "write" && frame) add(step, frame, "The target was written into the app");
      if (kind === "control") add(step, moments.at(-1).picture, "A person took control");
    }
  }

  add(0, "pictures/0", "The first screen");
  addInterludes(0);
  for (const { step, actions, marks, text, person, mistake, took_s: tookS } of recording.steps) {
    const words = wordsAt(replies, step - 1);
    const by = person ? " by a person" : mistake ? ", a deliberate mistake" : "";
    const details = { "The model said": words, [`Sent${by}`]: actions.map(asText).join("\n") || "No input", Reply: text, Took: `${tookS.toFixed(2)} s` };
    add(step, `pictures/${step}`, actions.map(brief).join("; ") || "No input", { words, details, marks });
    addInterludes(step);
  }
  const count = recording.steps.length;
  if (recording.result && recording.episode.target_written && !recording.interludes.some((one) => one.frame)) {
    add(count, "pictures/result", "The result, with the target written into the app");
  }
  const last = wordsAt(replies, count);
  if (last) add(count, moments.at(-1).picture, "The model's last words", { words: last, details: { "The model said": last } });
  return moments;
}
