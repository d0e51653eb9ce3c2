// Undo and redo, which leave the caret in its text and the pen on its path.

import { select } from "./operations.js";
import { pen, removeAnchor } from "./pen.js";
import { edit, isText, itemOf, state } from "./state.js";
import { beginEditing, followingChange } from "./text.js";

/** It passes over the moments when a text was blank, which nobody could see. @param {"undo" | "redo"} way */
function travel(way) {
  const before = new Set(state.items.map((item) => item.id));
  followingChange(() => {
    do edit([[way, {}]]);
    while (state.vacant.length && (way === "undo" ? state.undos : state.redos));
  });
  const [vacant, back] = [itemOf(state.vacant[0]), state.items.filter((item) => !before.has(item.id))];
  if (vacant && isText(vacant)) beginEditing(vacant);
  else if (back.length) select(back.map((item) => item.id));
}

export const undo = () => (pen.anchors.length ? removeAnchor() : travel("undo"));
export const redo = () => travel("redo");
