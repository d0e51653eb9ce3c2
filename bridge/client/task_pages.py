"""Lists a split's tasks, which the service gives a page at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import httpx

from bridge.client.calls import Call, Json
from bridge.errors import InvalidInput
from bridge.protocol import routes

_MOST_UNASKED = 1000  # of tasks that the service must make to list them


@dataclass
class TaskPages:
    """Send each call that it yields, and `add` its reply."""

    split: str
    start: int | None  # None after the last page
    stop: int | None
    limit: int | None
    kind: str | None
    difficulty: str | None
    tags: Iterable[str]
    found: list[Json] = field(default_factory=list)

    def __iter__(self) -> Iterator[Call[Json]]:
        tags = self.tags if isinstance(self.tags, str) else ",".join(self.tags)
        while self.start is not None:
            left = None if self.limit is None else self.limit - len(self.found)
            query = {"split": self.split, "start": self.start, "stop": self.stop, "limit": left}
            query |= {"kind": self.kind, "difficulty": self.difficulty, "tags": tags or None}
            params = {name: value for name, value in query.items() if value is not None}
            request = {"method": routes.TASKS.method, "url": routes.TASKS.path, "params": params}
            yield Call(request, httpx.Response.json)

    def add(self, page: Json) -> None:
        left, self.start = page["count"] - (self.start or 0), page.get("next")
        self.found += page["tasks"]
        if self.start is not None and self.stop is None and self.limit is None:
            if left > _MOST_UNASKED:
                raise InvalidInput(f"{self.split} has {page['count']:,} tasks; give `stop` or `limit`")
        elif len(self.found) == self.limit or (self.stop is None and not page["tasks"]):
            self.start = None
