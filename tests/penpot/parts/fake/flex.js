// Penpot's flex layout for one line without margins, after common/geom/shapes/flex_layout and common/geom/modifiers.
import { ROOT } from "./shapes.js";

const LEAST = 0.01; // all that a child that fills asks for
const SHARE = { center: 0.5, end: 1 };
export const X = { at: "x", size: "width", sizing: "layoutItemHSizing", gap: "columnGap", sides: ["p4", "p2"] };
export const Y = { at: "y", size: "height", sizing: "layoutItemVSizing", gap: "rowGap", sides: ["p1", "p3"] };

export const axesOf = (board) => (board.layoutFlexDir.startsWith("row") ? [X, Y] : [Y, X]);
const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);

function paddingOf({ layoutPaddingType, layoutPadding: { p1, p2, p3, p4 } }, axis) {
  const padding = layoutPaddingType === "simple" ? { p1, p2, p3: p1, p4: p2 } : { p1, p2, p3, p4 };
  return axis.sides.map((side) => padding[side]);
}

// Each shape's box once every layout on the page has been applied.
export function reflowed(objects) {
  const boxes = Object.fromEntries(Object.values(objects).map(({ id, selrect }) => [id, { ...selrect }]));
  const childrenOf = (shape) => (shape.shapes ?? []).map((id) => objects[id]);
  const least = (child, axis) => (child[axis.sizing] === "fill" ? LEAST : boxes[child.id][axis.size]);

  function move(shape, axis, distance) {
    boxes[shape.id][axis.at] += distance;
    for (const child of childrenOf(shape)) move(child, axis, distance);
  }

  function hug(board) {
    childrenOf(board).forEach(hug);
    if (board.layout !== "flex" || !board.shapes.length) return;
    for (const axis of [X, Y].filter(({ sizing }) => board[sizing] === "auto")) {
      const sizes = childrenOf(board).map((child) => least(child, axis));
      const gaps = board.layoutGap[axis.gap] * (sizes.length - 1);
      const content = axis === axesOf(board)[0] ? sum(sizes) + gaps : Math.max(...sizes);
      boxes[board.id][axis.size] = content + sum(paddingOf(board, axis));
    }
  }

  function arrangeLine(board) {
    const children = board.layoutFlexDir.endsWith("reverse") ? childrenOf(board) : childrenOf(board).reverse();
    const [main, cross] = axesOf(board);
    const start = (axis) => boxes[board.id][axis.at] + paddingOf(board, axis)[0];
    const room = (axis) => boxes[board.id][axis.size] - sum(paddingOf(board, axis));
    const filling = children.filter((child) => child[main.sizing] === "fill");
    let gap = board.layoutGap[main.gap];
    const free = room(main) - gap * (children.length - 1) - sum(children.map((child) => least(child, main)));
    for (const { id } of filling) boxes[id][main.size] = LEAST + Math.max(0, free) / filling.length;
    const left = filling.length ? Math.min(0, free) : free;
    if (board.layoutJustifyContent === "space-between" && children.length > 1) {
      gap += Math.max(0, left) / (children.length - 1);
    }
    let next = start(main) + left * (SHARE[board.layoutJustifyContent] ?? 0);
    for (const child of children) {
      const box = boxes[child.id];
      if (child[cross.sizing] === "fill") box[cross.size] = Math.max(LEAST, room(cross));
      const offset = (room(cross) - box[cross.size]) * (SHARE[board.layoutAlignItems] ?? 0);
      move(child, cross, start(cross) + offset - box[cross.at]);
      move(child, main, next - box[main.at]);
      next += box[main.size] + gap;
    }
  }

  function arrange(shape) {
    if (shape.layout === "flex") arrangeLine(shape);
    childrenOf(shape).forEach(arrange);
  }

  hug(objects[ROOT]);
  arrange(objects[ROOT]);
  return boxes;
}

// Penpot makes a board stop hugging along an axis where its children, by filling, give it no size.
export function lostHugs(board, objects) {
  if (board.layout !== "flex") return {};
  const collapses = (axis) =>
    board.shapes[axis === axesOf(board)[0] ? "some" : "every"]((id) => objects[id][axis.sizing] === "fill");
  const lost = [X, Y].filter((axis) => board[axis.sizing] === "auto" && collapses(axis));
  return Object.fromEntries(lost.map(({ sizing }) => [sizing, "fix"]));
}
