// Penpot measures texts and lays boards out some time after the calls that change them. This waits until nothing has
// moved for a while, and tells what the page holds.
const all = (shape) => [shape, ...(shape.children ?? []).flatMap(all)];
const boxes = () => JSON.stringify(all(penpot.root).map(({ x, y, width, height }) => [x, y, width, height]));
let [last, calm] = [boxes(), 0];
for (const end = Date.now() + 15000; calm < 3 && Date.now() < end; ) {
  await new Promise((done) => setTimeout(done, 200));
  const now = boxes();
  [last, calm] = [now, now === last ? calm + 1 : 0];
}
return { calm: calm === 3, page: penpot.currentPage.id, shapes: all(penpot.root).map(({ id }) => id) };
