// A grade: its losses in words, beside the target, the result and their difference.

import { element, handler, render, showPicture, toneOf } from "./page.js";

const OUTLINED = 8; // the largest losses
const [FAINT, PLAIN] = [12, 240]; // differences in a colour's channel

// Rewards before version 4 name elements, and no losses.
function lossesOf(grade) {
  if (grade.version >= 4) return grade.losses ?? [];
  const named = (list, fault) => (list ?? []).map((one) => ({ text: `the ${one.type} “${one.label}” ${fault(one)}` }));
  return [
    ...named(grade.missing, () => "is missing"),
    ...named(grade.extra, () => "is not in the target"),
    ...named(grade.matches?.filter(({ score }) => score < 0.995), ({ score }) => `earns ${score.toFixed(2)}`),
  ];
}

function drawDifference(canvas, target, result) {
  const [width, height] = ([canvas.width, canvas.height] = [target.naturalWidth, target.naturalHeight]);
  const paper = canvas.getContext("2d", { willReadFrequently: true });
  const [wanted, made] = [target, result].map((image) => {
    paper.fillStyle = "#fff";
    paper.fillRect(0, 0, width, height);
    paper.drawImage(image, 0, 0, width, (width * image.naturalHeight) / image.naturalWidth);
    return paper.getImageData(0, 0, width, height);
  });
  const [ours, theirs] = [wanted.data, made.data];
  for (let at = 0; at < ours.length; at += 4) {
    const apart = Math.max(Math.abs(ours[at] - theirs[at]), Math.abs(ours[at + 1] - theirs[at + 1]), Math.abs(ours[at + 2] - theirs[at + 2]));
    const wrong = Math.sqrt(Math.min(1, Math.max(0, (apart - FAINT) / (PLAIN - FAINT))));
    const faded = (200 + (ours[at] + ours[at + 1] + ours[at + 2]) / 14) * (1 - wrong);
    [ours[at], ours[at + 1], ours[at + 2]] = [faded + 220 * wrong, faded, faded + 30 * wrong];
  }
  paper.putImageData(wanted, 0, 0);
}

// An outline around the place, with no label that could cover it. Pointing at a loss picks its outline out.
function outline(box, canvas) {
  const made = element("span");
  ["left", "top", "width", "height"].forEach((edge, place) => (made.style[edge] = `${(100 * box[place]) / canvas[place % 2]}%`));
  return made;
}

// `pictures` fetches the `target` and the `result`, and `canvas` is the size that the losses' boxes are measured on.
export async function showReview(holder, { heading, grade, warnings, pictures, canvas, isSecret, scrollsTo }) {
  const parts = render("review", holder);
  const section = holder.firstElementChild;
  parts.heading.textContent = heading;
  parts.reward.textContent = grade.reward.toFixed(3);
  parts.reward.classList.add(toneOf(grade.reward));
  parts.warnings.replaceChildren(...warnings.map((warning) => element("li", {}, warning)));
  parts.losses.replaceChildren(
    ...lossesOf(grade).map(({ text, amount, box }, place) => {
      const item = element("li", {}, element("span", { dir: "auto" }, text), element("b", {}, amount ? `-${amount.toFixed(3)}` : ""));
      if (!box || !canvas) return item;
      const outlines = ["target", "result", "difference"].map((name) => parts[name].firstElementChild.appendChild(outline(box, canvas)));
      outlines[1].className = place < OUTLINED ? "large" : "";
      const pick = (picked) => () => outlines.forEach((one) => one.classList.toggle("picked", picked));
      return Object.assign(item, { tabIndex: 0, onmouseenter: pick(true), onfocus: pick(true), onmouseleave: pick(false), onblur: pick(false) });
    }),
  );
  if (scrollsTo) section.scrollIntoView({ block: "nearest" });
  if (!pictures) return;

  async function load(name) {
    const image = parts[name].querySelector("img");
    try {
      await showPicture(image, await pictures[name]());
    } catch (error) {
      if (!error.code) throw error;
      parts[name].firstElementChild.replaceChildren(element("p", { className: "dim" }, error.message));
    }
    parts[name].hidden = false;
    return image.naturalWidth ? image : null;
  }

  const result = load("result");
  async function reveal() {
    parts.reveal.hidden = true;
    parts.losses.hidden = false;
    section.classList.remove("secret");
    const both = await Promise.all([load("target"), result]);
    if (both.includes(null)) return;
    drawDifference(parts.difference.querySelector("canvas"), ...both);
    parts.difference.hidden = false;
  }
  if (!isSecret) return reveal();
  section.classList.add("secret");
  parts.losses.hidden = true;
  Object.assign(parts.reveal, { hidden: false, onclick: handler(reveal) });
  await result;
}
