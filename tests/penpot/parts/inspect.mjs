// Reads a list of shapes on standard input. For each, prints what Penpot's schema refuses in it, and the box and
// corners that Penpot's library works out from its size and matrix.
import { readFileSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { checkShape, createBuildContext, exportAsBytes } from "./build/library.mjs";

const shapes = JSON.parse(readFileSync(0, "utf8"));
const context = createBuildContext();
context.addFile({ name: "geometry" });
context.addPage({ name: "geometry" });

const results = shapes.map((shape) => {
  try {
    checkShape(shape);
  } catch (error) {
    return { refused: String(error.explain ?? error) };
  }
  const { x, y, width, height } = shape.selrect;
  const { transform, transformInverse, content } = shape;
  const id =
    shape.type === "path"
      ? context.addPath({ name: "path", content })
      : context.addRect({ name: "box", x, y, width, height, transform, transformInverse });
  return { refused: null, id };
});

const members = new Map(
  Object.entries(unzipSync(await exportAsBytes(context))).map(([name, data]) => [name.split("/").at(-1), data]),
);
for (const result of results.filter(({ id }) => id)) {
  const { selrect, points } = JSON.parse(strFromU8(members.get(`${result.id}.json`)));
  Object.assign(result, { selrect, points });
}
console.log(JSON.stringify(results));
