"""Gets a round onto the canvas. A model's code goes to Penpot as text, and is never run here."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress

from bridge.crew.canvases.contract import Canvas, CodeFailed, Drawing
from bridge.crew.canvases.script import compile_script
from bridge.crew.history import Critique
from bridge.crew.layers import Document
from bridge.crew.roles.model import NoAnswer, RoleModel
from bridge.crew.spec import Spec, as_json
from bridge.errors import InvalidAction
from bridge.rollout.conversation import ModelReply, Part

_ATTEMPTS = 3
_TOOL = {
    "name": "execute_code",
    "description": "Runs JavaScript in Penpot's plugin sandbox, on an empty page.",
    "parameters": {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]},
}
_SYSTEM = """\
You are the builder of a design crew. Draw the specification in Penpot with one call of `execute_code`: a top-level \
board for each screen, with its name, and flex layouts, named layers and library colours inside.

"""


async def build(canvas: Canvas, document: Document, keep_code: Callable[[str], None]) -> Drawing:
    keep_code(compile_script(document))
    return await canvas.draw(document)


def _code_in(reply: ModelReply) -> str:
    with suppress(InvalidAction):
        pieces = [call.action().get("code") for call in reply.calls if call.name == _TOOL["name"]]
        if pieces and all(isinstance(piece, str) and piece.strip() for piece in pieces):
            return "\n".join(pieces)
    raise CodeFailed("there was no call of `execute_code` with a `code`")


async def build_by_model(
    model: RoleModel,
    canvas: Canvas,
    spec: Spec,
    document: Document,
    last: Critique | None,
    keep_code: Callable[[str], None],
) -> Drawing:
    from bridge.crew.canvases.penpot import MODEL_NOTES  # loads the browser's library

    parts: list[Part] = [f"The specification:\n{json.dumps(as_json(spec), ensure_ascii=False)}"]
    parts += [f"The review of the last drawing:\n{last.model_dump_json(exclude_none=True)}"] if last else []
    again: list[Part] = []
    for _ in range(_ATTEMPTS):
        reply, code = await model.ask(_SYSTEM + MODEL_NOTES, [*parts, *again], [_TOOL]), ""
        try:
            keep_code(code := _code_in(reply))
            return await canvas.draw(document, code)
        except CodeFailed as error:
            cause = str(error)
            again = [f"Your code was:\n{code}", f"It failed: {cause}\nThe page is empty again. Send the whole of it."]
    raise NoAnswer(f"the builder's code failed {_ATTEMPTS} times: {cause:.500}")
