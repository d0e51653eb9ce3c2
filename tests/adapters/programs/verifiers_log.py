"""Prints what the one run in ./outputs holds, with the mean that verifiers' dashboard shows."""

import json
from pathlib import Path

from verifiers.v1 import WireEpisode
from verifiers.v1.utils.format import format_mean

(file,) = Path("outputs").glob("*/traces.jsonl")
traces = [trace for line in file.read_text().splitlines() for trace in WireEpisode.model_validate_json(line).traces]
told = [
    {"ok": one.ok, "error": one.last_error and one.last_error.message, "stop": one.stop_condition}
    | {"rewards": {name: reward and reward.score for name, reward in one.rewards.items()}}
    for one in traces
]
print(json.dumps({"mean": float(format_mean(traces, lambda one: one.reward, 6).split()[0]), "traces": told}))
