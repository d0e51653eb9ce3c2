// What the fake backend and the fake editor both know of shapes.
import { camel } from "./transit.js";

export const ROOT = "00000000-0000-0000-0000-000000000000";

export function atLeast(version, minor) {
  const parts = version.split(".").map(Number);
  return parts[0] > 2 || parts[1] >= minor;
}

export function boxFields(x, y, width, height) {
  const [x2, y2] = [x + width, y + height];
  const identity = { a: 1, b: 0, c: 0, d: 1, e: 0, f: 0 };
  return {
    x, y, width, height,
    selrect: { x, y, width, height, x1: x, y1: y, x2, y2 },
    points: [{ x, y }, { x: x2, y }, { x: x2, y: y2 }, { x, y: y2 }],
    transform: identity,
    transformInverse: identity,
  };
}

// Any change to a file. A wrong page is no error in Penpot.
export function changeFile(data, change) {
  const page = data.pagesIndex[change.pageId];
  if (["add-color", "mod-color"].includes(change.type)) (data.colors ??= {})[change.color.id] = { ...change.color };
  else if (change.type === "del-color") delete data.colors?.[change.id];
  else if (!page) return;
  else if (change.type !== "set-flow") applyChange(page.objects, change);
  else if (change.params) (page.flows ??= {})[change.id] = { ...change.params };
  else delete page.flows?.[change.id];
}

// As in Penpot, an unknown id does nothing and an unknown parent means the root.
function applyChange(objects, { type, id, obj, parentId, frameId, index, operations }) {
  const unlink = (shape) => {
    const parent = objects[shape.parentId];
    if (parent) parent.shapes = parent.shapes.filter((key) => key !== shape.id);
  };
  const remove = (key) => {
    objects[key].shapes?.forEach(remove);
    delete objects[key];
  };
  if (type === "add-obj") {
    if (objects[id]) unlink(objects[id]);
    const parent = objects[parentId] ?? objects[ROOT];
    objects[id] = { ...structuredClone(obj), id, parentId: parent.id, frameId: objects[frameId] ? frameId : ROOT };
    parent.shapes.splice(index ?? parent.shapes.length, 0, id);
  } else if (type === "mod-obj") {
    for (const { value, attr, val } of objects[id] ? operations : []) {
      Object.assign(objects[id], value ?? { [camel(attr)]: val });
    }
  } else if (type !== "del-obj") {
    throw new Error(`the fake knows no change ${type}`);
  } else if (objects[id]) {
    unlink(objects[id]);
    remove(id);
  }
}
