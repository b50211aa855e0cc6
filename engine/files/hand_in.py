"""A hand-in: a student's name and answers, and the settings and weights that met each goal.

It holds no data and no scores. Its runs are rebuilt on the lesson's own data.
"""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from engine.common.atomic import write_atomically
from engine.common.errors import InputError, naming
from engine.common.settings import Settings
from engine.data.dataset import Dataset
from engine.data.sources import load_table
from engine.experiments.experiment import Experiment
from engine.files.manifest import RUN_FORMAT
from engine.files.members import Members, named_arrays, opened, require, write_arrays
from engine.files.outputs import Kind, kind_of
from engine.files.preset import check_format
from engine.files.saved_run import HAND_IN_MEMBER
from engine.teaching.homework import MAX_ANSWER, Homework
from engine.teaching.lesson import Challenge, lesson_key, set_up
from engine.training.fitting import fitted
from engine.training.history import History
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.state import Best, Count, Counters, State

MAX_NAME = 100

_MOST_BYTES = 200_000_000


class _RunEntry(Settings):
    experiment: dict[str, Any]
    counters: Counters
    best_epoch: Count | None
    curves: tuple[str, ...]


class _Cover(Settings):
    student: str = Field(max_length=MAX_NAME)
    lesson: str
    title: str
    answers: dict[str, Annotated[str, Field(max_length=MAX_ANSWER)]]
    shown: tuple[int, ...]
    runs: dict[str, _RunEntry]


@dataclass(frozen=True)
class HandIn:
    student: str
    homework: Homework
    refusals: dict[int, str]  # by step: why a run that it holds cannot count


def save_hand_in(student: str, lesson: Experiment, homework: Homework, path: Path) -> None:
    content, runs = io.BytesIO(), {}
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for step, run in homework.earned.items():
            state, data = run.state, run.experiment.data
            # The file's whereabouts are the student's own business.
            paths = {key: "given" for key in ("file", "test_file") if getattr(data, key)}
            runs[str(step)] = _RunEntry(
                experiment=run.experiment.changed(data=data.changed(**paths)).model_dump(
                    exclude={"steps"}
                ),
                counters=state.counters,
                best_epoch=state.best.epoch if state.best else None,
                curves=tuple(state.history.curves),
            )
            arrays = dict(named_arrays(run.weights())) | {"epochs": state.history.epochs}
            arrays |= {f"curves/{name}": curve for name, curve in state.history.curves.items()}
            write_arrays(archive, f"step{step}/", arrays)
        cover = _Cover(
            student=student[:MAX_NAME],
            lesson=lesson_key(lesson),
            title=lesson.title,
            answers={str(step): answer for step, answer in homework.answers.items()},
            shown=tuple(sorted(homework.shown)),
            runs=runs,
        )
        archive.writestr(HAND_IN_MEMBER, json.dumps({"format": RUN_FORMAT} | cover.model_dump()))
    with naming(path):
        write_atomically(path, content.getvalue())


class HandInReader:
    """Reads hand-ins for one lesson. Students who chose alike share their data."""

    def __init__(self, start: Setup) -> None:
        self.lesson, self._source = start.experiment, start.dataset.source
        self._datasets = [(start.experiment.data, start.dataset)]

    def read(self, path: Path) -> HandIn:
        with naming(path):
            if path.stat().st_size > _MOST_BYTES or (kind := kind_of(path)) != Kind.HAND_IN:
                raise InputError(
                    _not_a_hand_in(None if path.stat().st_size > _MOST_BYTES else kind)
                )
        with opened(path) as members:
            values = json.loads(members.content(HAND_IN_MEMBER))
            check_format(values.pop("format"), RUN_FORMAT)
            cover, earned, refusals = _Cover.parse(values), {}, {}
            if cover.lesson != lesson_key(self.lesson):
                raise InputError(
                    f"it is for another lesson, or another version: “{cover.title:.80}”."
                )
            for key, entry in cover.runs.items():
                require(0 <= (step := int(key)) < len(self.lesson.steps))
                try:
                    earned[step] = self._run(members.within(f"step{step}/"), step, entry)
                except InputError as error:
                    refusals[step] = str(error)
            answers = {int(step): answer for step, answer in cover.answers.items()}
        return HandIn(cover.student, Homework(answers, earned, frozenset(cover.shown)), refusals)

    def challenge(self, step: int) -> Challenge:
        if (goal := self.lesson.steps[step].goal) is None:
            raise InputError("this step has no goal.")
        return Challenge(goal, set_up(self.lesson, step))

    def _run(self, members: Members, step: int, entry: _RunEntry) -> Run:
        chosen, challenge = Experiment.parse(entry.experiment), self.challenge(step)
        data = challenge.data_for(chosen.data)
        paths = {
            key: getattr(data, key) for key in ("file", "test_file") if getattr(chosen.data, key)
        }
        if chosen.data.model_dump() | paths != data.model_dump():
            raise InputError("it was trained on other data.")
        if not (dataset := next((each for d, each in self._datasets if d == data), None)):
            is_read = data.source == self.lesson.data.source
            dataset = Dataset.prepare(self._source if is_read else load_table(data), data)
            self._datasets.append((data, dataset))
        setup = Setup(chosen.changed(data=data), dataset)
        weights, epochs = members.weights("", setup.architecture), members.array("epochs", np.int64)
        curves = {n: members.array(f"curves/{n}", np.float64, epochs.shape) for n in entry.curves}
        require(not len(epochs) or "train_loss" in curves)
        best = None if entry.best_epoch is None else Best(weights, entry.best_epoch, 1e30)
        counters = entry.counters.changed(position=0, updates=0)
        return fitted(
            Run(setup, State(weights, (), counters, best, History(epochs, curves)), "last")
        )


def _not_a_hand_in(kind: Kind | None) -> str:
    return f"it is {kind}, not a hand-in." if kind else "it is no hand-in, or is damaged."
