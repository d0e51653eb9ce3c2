"""Turns a number into a design. No two numbers give the same family in the same colour scheme."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bridge.design.fonts import FontSet
from bridge.tasks.generated.chance import Chance, permuted
from bridge.tasks.generated.gallery import Gallery
from bridge.tasks.generated.layouts.family import Family
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.palettes import SCHEMES, Scheme
from bridge.tasks.generated.sheet import DoesNotFit
from bridge.tasks.generated.topics import Topic
from bridge.tasks.generated.typography import Pair

_ATTEMPTS = 24


@dataclass(frozen=True)
class Plan:
    family: Family
    topic: Topic
    headline: int
    scheme: Scheme

    @property
    def tags(self) -> tuple[str, ...]:
        return self.family.category, self.topic.script


class Composer:
    def __init__(
        self, families: Sequence[Family], pairs: Mapping[Topic, Sequence[Pair]], fonts: FontSet, gallery: Gallery
    ) -> None:
        self._pairs, self._fonts, self._gallery = pairs, fonts, gallery
        self.subjects = [
            (family, topic, headline)
            for family in families
            for topic in pairs
            if family.suits(topic, gallery.count(topic))
            for headline in range(len(topic.rows("headline")))
        ]
        self._counts = Counter(family for family, _, _ in self.subjects)

    def plan(self, number: int, seed: str) -> Plan:
        """Every subject comes once before any comes again, and a family goes through all schemes in turn."""
        turn, place = divmod(number, len(self.subjects))
        subject = permuted(place, len(self.subjects), f"{seed}/{turn}")
        family, topic, headline = self.subjects[subject]
        use = (subject + turn * self._counts[family]) % len(SCHEMES)  # a family's subjects lie side by side
        return Plan(family, topic, headline, SCHEMES[permuted(use, len(SCHEMES), f"{seed}/{family.name}")])

    def page(self, plan: Plan, *seed: str | int) -> Page:
        """Tries other fonts, sizes and choices of the family until the copy fits."""
        for attempt in range(_ATTEMPTS):
            chance = Chance(*seed, attempt)
            size, pair = chance.pick(plan.family.sizes), chance.pick(self._pairs[plan.topic])
            page = Page(size, plan.topic, plan.headline, plan.scheme, pair, self._fonts, self._gallery, chance)
            try:
                plan.family.draw(page)
            except DoesNotFit as error:
                reason = error
            else:
                return page
        raise DoesNotFit(str(reason))
