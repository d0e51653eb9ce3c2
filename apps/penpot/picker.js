// Stands in for the system's file dialog, which a headless browser lacks. Resolves to the chosen name, or to null.
(pictures) =>
  new Promise((resolve) => {
    const make = (tag, style, ...children) => {
      const node = document.createElement(tag);
      node.style.cssText = `all: revert; box-sizing: border-box; font: 14px sans-serif; color: #111; ${style}`;
      node.append(...children);
      return node;
    };
    const choice = (value, style, ...children) => {
      const button = make("button", `cursor: pointer; ${style}`, ...children);
      button.addEventListener("click", () => dialog.close(value));
      return button;
    };
    const tiles = pictures.map(({ name, thumbnail }) => {
      const image = make("img", "display: block; width: 128px; height: 96px; object-fit: contain; margin: 0 auto 6px");
      image.src = thumbnail;
      return choice(name, "width: 152px; padding: 8px; overflow-wrap: anywhere", image, name);
    });
    const dialog = make(
      "dialog",
      "width: 700px; padding: 16px; border: 1px solid #888; border-radius: 8px; background: #fff",
      make("p", "margin: 0 0 12px; font-weight: bold", tiles.length ? "Choose a picture" : "This task has no pictures"),
      make("div", "display: flex; flex-wrap: wrap; gap: 8px; max-height: 60vh; overflow: auto", ...tiles),
      choice("", "margin-top: 12px; padding: 6px 16px", "Cancel"),
    );
    for (const kind of ["keydown", "keyup", "keypress", "wheel", "pointerdown", "pointerup", "click"]) {
      dialog.addEventListener(kind, (event) => event.stopPropagation());
    }
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue || null);
    });
    document.body.append(dialog);
    dialog.showModal();
  });
