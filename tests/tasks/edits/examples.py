from contextlib import suppress
from functools import cache
from itertools import islice

from bridge.design import Design, Run, Text
from bridge.errors import InvalidInput
from bridge.tasks.edits import derive
from bridge.tasks.generated import generated_task
from bridge.tasks.kinds.edit.grader import EditGrader
from bridge.tasks.task import Task


def derived(kind, loose=None):
    """Edits of one kind, of one generated design after another."""
    for index in range(200):
        with suppress(InvalidInput):
            task = derive(generated_task("validation", index % 40), index // 40, [kind])
            if loose is None or loose == bool(task.edit.leeway):
                yield task


@cache
def first(kind, number=2, loose=None):
    tasks = list(islice(derived(kind, loose), number))
    assert len(tasks) == number
    return tasks


def reward(task, submission):
    return EditGrader(task.edit, task.design, task.fonts).grade(submission).reward


def difference(task):
    """The elements that only the start has, and those that only the goal has."""
    start, goal = task.edit.start.elements, task.design.elements
    return [one for one in start if one not in goal], [one for one in goal if one not in start]


def words(text, x, y, size=40, **style):
    return Text(x=x, y=y, width=700, height=1.2 * size, runs=(Run(text=text, size=size, **style),))


def page(*elements, **more):
    return Design(width=1000, height=1000, elements=elements, **more)


def own_task(*elements, **more):
    return Task("own", page(*elements, **more))
