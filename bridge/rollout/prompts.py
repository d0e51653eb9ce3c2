"""System prompts. A model that was trained on a prompt of its own does best with that one."""

from __future__ import annotations

_ROLE = "You are a designer at work. Nobody will answer questions, so go on by yourself until the design is finished."
_POINTS = {
    "pixels": "Points are pixels of the screenshot, which is {} x {}, from its top left.",
    "normalized": "Points run from 0 to 1000 across and down the screenshot, from its top left.",
}
_HOW_TO_ACT = {
    "ui-tars": """Reply with `Thought: ` and your plan, then a line with `Action: ` and one of:
click(point='<point>x y</point>')
left_double(point='<point>x y</point>')
right_single(point='<point>x y</point>')
drag(start_point='<point>x y</point>', end_point='<point>x y</point>')
scroll(point='<point>x y</point>', direction='down')
hotkey(key='ctrl a')
type(content='text')
wait()
finished(content='')""",
    "qwen": """End each reply with a call such as:
<tool_call>
{"name": "computer_use", "arguments": {"action": "left_click", "coordinate": [x, y]}}
</tool_call>
The actions, with their arguments:
mouse_move, left_click, right_click, middle_click, double_click, triple_click: coordinate
left_click_drag: coordinate, to which it drags from the pointer
scroll, hscroll: pixels, in wheel clicks; positive is up or right
key: keys, a list that is pressed together
type: text
wait: time, in seconds
terminate: status, when you are done""",
    "pyautogui": """End each reply with a fenced block of pyautogui calls. Use literal arguments only: no variables,
loops or sums. When you are done, reply with ```DONE```.""",
}


def system_prompt(surface: str, coordinates: str, screen: tuple[int, int], dialect: str | None = None) -> str:
    lines = [_ROLE, _POINTS[coordinates].format(*screen)] if surface == "gui" else [_ROLE]
    return "\n".join([*lines, _HOW_TO_ACT.get(dialect or "", "Act by calling tools. End with `submit`.")])
