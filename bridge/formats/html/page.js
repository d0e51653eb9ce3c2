// What bridge asks of a page that runs no script of its own. Each element gets a number, by which rules reach it.
({
  /** The node as the DOM defines it. Named elements shadow the document's properties, and a form's fields the form's. */
  plain(node) {
    const defined = Object.getPrototypeOf(node);
    return new Proxy(defined, {
      get(_, name) {
        const value = Reflect.get(defined, name, node);
        return typeof value === "function" ? value.bind(node) : value;
      },
      set: (_, name, value) => Reflect.set(defined, name, value, node),
    });
  },

  /** Stills the page. Returns its depth, its number of elements and its lists of fonts. */
  prepare() {
    const page = this.plain(document);
    const removeFonts = (holder) => {
      for (let index = holder.cssRules.length - 1; index >= 0; index--) {
        const rule = holder.cssRules[index];
        if (rule instanceof CSSFontFaceRule) holder.deleteRule(index);
        else if (rule.cssRules && !(rule instanceof CSSKeyframesRule)) removeFonts(rule);
      }
    };
    for (const sheet of page.styleSheets) {
      try {
        removeFonts(sheet);
      } catch {} // a sheet that was not loaded
    }
    const [depths, families] = [new Map([[document, 0]]), new Map()];
    const all = [...page.querySelectorAll("*")];
    all.forEach((element, number) => {
      depths.set(element, depths.get(this.plain(element).parentNode) + 1);
      this.plain(element).setAttribute("data-bridge", number);
      for (const pseudo of ["", "::before", "::after"]) {
        const style = getComputedStyle(element, pseudo);
        if (pseudo && style.content === "none") continue;
        if (!families.has(style.fontFamily)) families.set(style.fontFamily, []);
        families.get(style.fontFamily).push(`[data-bridge="${number}"]${pseudo}`);
      }
      if (element instanceof SVGSVGElement) element.pauseAnimations(), element.setCurrentTime(0);
    });
    for (const animation of page.getAnimations()) {
      animation.effect.getComputedTiming().endTime === Infinity ? animation.cancel() : animation.finish();
    }
    return { depth: Math.max(...depths.values()), count: all.length, families: [...families] };
  },

  /** Replaces one of bridge's own style sheets. An important rule in a layer outranks the page's. */
  restyle([slot, rules]) {
    const page = this.plain(document);
    const sheets = [0, 1].map((index) => page.adoptedStyleSheets[index] ?? new CSSStyleSheet());
    sheets[slot].replaceSync(`@layer bridge { ${rules} }`);
    page.adoptedStyleSheets = sheets;
  },

  /** The boxes that may be the canvas, and how far the page reaches down. */
  frames() {
    const page = this.plain(document);
    const shown = [...page.body.children].filter((one) => getComputedStyle(one).display !== "none");
    const candidates = [page.getElementById("canvas"), page.body, shown.length === 1 ? shown[0] : null];
    const boxes = candidates.map((one) => {
      const box = one && this.plain(one).getBoundingClientRect();
      return box?.width && box.height ? [box.x + scrollX, box.y + scrollY, box.width, box.height] : null;
    });
    return { boxes, height: page.documentElement.scrollHeight };
  },

  /** The zoom of each element that has one, by its number. A snapshot gives no style for one that has no box. */
  zooms() {
    const all = [...this.plain(document).querySelectorAll("[data-bridge]")];
    const found = all.map((one) => [this.plain(one).getAttribute("data-bridge"), Number(getComputedStyle(one).zoom)]);
    return Object.fromEntries(found.filter(([, zoom]) => zoom && zoom !== 1));
  },

  /** Each outermost SVG as a file of its own, by its number: the page's styles are written into it. */
  drawings() {
    const inherited = `color fill fill-opacity fill-rule clip-rule stroke stroke-width stroke-opacity stroke-linecap
      stroke-linejoin stroke-miterlimit stroke-dasharray stroke-dashoffset paint-order font-family font-size font-weight
      font-style letter-spacing text-anchor dominant-baseline visibility marker-start marker-mid marker-end`.split(/\s+/);
    const own = { opacity: "1", display: "inline", "stop-color": "rgb(0, 0, 0)", "stop-opacity": "1" };
    const copyOf = (source, outer) => {
      const [copy, style] = [source.cloneNode(false), getComputedStyle(source)];
      const differing = inherited.filter((name) => style.getPropertyValue(name) !== outer?.getPropertyValue(name));
      const set = outer ? Object.keys(own).filter((name) => style.getPropertyValue(name) !== own[name]) : [];
      if (!outer) copy.removeAttribute("style");
      for (const name of [...differing, ...set]) copy.style?.setProperty(name, style.getPropertyValue(name));
      for (const child of source.childNodes) {
        if (child.nodeType === Node.TEXT_NODE) copy.append(child.data);
        else if (child instanceof SVGElement && child.localName !== "style") copy.append(copyOf(child, style));
      }
      return copy;
    };
    const [page, found] = [this.plain(document), {}];
    for (const svg of page.querySelectorAll("svg:not(svg svg)")) {
      const [copy, borrowed] = [copyOf(svg, null), page.createElementNS(svg.namespaceURI, "defs")];
      copy.append(borrowed);
      for (let pass = 0; pass < 3; pass++) {
        for (const [, id] of copy.outerHTML.matchAll(/(?:href="|url\((?:&quot;)?)#([^"&)]+)/g)) {
          const source = page.getElementById(id);
          if (source instanceof SVGElement && !copy.getElementById(id)) {
            borrowed.append(copyOf(source, getComputedStyle(source.parentElement)));
          }
        }
      }
      found[svg.dataset.bridge] = new XMLSerializer().serializeToString(copy);
    }
    return found;
  },
});
