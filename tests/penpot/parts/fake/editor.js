// A small stand-in for Penpot's workspace and its export page: the same addresses, marks and keys, and few tools.
import { OpenFile, rpc, textContent } from "./document.js";
import { draw, fontFaces, html, svg } from "./draw.js";
import { ROOT } from "./shapes.js";

globalThis.penpotVersion = "0.0.0-fake";
const exporting = location.pathname === "/render.html";
const query = new URLSearchParams(exporting ? location.search : location.hash.split("?")[1]);
const profile = await rpc("get-profile", {});

if (profile.id === ROOT) {
  location.hash = "#/auth/login";
} else {
  try {
    const open = new OpenFile(await rpc("get-file", { id: query.get("file-id") }), query.get("page-id"));
    const fonts = await rpc("get-font-variants", { teamId: query.get("team-id") ?? profile.defaultTeamId });
    document.head.append(fontFaces(fonts));
    if (exporting) {
      const id = query.get("object-id");
      document.body.append(svg("svg", { id: `screenshot-${id}` }, draw(open.objects[id], open.objects, fonts)));
    } else {
      edit(open, fonts);
      const token = profile.props.mcpEnabled && (await rpc("get-access-tokens", {})).find(({ type }) => type === "mcp");
      if (token) (await import("./plugin-host.js")).startPlugin(open, token.token);
    }
  } catch (error) {
    document.body.append(html("div", { class: "main_ui_static__exception-layout" }, String(error)));
  }
}

function edit(open, fonts) {
  const { objects } = open;
  const drawing = svg("svg", { width: "100%", height: "100%" });
  const viewport = html("div", { "data-testid": "viewport" }, drawing);
  const status = html("div", { id: "status" });
  const chooser = html("input", { id: "image-upload", type: "file", style: { display: "none" } });
  document.body.append(viewport, status, chooser);

  const focus = objects[query.get("board-id")]?.selrect ?? { x: 0, y: 0, width: 1000, height: 600 };
  const zoom = 0.8 * Math.min(innerWidth / focus.width, innerHeight / focus.height);
  const centre = [focus.x + focus.width / 2, focus.y + focus.height / 2];
  const corner = [centre[0] - innerWidth / zoom / 2, centre[1] - innerHeight / zoom / 2];
  drawing.setAttribute("viewBox", `${corner} ${innerWidth / zoom} ${innerHeight / zoom}`);
  const pointOf = (event) => [corner[0] + event.clientX / zoom, corner[1] + event.clientY / zoom];
  const holds = ({ selrect: box }, [x, y]) => box.x1 <= x && x <= box.x2 && box.y1 <= y && y <= box.y2;
  const boardAt = (point) =>
    objects[ROOT].shapes.findLast((id) => objects[id].type === "frame" && holds(objects[id], point)) ?? ROOT;

  open.onChange = () => drawing.replaceChildren(draw(objects[ROOT], objects, fonts));
  open.onStatus = (name) => {
    status.className = `main_ui_workspace_left_header__status-notification main_ui_workspace_left_header__${name}-status`;
  };
  open.onChange();
  addEventListener("hashchange", () => {
    if (location.hash.startsWith("#/workspace")) return;
    open.flush();
    viewport.remove();
  });

  // Typed text enters the document only when its editor loses focus or closes.
  let editor, tool, start, selected;
  function write(event) {
    const [point, id] = [pointOf(event), crypto.randomUUID()];
    const style = { left: `${event.clientX}px`, top: `${event.clientY}px`, fontSize: `${14 * zoom}px` };
    const field = html("div", { class: "public-DraftEditor-content", contenteditable: "plaintext-only", style });
    field.addEventListener("blur", () => {
      const fields = { content: textContent(field.textContent), growType: "auto-width" };
      if (field.textContent) open.add("text", [...point, field.offsetWidth / zoom, 17], fields, boardAt(point), id);
      field.textContent = field.textContent; // Penpot rebuilds its editor here, which loses the caret
    });
    document.body.append((editor = field));
    field.focus();
  }
  function closeEditor() {
    editor?.blur();
    editor?.remove();
    editor = null;
  }

  addEventListener("keyup", (event) => event.key === "Escape" && closeEditor());
  addEventListener("keydown", (event) => {
    if (editor || event.ctrlKey) return;
    if (event.key === "K") chooser.click();
    if (event.key === "Delete" && selected) open.change({ type: "del-obj", id: selected });
    tool = { r: "rect", e: "circle", b: "frame", t: "text" }[event.key];
  });
  viewport.addEventListener("pointerdown", (event) => {
    closeEditor();
    start = pointOf(event);
  });
  viewport.addEventListener("pointerup", (event) => {
    const end = pointOf(event);
    const box = [0, 1].map((axis) => Math.min(start[axis], end[axis]));
    box.push(...[0, 1].map((axis) => Math.abs(end[axis] - start[axis]) || 100));
    if (tool === "text") write(event);
    else if (tool) selected = open.add(tool, box, {}, boardAt(start));
    else selected = event.target.closest("[id^=shape-]")?.id.slice("shape-".length);
    tool = null;
  });
  chooser.addEventListener("change", async () => {
    const form = new FormData();
    const [content] = chooser.files;
    for (const field of Object.entries({ "file-id": open.file.id, "is-local": "true", name: content.name, content })) {
      form.append(...field);
    }
    chooser.value = "";
    const { id, width, height, mtype } = await rpc("upload-file-media-object", form);
    const fills = [{ fillOpacity: 1, fillImage: { id, width, height, mtype, keepAspectRatio: true } }];
    open.add("rect", [centre[0] - width / 2, centre[1] - height / 2, width, height], { fills }, boardAt(centre));
  });
}
