import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bridge.errors import NotFound
from bridge.tasks import generated
from bridge.tasks.edits import KINDS, VERSION, derive, edit_task

PINNED = json.loads((Path(__file__).parent / "digests.json").read_text())[str(VERSION)]


def digest(name):
    split, index = name.split("-")
    task = edit_task(split, int(index))
    parts = [one.model_dump(exclude_defaults=True) for one in (task.design, task.edit)]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def test_no_task_changes_within_a_version():
    """If this fails after a deliberate change, to the generator or the audit too, raise VERSION and pin anew."""
    assert {name: digest(name) for name in PINNED} == PINNED


def test_a_task_depends_on_neither_hash_order_nor_earlier_tasks():
    names = list(PINNED)[::-8]
    program = f"from {__name__} import digest; print(*map(digest, {names}))"
    env, root = os.environ | {"PYTHONHASHSEED": "77", "LC_ALL": "C"}, Path(__file__).parents[3]
    output = subprocess.check_output([sys.executable, "-c", program], env=env, cwd=root, text=True)
    assert output.split() == [PINNED[name] for name in names]


def test_a_task_is_named_for_its_split_index_and_version():
    task = edit_task("train", 99_999)
    assert (task.id, task.pack, task.split) == ("edits:train-99999", f"edits@{VERSION}", "edits:train")
    assert set(task.edit.kinds) <= set(KINDS) & set(task.tags)
    with pytest.raises(NotFound):
        edit_task("test", 1000)


def test_the_test_split_brings_no_picture_that_training_shows():
    tasks = (derive(generated.generated_task("test", index), 0, ["add", "replace-picture"]) for index in range(6))
    brought = {name for task in tasks for name in task.design.assets.keys() - task.edit.start.assets.keys()}
    assert brought
    assert brought <= set(generated.pictures.TEST_KINDS)
