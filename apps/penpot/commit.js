// Penpot takes typed text into the document when its field loses focus. This takes the focus away and gives it back
// with the caret where it was. Resolves to whether anything was being typed.
async () => {
  const field = document.activeElement;
  if (!field?.isContentEditable && !field?.matches("input, textarea")) return false;
  const frames = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

  if (!field.isContentEditable) {
    const { selectionStart, selectionEnd } = field;
    field.blur();
    await frames();
    field.focus();
    if (selectionStart !== null) field.setSelectionRange(selectionStart, selectionEnd);
    return true;
  }

  // The editor rebuilds its nodes, so a place is kept as a paragraph and an offset in it.
  const paragraphs = () => {
    const blocks = [...field.querySelectorAll("[data-block]")];
    return blocks.length ? blocks : [field];
  };
  const placeOf = (node, offset) => {
    const index = paragraphs().findIndex((paragraph) => paragraph.contains(node));
    if (index < 0) return null;
    const before = new Range();
    before.setStart(paragraphs()[index], 0);
    before.setEnd(node, offset);
    return [index, before.toString().length];
  };
  const nodeAt = ([index, offset]) => {
    const paragraph = paragraphs()[index] ?? field;
    const texts = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
    for (let node = texts.nextNode(); node; node = texts.nextNode()) {
      if (offset <= node.length) return [node, offset];
      offset -= node.length;
    }
    return [paragraph, 0];
  };

  const selection = getSelection();
  const anchor = placeOf(selection.anchorNode, selection.anchorOffset);
  const focus = placeOf(selection.focusNode, selection.focusOffset);
  field.blur();
  await frames();
  field.focus();
  await frames();
  if (anchor && focus) selection.setBaseAndExtent(...nodeAt(anchor), ...nodeAt(focus));
  return true;
};
