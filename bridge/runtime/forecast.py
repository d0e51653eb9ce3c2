"""Tells which task of a split will be asked for next, from those that were asked for so far."""

from __future__ import annotations

import secrets
from collections import OrderedDict
from dataclasses import dataclass

from bridge.protocol.options import EpisodeOptions

_SERIES_KEPT = 64


@dataclass
class _Series:
    last: int  # an index or a seed
    stride: int = 1


class Forecast:
    """A series is of options that differ only in their index or their seed. One with no pattern gets no guess."""

    def __init__(self) -> None:
        self._series: OrderedDict[tuple[str, str], _Series] = OrderedDict()

    def note(self, options: EpisodeOptions) -> tuple[EpisodeOptions, EpisodeOptions | None]:
        """The options to serve now, and those that will probably follow.

        A draw without a seed gets the random one that was chosen for it during the draw before.
        """
        if options.split is None:
            return options, None
        field = "seed" if options.index is None else "index"
        given: int | None = getattr(options, field)
        key = "" if given is None else field, options.model_dump_json(exclude={field})
        known = self._series.pop(key, None)
        series = self._series[key] = known or _Series(secrets.randbits(63) if given is None else given)
        if len(self._series) > _SERIES_KEPT:
            self._series.popitem(last=False)
        following = None
        if given is None:
            given, series.last = series.last, secrets.randbits(63)
            following = series.last if known else None
        elif stride := given - series.last:  # a group of episodes repeats one task
            following = given + stride if stride in (1, series.stride) else None
            series.last, series.stride = given, stride
        now = options.model_copy(update={field: given})
        return now, None if following is None else options.model_copy(update={field: following})
