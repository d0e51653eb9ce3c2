// A shape as plugins see it, after shape.cljs, flex.cljs and text.cljs in frontend/src/app/plugins.
import { exportShape } from "./exporter.js";
import { X, Y, lostHugs } from "./flex.js";
import { pathFields } from "./geometry.js";
import * as values from "./plugin-values.js";
import { ROOT } from "./shapes.js";

const { isDecimal, isFlag, isLength, isNumber, isText, oneOf, withAccessors } = values;
const TYPES = { frame: "board", rect: "rectangle", circle: "ellipse" };
const SPREADS = ["start", "center", "end", "space-between", "space-around", "space-evenly", "stretch"];
const NEW_FLEX = {
  layout: "flex",
  layoutFlexDir: "row",
  layoutGapType: "multiple",
  layoutGap: { rowGap: 0, columnGap: 0 },
  layoutAlignItems: "start",
  layoutJustifyContent: "start",
  layoutAlignContent: "stretch",
  layoutWrapType: "nowrap",
  layoutPaddingType: "simple",
  layoutPadding: { p1: 0, p2: 0, p3: 0, p4: 0 },
};

export function restyle({ open, geometry }, id, style) {
  const content = structuredClone(open.objects[id].content);
  for (const paragraph of content.children[0].children) {
    for (const node of [paragraph, ...paragraph.children]) Object.assign(node, style);
  }
  open.assign(id, { content });
  geometry.changed(id);
}

