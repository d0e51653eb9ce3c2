"""The arithmetic in a custom shape's outline."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence

_TOKEN = re.compile(r"[?$]\w+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[a-z]\w*|\S")
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs, "min": min, "max": max, "sin": math.sin, "cos": math.cos, "tan": math.tan, "atan": math.atan,
    "atan2": math.atan2, "sqrt": lambda value: math.sqrt(max(0, value)),
    "if": lambda test, then, otherwise: then if test > 0 else otherwise,
}  # fmt: skip


class Formulas:
    def __init__(self, equations: Mapping[str, str], modifiers: Sequence[float], names: Mapping[str, float]) -> None:
        self._equations = {f"?{name}": formula for name, formula in equations.items()}
        self._known = {"pi": math.pi, **names, **{f"${index}": value for index, value in enumerate(modifiers)}}

    def value(self, formula: str) -> float:
        try:
            return self._sum(_TOKEN.findall(formula)[::-1])
        except (IndexError, TypeError, RecursionError):
            raise ValueError(f"its formula {formula!r:.40} cannot be worked out") from None

    def _sum(self, tokens: list[str]) -> float:
        total = self._product(tokens)
        while tokens and tokens[-1] in "+-":
            total += self._product(tokens)  # which takes the sign
        return total

    def _product(self, tokens: list[str]) -> float:
        total = self._factor(tokens)
        while tokens and tokens[-1] in "*/":
            operator, factor = tokens.pop(), self._factor(tokens)
            total = total * factor if operator == "*" else total / factor if factor else 0
        return total

    def _factor(self, tokens: list[str]) -> float:
        token = tokens.pop()
        if token in "+-":
            return self._factor(tokens) * (-1 if token == "-" else 1)
        if token == "(":
            return self._arguments(tokens)[0]
        if token in _FUNCTIONS:
            tokens.pop()
            return _FUNCTIONS[token](*self._arguments(tokens))
        if token[0].isdigit() or token[0] == ".":
            return float(token)
        if token not in self._known:
            self._known[token] = 0  # which also ends a formula that refers to itself
            self._known[token] = self._sum(_TOKEN.findall(self._equations.get(token, "0"))[::-1])
        return self._known[token]

    def _arguments(self, tokens: list[str]) -> list[float]:
        arguments = [self._sum(tokens)]
        while tokens.pop() == ",":
            arguments.append(self._sum(tokens))
        return arguments
