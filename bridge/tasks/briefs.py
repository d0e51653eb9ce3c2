"""The words that tell an agent what to do."""

from __future__ import annotations

from collections.abc import Mapping

from bridge.design.fonts import FontSet


def reference_brief(
    app: str, hint: str, size: tuple[float, float], files: Mapping[str, tuple[int, int]], fonts: FontSet, max_steps: int
) -> str:
    """It says nothing of the target that the reference picture would not show."""
    listed = ", ".join(f"{name} ({width} x {height})" for name, (width, height) in files.items())
    return "\n".join(
        [
            f"Rebuild the reference design in {app}, on the open {size[0]:g} x {size[1]:g} px canvas.",
            "Use real text, shapes and pictures: each is scored on its content, place, size, angle and style.",
            f"Its pictures are in the assets folder: {listed}. {hint}" if files else "It needs no picture files.",
            f"Fonts: {', '.join(fonts.families)}.",
            f"Submit when you are done; there is no need to save. After {max_steps} steps it is submitted as it is.",
        ]
    )
