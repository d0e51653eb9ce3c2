"""Evaluates a model with Inspect AI. With `bridge up` running, and `pip install inspect-ai openai`:

inspect eval inspect_task.py --model openai/gpt-5
inspect eval inspect_task.py --model openai/gpt-5 -T task=postcard --epochs 3
"""

from inspect_ai import Task, task

from bridge.adapters.inspect_ai import design_task


@task
def designs(task: str | None = None, surface: str | None = None) -> Task:
    return design_task(tasks=task, surface=surface) if task else design_task(evalset="standard", quick=True)
