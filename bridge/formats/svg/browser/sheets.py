"""The rules of a file's style sheets that apply on a light screen."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import cssselect2
import tinycss2

from bridge.formats.svg.browser import quantities
from bridge.formats.svg.browser.quantities import Token
from bridge.formats.svg.document import Declaration, declarations
from bridge.formats.xml import Node

Page = tuple[float, float]

_DEEPEST = 20
_SCREEN = {"prefers-color-scheme": "light", "hover": "hover", "pointer": "fine", "color-gamut": "srgb"}


def matching(root: Node, page: Page) -> dict[Node, list[Declaration]]:
    """Each element's declarations, weakest first."""
    matcher, any_rule = cssselect2.Matcher(), False
    for sheet in root.iter("{*}style"):
        if sheet.get("type", "") not in ("", "text/css") or not _is_shown(sheet.get("media", ""), page):
            continue
        for prelude, content, layered in _rules(tinycss2.parse_stylesheet(sheet.text or ""), page):
            try:
                selectors = cssselect2.compile_selector_list(prelude)
            except cssselect2.SelectorError:
                continue
            for selector in selectors:
                if selector.pseudo_element is None:
                    matcher.add_selector(selector, (layered, list(declarations(content))))
                    any_rule = True
    found = {}
    for node in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree() if any_rule else ():
        rules = sorted((rule for *_, rule in matcher.match(node)), key=lambda rule: not rule[0])
        found[node.etree_element] = [entry for _, entries in rules for entry in entries]
    return found


def _rules(
    rules: Sequence[Token], page: Page, outer: str = "", layered: bool = False, depth: int = 0
) -> Iterator[tuple[str, list[Token], bool]]:
    """Selectors, their content, and whether they are in a layer. `outer` is the selector that these are nested in."""
    if outer:
        yield outer, list(rules), layered
    for rule in rules if depth < _DEEPEST else ():
        if rule.type not in ("qualified-rule", "at-rule") or rule.content is None:
            continue
        prelude, content = tinycss2.serialize(rule.prelude).strip(), tinycss2.parse_blocks_contents(rule.content)
        if rule.type == "qualified-rule":
            if outer and len(outer) * len(prelude) < 100_000:
                parts = (part if "&" in part else f"& {part}" for part in prelude.split(","))
                prelude = ",".join(parts).replace("&", f":is({outer})" if "," in outer else outer)
            yield from _rules(content, page, prelude, layered, depth + 1)
        elif (
            (kind := rule.lower_at_keyword) == "layer"
            or (kind == "media" and _is_shown(prelude, page))
            or (kind == "supports" and not prelude.startswith("not"))
        ):
            yield from _rules(content, page, outer, layered or kind == "layer", depth + 1)


def _is_shown(queries: str, page: Page) -> bool:
    for query in queries.lower().split(","):
        words = re.sub(r"\([^()]*\)", " ", query).split()
        features = (_has(feature.strip(), page) for feature in re.findall(r"\(([^()]*)\)", query))
        on_screen = set(words) <= {"not", "only", "and", "or", "all", "screen"}
        if (on_screen and (any if "or" in words else all)(features)) != ("not" in words):
            return True
    return False


def _has(feature: str, page: Page) -> bool:
    if size := re.fullmatch(r"(min-|max-)?(width|height)\s*(:|[<>]=?)\s*(\S+)", feature):
        try:
            spare = page[size[2] == "height"] - quantities.parse(size[4], quantities.length_units(16, 16, page))
        except ValueError:
            return False
        relation = {"min-": ">=", "max-": "<="}.get(size[1], size[3])
        return {">=": spare >= 0, "<=": spare <= 0, ">": spare > 0, "<": spare < 0, ":": spare == 0}[relation]
    name, _, value = (part.strip() for part in feature.partition(":"))
    known = _SCREEN | {"orientation": "landscape" if page[0] > page[1] else "portrait"}
    return value == known.get(name, "no-preference") if value else name in (*known, "color")
