"""Types and styles a text layer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product

from bridge.apps.gimp.expert import caret
from bridge.apps.gimp.expert.layers import KnownLayer, Layers, box_of
from bridge.apps.gimp.expert.window import PRESSED, GimpWindow, Value
from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.sight import Point
from bridge.apps.gui_expert.typing_plan import TypingPlan, plan_typing
from bridge.design import Run, Text, color, layout
from bridge.design.fonts import FontSet
from bridge.design.model import Box
from bridge.formats.xcf.markup import font_name
from bridge.formats.xcf.parasite import TextSettings
from bridge.formats.xcf.typeset import Typeset

_STYLE_NAMES = {
    100: "Thin", 200: "ExtraLight", 300: "Light", 500: "Medium", 600: "SemiBold", 700: "Bold", 800: "ExtraBold",
    900: "Black",
}  # fmt: skip
_CLEAR_PX = 2  # between a click and another text's layer


def settings_for(text: Text, plan: TypingPlan, box: tuple[float, float] | None, fonts: FontSet) -> TextSettings:
    lines = layout.lay_out(text, fonts)
    align = "left" if text.align == "justify" and not box else text.align
    # GIMP's buttons then mean start and end, except for where a single line lies in its box.
    if plan.right_to_left and text.align in ("left", "right") and not (box and len(lines) == 1):
        align = "left" if text.align == "right" else "right"
    settings = TextSettings(plan.runs, align=align, box=box)
    unspaced = Typeset(settings, fonts).lines
    if len(unspaced) < 2 or len(lines) < 2:
        return settings
    wanted, natural = ((each[-1].baseline - each[0].baseline) / (len(each) - 1) for each in (lines, unspaced))
    return replace(settings, line_spacing=round(wanted - natural, 1))


def layer_box(text: Text, typeset: Typeset, anchor: float = 0.5) -> Box:
    """What the layer must be made into, for its letters to lie on the text's. They meet at `anchor` of their width."""
    ours, theirs, (width, height) = layout.ink_bounds(text, typeset.fonts), typeset.ink, typeset.size
    left = ours[0] + ours[2] * anchor - (theirs[0] + theirs[2] * anchor) * text.stretch
    top = ours[1] + ours[3] / 2 - (theirs[1] + theirs[3] / 2)
    upright = outlines.before_turning(text, (left, top, max(1, round(width * text.stretch)), height))
    opacity = text.opacity * max(color.alpha_of(run.color) for run in text.runs)
    return box_of(upright, rotation=text.rotation, flip_x=text.flip_x, flip_y=text.flip_y, opacity=opacity)


