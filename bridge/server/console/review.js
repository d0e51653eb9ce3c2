// A grade, with its matches drawn on the read-back and the target.

import { $, element } from "./api.js";

const TERMS = ["structure", "visual", "order", "background"];
const tone = (score) => (score >= 0.95 ? "good" : score > 0 ? "fair" : "bad");

function drawBoxes(holder, side, marks) {
  holder.parentElement.hidden = !side;
  if (!side) return;
  const boxes = marks.map(({ index, number, score }) => {
    const box = element("span", { className: tone(score) });
    box.dataset.number = number;
    ["left", "top", "width", "height"].forEach((edge, place) => {
      box.style[edge] = `${(100 * side.boxes[index][place]) / side.size[place % 2]}%`;
    });
    return box;
  });
  holder.replaceChildren(element("img", { src: `data:image/png;base64,${side.picture}`, alt: "" }), ...boxes);
}

export function showReview(title, { grade, warnings, submitted, target }) {
  const rows = [
    ...(grade.matches ?? []).map((match) => ({ ...match, verdict: match.score.toFixed(3) })),
    ...(grade.missing ?? []).map((one) => ({ ...one, target: one.index, score: 0, verdict: "missing" })),
    ...(grade.extra ?? []).map((one) => ({ ...one, submitted: one.index, score: 0, verdict: "extra" })),
  ].map((row, place) => ({ ...row, number: place + 1 }));
  const marks = (side) => rows.filter((row) => side in row).map((row) => ({ ...row, index: row[side] }));

  $("review-title").textContent = title;
  $("reward").textContent = grade.reward.toFixed(3);
  $("reward").className = tone(grade.reward);
  $("terms").replaceChildren(
    ...TERMS.flatMap((name) => [element("dt", {}, name), element("dd", {}, grade[name].toFixed(3))]),
  );
  $("terms").hidden = grade.version >= 4;
  $("losses").replaceChildren(
    ...(grade.losses ?? []).map(({ text, amount }) =>
      element("li", {}, element("span", {}, text), element("b", {}, `-${amount.toFixed(3)}`)),
    ),
  );
  $("warnings").replaceChildren(...warnings.map((warning) => element("li", {}, warning)));
  drawBoxes($("submitted-boxes"), submitted, marks("submitted"));
  drawBoxes($("target-boxes"), target, marks("target"));
  $("matches").replaceChildren(
    ...rows.map((row) => {
      const title = Object.entries(row.terms ?? {}).map(([name, term]) => `${name} ${term.toFixed(3)}`).join(", ");
      const label = element("span", {}, `${row.number}. ${row.type}: ${row.label}`);
      return element("li", { title }, label, element("b", { className: tone(row.score) }, row.verdict));
    }),
  );
  $("review").hidden = false;
}
