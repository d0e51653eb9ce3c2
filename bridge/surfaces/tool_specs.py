"""Describes tools to models, and gives those that every surface has."""

from __future__ import annotations

from bridge.surfaces import SURFACES, ToolSpec


def tool(name: str, description: str, required: tuple[str, ...] = (), **fields: ToolSpec) -> ToolSpec:
    schema = {"type": "object", "properties": fields, "required": list(required), "additionalProperties": False}
    return {"name": name, "description": description, "inputSchema": schema}


def field(kind: str, description: str, **more: object) -> ToolSpec:
    return {"type": kind, "description": description, **more}


_TASK_TOOLS = [
    tool("get_task", "Gives the instructions and the steps left. It uses no step."),
    tool("view_reference", "Shows the reference picture, if the instructions say that there is one. It uses no step."),
    tool("submit", "Ends the task and scores the document as it is."),
]


def tools_of(surface: str) -> list[ToolSpec]:
    return [*_TASK_TOOLS, *SURFACES[surface].tools]
