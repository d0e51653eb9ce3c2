// Sends a person's actions in their order, one step at a time.

import { Unreachable, post } from "./api.js";

const RETRY_MS = 1000;

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function actionSender(path, onError) {
  let sent = Promise.resolve();
  let lastWaiting = null;

  async function send(action) {
    if (lastWaiting === action) lastWaiting = null;
    const body = { actions: [action], person: true, idempotency_key: newKey() }; // so that a retry clicks only once
    for (;;) {
      try {
        return await post(`${path}/actions`, body);
      } catch (error) {
        if (!(error instanceof Unreachable)) return onError(error);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  return {
    // Keys that are typed while a step is under way go together.
    add(action) {
      if (action.action === "type" && lastWaiting?.action === "type") return void (lastWaiting.text += action.text);
      lastWaiting = action;
      sent = sent.then(() => send(action));
    },
    allSent: () => sent,
  };
}
