"""What the editing experts of all apps share: the order of work, and the document as it is at each moment."""

from __future__ import annotations

from abc import ABC, abstractmethod

from bridge.apps.gui_expert import changes, outlines
from bridge.apps.gui_expert.builder import Expert, ExpertJob
from bridge.apps.gui_expert.changes import Change
from bridge.design import Design, Element, render


class Editor(ABC):
    """Selects an element, and then changes it. Each `index` is a place in `self.now.elements`, bottom first.

    `self.now` is brought up to date after each of the abstract methods returns. The job's target is the goal.
    """

    def __init__(self, job: ExpertJob, start: Design, maker: Expert) -> None:
        """`maker` is the app's rebuilding expert, on the same job. Its `prepare` is not called."""
        self.job, self.start, self.goal, self.maker = job, start, job.target, maker
        self.fonts, self.hands = job.fonts, job.hands
        self.difference = changes.compare(start, job.target)
        self.now = start.but(assets=start.assets | job.target.assets)
        goal_index = {old: new for new, old in self.difference.kept.items()}
        # What each element of `now` is to become: its index in the goal, or a negative number if it is to go.
        self._keys = [goal_index.get(index, -1 - index) for index in range(len(start.elements))]
        self._selected: int | None = None
        self._in_order = set(self.difference.kept) - set(self.difference.restacked)
        self._waiting = set(range(len(self.goal.elements))) - self._in_order

    async def edit(self) -> list[str]:
        difference = self.difference
        await self.prepare()
        remade = {key for key, change in difference.changed.items() if not self.can_change(change)}
        self._in_order -= remade
        self._waiting |= remade
        if difference.background:
            await self.set_background(difference.background)
            self.now = self.now.but(background=difference.background)
        in_any_order = self.hands.variation.shuffled
        for index in in_any_order(reversed(difference.removed)):
            await self._delete(-1 - index)
        keys = in_any_order(sorted({*difference.changed, *difference.restacked}, reverse=True))
        for key in sorted(keys, key=self._waiting.__contains__):  # all else has its place before any is restacked
            self.maker.work_on(key)
            if key in remade:
                await self._delete(key)
                await self._add(key)
            elif change := difference.changed.get(key):
                await self._change(key, change)
            await self._put_in_order(key)
        for key in sorted({*difference.duplicated, *difference.added}):
            self.maker.work_on(key)
            await self._create(key)
            await self._put_in_order(key)
        await self.finish()
        await self.hands.send()
        return self.maker.left_out

    def _put(self, index: int, key: int, element: Element) -> None:
        self._keys.insert(index, key)
        self.now = self.now.but(elements=(*self.now.elements[:index], element, *self.now.elements[index:]))
        self._selected = key

    def _take(self, key: int) -> Element:
        index, elements = self._keys.index(key), self.now.elements
        del self._keys[index]
        self.now = self.now.but(elements=elements[:index] + elements[index + 1 :])
        self._selected = None
        return elements[index]

    async def _select(self, key: int) -> int:
        index = self._keys.index(key)
        if self._selected != key:
            await self._maybe_select_wrongly(index)
            await self.select(index)
            self._selected = key
        return index

    async def _maybe_select_wrongly(self, index: int) -> None:
        """Now and then, the element next to it in the stack."""
        beside = [at for at in (index - 1, index + 1) if 0 <= at < len(self._keys) and self._keys[at] != self._selected]
        if beside and self.hands.variation.makes("selection"):
            with self.hands.mistake():
                await self.select(self.hands.variation.shuffled(beside)[0])

    async def _delete(self, key: int) -> None:
        await self.delete(await self._select(key))
        self._take(key)

    async def _change(self, key: int, change: Change) -> None:
        if change.fields & {"fill", "color"} and (miscoloured := self.hands.variation.miscoloured(change.new)):
            wrong, wrong_colour = miscoloured
            astray = changes.change_between(change.old, wrong, self.start.assets, self.goal.assets)
            repair = changes.change_between(wrong, change.new, self.goal.assets, self.goal.assets)
            if astray.fields & {"fill", "color"} and self.can_change(astray) and self.can_change(repair):
                await self._select(key)
                with self.hands.mistake(typing=wrong_colour[1:7]):
                    await self._apply(key, astray)
                change = repair
        await self._apply(key, change)

    async def _apply(self, key: int, change: Change) -> None:
        index = await self._select(key)
        await self.change(index, change)
        self._take(key)
        self._put(index, key, change.new)

    async def _add(self, key: int) -> None:
        self._selected = None
        if (index := await self.add(self.goal.elements[key])) is not None:
            self._put(index, key, self.goal.elements[key])

    async def _create(self, key: int) -> None:
        if (source := self.difference.duplicated.get(key)) is not None and source in self._keys:
            old, new = self.goal.elements[source], self.goal.elements[key]
            change = changes.change_between(old, new, self.goal.assets, self.goal.assets)
            if self.can_change(change):
                self._put(await self.duplicate(await self._select(source)), key, old)
                if change.fields:
                    await self._change(key, change)
                return
        await self._add(key)

    async def _put_in_order(self, key: int) -> None:
        """Only as far as it shows: the order of elements that do not meet is left as it comes."""
        if key not in self._waiting or key not in self._keys:
            return
        self._waiting.remove(key)
        others = [other for other in self._keys if other != key]
        if any(self._meet(key, other) for other in self._waiting):  # then they will be placed by this one
            marks = set(self._in_order)
            self._in_order.add(key)
        else:
            marks = {other for other in self._in_order if self._meet(key, other)}
        lowest = max((at + 1 for at, other in enumerate(others) if other in marks and other < key), default=0)
        highest = min((at for at, other in enumerate(others) if other in marks and other > key), default=len(others))
        index = self._keys.index(key)
        if not lowest <= index <= highest:
            to = highest if highest == len(others) or (lowest and index > highest) else lowest
            end = await self.restack(await self._select(key), to)
            self._put(to if end is None else end, key, self._take(key))

    def _meet(self, first: int, second: int) -> bool:
        inks = [render.canvas_ink(self.goal.elements[key], self.fonts) for key in (first, second)]
        return all(outlines.overlap(*inks)[2:])

    async def add(self, element: Element) -> int | None:
        """Makes a new element and leaves it selected. Returns its index, or None if nothing was made."""
        return len(self.now.elements) if await self.maker.add(element) else None

    @abstractmethod
    async def prepare(self) -> None:
        """Finds the page on the screen, and opens the panels that the work needs."""

    @abstractmethod
    async def set_background(self, fill: str) -> None: ...

    @abstractmethod
    async def select(self, index: int) -> None:
        """It alone, whatever was selected before. `pointing.hit_point` says where to click."""

    @abstractmethod
    def can_change(self, change: Change) -> bool:
        """If not, the element is deleted and made again."""

    @abstractmethod
    async def change(self, index: int, change: Change) -> None:
        """The element is selected, and stays so, at the same index."""

    @abstractmethod
    async def delete(self, index: int) -> None:
        """The selected element."""

    @abstractmethod
    async def duplicate(self, index: int) -> int:
        """Copies the selected element where it lies, and selects the copy. Returns the copy's index."""

    @abstractmethod
    async def restack(self, index: int, to: int) -> int | None:
        """Moves the selected element, so that its index is `to`. It stays selected.

        It may stop once it is past all that it overlaps, and then returns its index.
        """

    async def finish(self) -> None:
        await self.maker.finish()
