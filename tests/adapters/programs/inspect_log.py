"""Prints what the one log in ./logs holds."""

import json

from inspect_ai.log import list_eval_logs, read_eval_log

(log,) = map(read_eval_log, list_eval_logs("logs"))
samples = [
    {"error": one.error and one.error.message, "limit": one.limit and one.limit.type}
    | {"scores": [score.metadata for score in (one.scores or {}).values()]}
    for one in log.samples
]
print(json.dumps({"status": log.status, "mean": log.results.scores[0].metrics["mean"].value, "samples": samples}))
