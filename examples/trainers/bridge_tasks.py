"""Gives verifiers the taskset `bridge-tasks`. With `bridge up` running, and `pip install verifiers`, in this folder:

    PYTHONPATH=. vf-eval bridge-tasks --env.taskset.evalset standard --env.taskset.quick -r 1 --no-push \\
        --model MODEL --client.base-url http://127.0.0.1:8000/v1 --client.api-key-var MODEL_API_KEY
"""

from bridge.adapters.verifiers import DesignEnv, DesignHarness, DesignTaskset

__all__ = ["DesignEnv", "DesignHarness", "DesignTaskset"]
