from typing import get_args

import pytest
from helpers import start

from engine.common.errors import InputError
from engine.data.table import TaskName
from engine.data.tasks import TASKS


def test_every_task_that_a_preset_may_name_is_declared():
    assert tuple(TASKS) == get_args(TaskName)


@pytest.mark.parametrize(
    "name", [name for name in TASKS if TASKS[name].predicts not in ("samples", "actions", "groups")]
)
def test_each_task_that_predicts_has_a_head_for_its_default_loss(name):
    data = {"text": "names", "translation": "modular"}.get(name, "xor")
    task, run = TASKS[name], start(data={"builtin": data, "task": name})
    head = run.setup.head
    assert (run.dataset.task, head.loss.name) == (task, task.default_loss)
    assert bool(head.target_columns) == task.is_supervised
    assert bool(head.encoder_depth(run.setup.architecture)) == bool(task.code_width)


def test_a_signature_whose_task_does_not_fit_its_targets_is_refused():
    signature = start(data={"builtin": "wave"}).dataset.signature
    with pytest.raises(InputError, match="do not fit"):
        signature.changed(problem=signature.problem.changed(task="classification"))
