"""Tasks: a target design, and the words that ask for it."""

from bridge.tasks.catalog import Catalog
from bridge.tasks.task import Task, get_task, sample_ids, summary

__all__ = ["Catalog", "Task", "get_task", "sample_ids", "summary"]
