"""The words that tell an agent what to do."""

from __future__ import annotations

from collections.abc import Mapping

from bridge.design.fonts import FontSet


def brief(
    app: tuple[str, str, str] | None,
    size: tuple[float, float],
    files: Mapping[str, tuple[int, int]],
    fonts: FontSet,
    description: str | None,
) -> str:
    """`app` is a title, a hint and advice, or None for the tools surface. Only `description` tells of the target."""
    goal = "Build the design described below" if description else "Rebuild the reference design"
    where, pictures, hint, advice = (
        (f"in {app[0]}", "in the assets folder", *app[1:]) if app else ("with the tools", "at hand", "", "")
    )
    listed = ", ".join(f"{name} ({width} x {height})" for name, (width, height) in files.items())
    lines = [
        f"{goal} {where}, on the open {size[0]:g} x {size[1]:g} px canvas.",
        f"It is scored on how it looks. Words must be live text, and pictures the task's own. {advice}".strip(),
        f"Its pictures are {pictures}: {listed}. {hint}".strip() if files else "It needs no picture files.",
        f"Fonts: {', '.join(fonts.families)}.",
    ]
    return "\n".join([*lines, "", description, ""] if description else lines)


def with_budget(text: str, max_steps: int) -> str:
    return (
        f"{text}\nSubmit when you are done; there is no need to save. After {max_steps} steps it is submitted as it is."
    )
