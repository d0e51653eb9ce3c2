"""Style rules that make Chromium draw only a part of the page. None of them moves anything."""

from __future__ import annotations

from bridge.formats.html.painting import Wanted
from bridge.formats.html.snapshot import Node

ALL = "*, *::before, *::after, *::marker"


def important(*declarations: str) -> str:
    return "; ".join(f"{one} !important" for one in declarations)


def alone(wanted: Wanted) -> str:
    own, is_page = wanted.node.selector, wanted.node.tag in ("html", "body")
    rules = [
        f"{ALL} {{ visibility: hidden !important }}",
        *["html, body { background: none !important }"] * (not is_page),
    ]
    if not wanted.with_content:
        unlettered = "-webkit-text-fill-color: transparent", "text-shadow: none", "text-decoration: none"
        return "\n".join([*rules, f"{own} {{ {important('visibility: visible', 'box-shadow: none', *unlettered)} }}"])
    shown = [node.selector for node in wanted.node.walk() if node.selector and node.style.get("visibility") != "hidden"]
    rules += [f"{selector} {{ visibility: visible !important }}" for selector in shown]
    return "\n".join(
        [
            *rules,
            f"{own} {{ mix-blend-mode: normal !important }}",
            "defs *, symbol, symbol * { visibility: inherit !important }",
        ]
    )


def wordless(document: Node, live: set[str]) -> str:
    """Takes the fill out of the words of the `live` selectors. Shadows, strokes and all other words stay."""
    rules = []
    for node in (one for one in document.walk() if one.selector):
        style, own = node.style, []
        if node.selector in live:
            own += ["fill-opacity: 0" if node.is_in_svg else "-webkit-text-fill-color: transparent"]
        elif style and any(one.selector in live for one in node.ancestors):  # it would inherit that
            fill = style["-webkit-text-fill-color"]
            own += [f"-webkit-text-fill-color: {'currentcolor' if fill == style['color'] else fill}"]
        if style.get("text-decoration-line", "none") != "none" and _is_all_live(node, live):
            own += ["text-decoration-color: transparent"]
        if "text" in style.get("background-clip", "") and _is_all_live(node, live):
            own += ["background: none"]
        rules += [f"{node.selector} {{ {important(*own)} }}"] * bool(own)
    return "\n".join(rules)


def _is_all_live(node: Node, live: set[str]) -> bool:
    return all(one.holder.selector in live for one in node.walk() if one.has_words)
