// Makes and updates elements. Text is only ever set as text.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * Sets only what differs, since every change costs a repaint. False and null remove an attribute.
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 */
export function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    const wanted = value === false || value == null ? null : value === true ? "" : String(value);
    if (wanted === node.getAttribute(name)) continue;
    if (wanted === null) node.removeAttribute(name);
    else node.setAttribute(name, wanted);
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const node = set(document.createElement(tag), attributes);
  node.append(...children);
  return node;
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {Node[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const node = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  node.append(...children);
  return node;
}

/** @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Element} parent @param {Element[]} children */
export function setChildren(parent, children) {
  const same =
    children.length === parent.children.length && children.every((c, at) => c.isEqualNode(parent.children[at]));
  if (!same) parent.replaceChildren(...children);
}

/** @param {string} selector @param {ParentNode} [within] */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {Event} event @param {string} selector */
export const around = (event, selector) =>
  event.target instanceof Element ? /** @type {HTMLElement | null} */ (event.target.closest(selector)) : null;

/** @type {Promise<unknown>[]} */
const loading = [];

/**
 * A picture that `picturesLoaded` waits for.
 * @template {Element} T
 * @param {T} picture
 */
export function awaited(picture) {
  loading.push(
    new Promise((resolve) => {
      picture.addEventListener("load", resolve);
      picture.addEventListener("error", resolve);
    }),
  );
  return picture;
}

export const picturesLoaded = () => Promise.all(loading.splice(0));

/** @param {string} name */
export const pictureAddress = (name) => `/pictures/${encodeURIComponent(name)}`;

/** @param {string} name */
export const thumbnail = (name) => awaited(html("img", { src: pictureAddress(name), alt: "", draggable: "false" }));
