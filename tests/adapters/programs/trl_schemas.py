"""Prints the tools that TRL would find in the environment, as transformers describes them to a model."""

import inspect
import json

from transformers.utils import get_json_schema

from bridge.adapters.trl import DesignEnvironment

names = [name for name, _ in inspect.getmembers(DesignEnvironment, inspect.isfunction) if not name.startswith("_")]
tools = [getattr(DesignEnvironment(), name) for name in names if name not in ("reset", "get_reward")]
print(json.dumps([get_json_schema(tool)["function"] for tool in tools]))
