// Penpot's exporter: it draws the stored file, with the fonts that the backend has, whatever the editor holds.
import { rpc } from "./document.js";
import { draw, fontFaces, svg } from "./draw.js";

// An SVG that is shown as an image can load nothing.
async function withAssetsInside(markup) {
  for (const address of new Set(markup.match(/\/assets\/by-[a-z-]+\/[0-9a-f-]{36}/g))) {
    const reader = new FileReader();
    reader.readAsDataURL(await (await fetch(address)).blob());
    await new Promise((done) => (reader.onload = done));
    markup = markup.replaceAll(address, reader.result);
  }
  return markup;
}

// The PNG, in base64.
export async function exportShape(fileId, pageId, id) {
  const { objects } = (await rpc("get-file", { id: fileId })).data.pagesIndex[pageId];
  const fonts = await rpc("get-font-variants", { fileId });
  const { x, y, width, height } = objects[id].selrect;
  const frame = { width, height, viewBox: `${x} ${y} ${width} ${height}` };
  const drawing = svg("svg", frame, fontFaces(fonts), draw(objects[id], objects, fonts));
  const markup = await withAssetsInside(new XMLSerializer().serializeToString(drawing));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: Math.round(width), height: Math.round(height) });
  canvas.getContext("2d").drawImage(image, 0, 0);
  return canvas.toDataURL().split(",")[1];
}
