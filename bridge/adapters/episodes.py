"""Lists the episodes that a framework is to play, each as the options of `client.episode`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bridge.errors import InvalidInput
from bridge.protocol.evalsets import Evalset

Options = dict[str, Any]


def episodes_of(
    *,
    evalset: str | None = None,
    quick: bool = False,
    split: str | None = None,
    count: int | None = None,
    tasks: str | Sequence[str] = (),
    **options: Any,
) -> list[Options]:
    """Give an `evalset`, a `split` with the `count` of draws from it, or `tasks`. `options` go to every episode."""
    options = {name: value for name, value in options.items() if value is not None}
    if sum(map(bool, (evalset, split, tasks))) != 1:
        raise InvalidInput("give one of `evalset`, `split` and `tasks`")
    if quick and not evalset:
        raise InvalidInput("`quick` goes with `evalset`")
    if evalset:
        return _frozen(Evalset.load(evalset), quick, options)[:count]
    if not split:
        return [{"task": task, **options} for task in ([tasks] if isinstance(tasks, str) else tasks)][:count]
    if not count or count < 1:
        raise InvalidInput("`split` needs a `count` of tasks to draw")
    first = options.pop("seed", 0)
    return [{"split": split, "seed": seed, **options} for seed in range(first, first + count)]


def _frozen(evalset: Evalset, quick: bool, options: Options) -> list[Options]:
    wanted = {name: options.pop(name) for name in ("app", "kind", "difficulty") if name in options}
    episodes = [one for one in evalset.select(quick) if wanted.items() <= dict(one).items()]
    if not episodes:
        raise InvalidInput(f"{evalset.label} has no episode with {wanted}")
    if fixed := options.keys() & episodes[0].options().keys():
        raise InvalidInput(f"{evalset.label} fixes {', '.join(sorted(fixed))}")
    return [one.options() | options for one in episodes]


def name_of(options: Options) -> str:
    task = options.get("task") or f"{options['split']}/{options['seed']}"
    return f"{options['app']}/{task}" if "app" in options else str(task)