class TextTool:
    def __init__(self, window: GimpWindow, layers: Layers, fonts: FontSet, leave_out: Callable[[str], None]) -> None:
        self._window, self._hands, self._layers, self._fonts = window, window.hands, layers, fonts
        self._leave_out = leave_out
        self._options: dict[str, Value] = {"align": "left", "line_spacing": 0, "letter_spacing": 0}

    async def write(self, text: Text, exactly: bool) -> None:
        """A click where the layer belongs is good to a pixel of the screen. If that will not do, the layer is moved."""
        window, view, lines = self._window, self._window.view, layout.lay_out(text, self._fonts)
        boxed = text.align == "justify" and any(line.wrapped for line in lines)
        plan = plan_typing(text, self._fonts, break_lines=not boxed)
        size = (round(text.width / text.stretch) + 1, lines[-1].baseline + 2 * lines[-1].tallest.size)
        settings = settings_for(text, plan, size if boxed else None, self._fonts)
        typeset = Typeset(settings, self._fonts)
        box = layer_box(text, typeset)
        if len({color.alpha_of(run.color) for run in text.runs}) > 1:
            self._leave_out("the differences in transparency")
        window.press(tool="t")
        await window.set_colour(plan.base.color)
        self.set_options(plan.base, settings, several_lines=len(lines) > 1)
        corner = view.point(box.x, box.y)
        needs_bar = bool(plan.spans) or plan.base != plain(plan.base)
        in_place = not boxed and self._is_free(corner, self._layers.stack) and (not needs_bar or self.shows_bar(corner))
        corner = corner if in_place else next(self.free_spots(self._layers.stack), view.area.centre)
        if boxed:
            x, y = (round(at + side * view.zoom) for at, side in zip(corner, size, strict=True))
            self._hands.drag(corner, (min(x, 1275), min(y, 795)))
        else:
            self._hands.click(corner)
        x, y = map(round, view.on_page(corner))
        self._layers.note(KnownLayer((x, y, *typeset.size), was_text=True, text=settings, options=dict(self._options)))
        window.is_typing, window.in_field = True, False
        self._hands.write(plan.text)
        await self.style_spans(plan, boxed)
        if in_place and not exactly:
            box = box.but(x=x, y=y)
        await self._layers.place(box, always_move=exactly or not in_place)

    def _is_free(self, point: Point, others: Sequence[KnownLayer]) -> bool:
        view = self._window.view
        at, margin = view.on_page(point), _CLEAR_PX / view.zoom
        return view.shows(point) and not any(other.was_text and other.holds(at, margin) for other in others)

    def free_spots(self, others: Sequence[KnownLayer]) -> Iterator[Point]:
        """Where a click picks none of these layers; first those with room for the style bar."""
        for area in (self._window.places.text_spots, self._window.view.area):
            spots = product(range(area.top, area.bottom, 8), range(area.left, area.right, 8))
            yield from ((x, y) for y, x in spots if self._is_free((x, y), others))

    def shows_bar(self, corner: Point) -> bool:
        """For a text layer with this top left corner."""
        spots, view = self._window.places.text_spots, self._window.view.area
        return view.left <= corner[0] <= spots.right and spots.top <= corner[1] <= spots.bottom

    def point_in(self, layer: KnownLayer, others: Sequence[KnownLayer]) -> Point | None:
        """Where a click picks this layer and none of the others; the nearer to its middle, the better."""
        x, y, width, height = layer.rect
        shares = sorted(
            product((0.5, 0.3, 0.7, 0.15, 0.85, 0.05, 0.95), repeat=2), key=lambda at: abs(complex(*at) - 0.5 - 0.3j)
        )
        points = (self._window.view.point(x + across * width, y + down * height) for across, down in shares)
        return next((point for point in points if self._is_free(point, others)), None)

    def open(self, at: Point, base: Run, settings: TextSettings) -> None:
        """Puts the caret in the active layer. The tool's options become those of the layer."""
        self._window.press(tool="t")
        self._hands.click(at)
        self._window.is_typing, self._window.colour = True, None
        self._options = dict(self._layers.active.options or self._options_for(base, settings))

    def _listed(self, style: Run) -> str:
        """The font's name in GIMP's list. GIMP 3 lists full names; one without "Regular" is picked on the way."""
        if self._window.places.major == 2:
            return font_name(style, self._fonts)
        face = self._fonts.face(style.font, style.weight, style.italic)
        words = f"{_STYLE_NAMES.get(face.weight, '')} {'Italic' * face.italic}".strip()
        return f"{face.family} {words or 'Regular'}"

    def _options_for(self, base: Run, settings: TextSettings) -> dict[str, Value]:
        return {
            "font": self._listed(base),
            "size": base.size,
            "align": settings.align,
            "line_spacing": round(settings.line_spacing, 1),
            "letter_spacing": base.letter_spacing,
        }

    def set_options(self, base: Run, settings: TextSettings, several_lines: bool) -> None:
        """They apply to the text that has the caret, or else to the next one."""
        unneeded = () if several_lines else ("line_spacing",) if settings.box else ("line_spacing", "align")
        wanted = self._options_for(base, settings).items()
        changed = {name: value for name, value in wanted if name not in unneeded and self._options.get(name) != value}
        self._options |= changed
        if self._window.is_typing:
            self._layers.active.options = dict(self._options)
        if "align" in changed:
            changed[str(changed.pop("align"))] = PRESSED
        self._window.set_options(changed)

    def select(self, text: str, start: int, length: int, right_to_left: bool, wraps: bool, *then: str) -> None:
        if self._window.in_field:  # a click gives the keyboard back to the text
            self._hands.click(self.point_in(self._layers.active, ()) or self._window.view.area.centre)
            self._window.in_field = False
        self._hands.press(*caret.selecting(text, start, length, right_to_left=right_to_left, wraps=wraps), *then)

    async def style_spans(self, plan: TypingPlan, wraps: bool) -> None:
        """For a text that has just been typed with the tool's options."""
        if plan.base != plain(plan.base):
            self._hands.press("ctrl+a")
            await self.restyle([plain(plan.base)], plan.base)
        for span in plan.spans:
            self.select(plan.text, span.start, span.length, plan.right_to_left, wraps)
            await self.restyle([plan.base], span.style)

    async def restyle(self, old: Collection[Run], new: Run) -> None:
        """The selected letters, with the style bar."""
        hands, (x, y) = self._hands, self._window.view.point(*self._layers.active.rect[:2])
        at = {name: (x + dx, y + dy) for name, (dx, dy) in self._window.places.style_bar.items()}
        if any(self._listed(style) != self._listed(new) for style in old):
            self._window.fill(at["font"], self._listed(new))
        for name in ("size", "rise"):
            if any(getattr(style, name) != getattr(new, name) for style in old):
                self._window.fill(at[name], getattr(new, name))
        if any(style.letter_spacing != new.letter_spacing for style in old):
            self._leave_out("the change of letter spacing")
        for line in ("underline", "strike"):
            if any(getattr(style, line) != getattr(new, line) for style in old):
                hands.click(at[line])
        if any(style.color[:7] != new.color[:7] for style in old):
            await self._window.pick_colour(at["color"], new.color)
        self._window.in_field = True


def plain(style: Run) -> Run:
    """All that the tool's options can say."""
    return style.but(underline=False, strike=False, rise=0)