export function shapeProxy(host, id, page = host.open.page) {
  const { open, geometry, refuse, flags } = host;
  const { objects } = page;
  const shape = () => objects[id];
  const assign = (fields, target = id) => {
    if (page !== open.page) return refuse("page", "Cannot modify a page that is not currently active");
    if (Object.keys(fields).length) open.assign(target, fields);
    geometry.changed(target);
  };
  const field = (name, check) => [() => shape()[name], check, (value) => assign({ [name]: value })];
  const sizings = (check, set = assign) => {
    const sizing = ({ sizing: name }) => [() => shape()[name] ?? "fix", check, (value) => set({ [name]: value })];
    return { horizontalSizing: sizing(X), verticalSizing: sizing(Y) };
  };
  const inLayout = () => id !== ROOT && objects[shape().parentId].layout;

  function resize(width, height) {
    if (![width, height].every((side) => isNumber(side) && side > 0)) return refuse("resize", [width, height]);
    if (inLayout() || shape().layout) assign({ [X.sizing]: "fix", [Y.sizing]: "fix" });
    const { growType, selrect } = shape();
    if (growType && height !== selrect.height) assign({ growType: "fixed" });
    else if (growType === "auto-width" && width !== selrect.width) assign({ growType: "auto-height" });
    geometry.setBox(id, { width, height });
  }

  function appendChild(child) {
    if (!shape().shapes || !objects[child?.id]) return refuse("appendChild", shape().type);
    const index = !flags.naturalChildOrdering || shape().layout ? 0 : shape().shapes.length;
    const obj = { ...objects[child.id], ...(objects[child.id].type === "frame" && { hideInViewer: true }) };
    open.change({ type: "add-obj", id: child.id, parentId: id, frameId: id, index, obj });
    assign(lostHugs(shape(), objects));
  }

  // A link on a board that nothing else leads to or from begins a flow.
  function addInteraction(eventType, action) {
    const destination = action?.destination?.id;
    if (eventType !== "click" || action.type !== "navigate-to") return refuse("addInteraction", eventType);
    const top = (key) => (objects[key].parentId === ROOT ? key : top(objects[key].parentId));
    const isConnected = Object.values(objects).some((other) =>
      other.interactions?.some((link) => [link.destination, top(other.id)].includes(top(id))),
    );
    const link = { eventType, actionType: "navigate", destination, preserveScroll: false };
    assign({ interactions: [...(shape().interactions ?? []), link] });
    const hasFlow = Object.values(page.flows ?? {}).some(({ startingFrame }) => startingFrame === top(id));
    if (!isConnected && !hasFlow) host.addFlow("Flow 1", top(id));
  }

  function flex() {
    const gap = (name) => [
      () => shape().layoutGap[name],
      isNumber,
      (value) => assign({ layoutGap: { ...shape().layoutGap, [name]: value } }),
    ];
    const pad = (...sides) => (value) => {
      const padding = { ...shape().layoutPadding, ...Object.fromEntries(sides.map((side) => [side, value])) };
      const isSimple = padding.p1 === padding.p3 && padding.p2 === padding.p4;
      assign({ layoutPadding: padding, layoutPaddingType: isSimple ? "simple" : "multiple" });
    };
    const padding = (...sides) => [() => shape().layoutPadding[sides[0]], isNumber, pad(...sides)];
    const accessors = {
      dir: field("layoutFlexDir", oneOf("row", "row-reverse", "column", "column-reverse")),
      alignItems: field("layoutAlignItems", oneOf("start", "center", "end", "stretch")),
      justifyContent: field("layoutJustifyContent", oneOf(...SPREADS)),
      rowGap: gap("rowGap"),
      columnGap: gap("columnGap"),
      topPadding: padding("p1"),
      rightPadding: padding("p2"),
      bottomPadding: padding("p3"),
      leftPadding: padding("p4"),
      verticalPadding: padding("p1", "p3"),
      horizontalPadding: padding("p2", "p4"),
      ...sizings(oneOf("fix", "fill", "auto")),
    };
    return Object.freeze(withAccessors({}, refuse, accessors));
  }

  function layoutChild() {
    const set = (fields) => {
      assign(fields);
      assign(lostHugs(objects[shape().parentId], objects), shape().parentId);
    };
    return Object.freeze(withAccessors({}, refuse, sizings(oneOf("fix", "fill", "auto"), set)));
  }

  const run = () => shape().content.children[0].children[0].children[0];
  const style = (name, check, parse = String) => [
    () => structuredClone(run()[name]),
    check,
    (value) => restyle(host, id, { [name]: parse(value) }),
  ];
  const paints = (name, parse) => [() => structuredClone(shape()[name]), parse, (value) => assign({ [name]: parse(value) })];
  const children = () => (flags.naturalChildOrdering && shape().layout ? shape().shapes.toReversed() : shape().shapes);
  const accessors = {
    type: [() => TYPES[shape().type] ?? shape().type],
    name: [() => shape().name, (name) => isText(name) && values.cleanPath(name), (name) => assign({ name: values.cleanPath(name) })],
    x: [() => shape().selrect.x, isNumber, (x) => geometry.move(id, x - shape().selrect.x, 0)],
    y: [() => shape().selrect.y, isNumber, (y) => geometry.move(id, 0, y - shape().selrect.y)],
    width: [() => shape().selrect.width],
    height: [() => shape().selrect.height],
    fills: paints("fills", values.parseFills),
    strokes: paints("strokes", values.parseStrokes),
    borderRadius: [() => shape().r1, isLength, (r) => assign({ r1: r, r2: r, r3: r, r4: r })],
    layoutChild: [() => (inLayout() ? layoutChild() : null)],
    children: [() => children()?.map((child) => shapeProxy(host, child, page))],
    ...{
      frame: {
        clipContent: [() => !shape().showContent, isFlag, (clips) => assign({ showContent: !clips })],
        flex: [() => (shape().layout ? flex() : null)],
        ...sizings(oneOf("fix", "auto")),
      },
      path: { d: [() => shape().content, isText, (content) => assign(pathFields(content))] },
      text: {
        growType: field("growType", oneOf("fixed", "auto-width", "auto-height")),
        fontSize: style("fontSize", isDecimal),
        lineHeight: style("lineHeight", isDecimal),
        align: style("textAlign", oneOf("left", "center", "right", "justify")),
        fills: style("fills", values.parseFills, values.parseFills),
      },
    }[shape().type],
  };
  const methods = {
    resize,
    appendChild,
    addInteraction,
    addFlexLayout: () => (shape().type === "frame" ? (assign(NEW_FLEX), flex()) : refuse("addFlexLayout", shape().type)),
    remove: () => (open.change({ type: "del-obj", id }), geometry.changed(id)),
    async export() {
      await open.flush();
      const exported = await exportShape(open.file.id, page.id, id);
      host.note({ exported });
      return Uint8Array.from(atob(exported), (char) => char.charCodeAt(0));
    },
  };
  return Object.freeze(withAccessors({ id, ...methods }, refuse, accessors));
}
