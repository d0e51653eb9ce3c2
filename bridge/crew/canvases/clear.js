// Empties the crew's own file. A model's code may have left more than the compiled script does.
const [first, ...others] = penpot.currentFile.pages;
if (penpot.currentPage.id !== first.id) {
  penpot.openPage(first);
  while (penpot.currentPage.id !== first.id) await new Promise((done) => setTimeout(done, 50));
}
const { colors, typographies } = penpot.library.local;
for (const part of [...others, ...(first.flows ?? []), ...first.root.children, ...colors, ...typographies]) part.remove();
for (const key of Object.keys(storage)) delete storage[key];
