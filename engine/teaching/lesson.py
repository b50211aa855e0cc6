"""What each step of a lesson sets up, and whether a run meets its goal."""

import hashlib
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.analysis.diagnosis import diagnose
from engine.common.errors import InputError
from engine.common.settings import allowed_values
from engine.data.reading.settings import Reading
from engine.data.settings import Data
from engine.data.split import PART_NAMES, TEST
from engine.experiments.experiment import Experiment
from engine.experiments.keys import by_key, with_changes
from engine.experiments.lesson_steps import Conditions, Goal
from engine.generative.fidelity import SCORES
from engine.teaching.views import VIEWS
from engine.training.run import Run

# A lesson may choose among the built-in data, but only the preset itself names a file.
_NOT_FOR_STEPS = {"steps", "format", "data", "data.file", "data.test_file"} | {
    f"data.{key}" for key in Reading.model_fields if key not in ("shape", "pretrained")
}
# A goal is not met if any other data setting has changed, unless the goal names it.
_OWN_DATA_KEYS = {"features", "inputs", "scaling", "coding"}
SCORE_MEASURES = {
    f"{part}.{name}": (number, name)
    for number, part in enumerate(PART_NAMES[:TEST])
    for name in ("loss", "accuracy", "r2", "rmse", "return", "silhouette", "agreement", *SCORES)
}
MEASURES: dict[str, Callable[[Run], Any]] = {
    "epochs": lambda run: run.state.counters.epoch,
    "best_epoch": lambda run: run.state.best and run.state.best.epoch,
    "parameters": lambda run: run.setup.architecture.parameters,
    "hidden_layers": lambda run: sum(bool(each.edges) for each in run.experiment.unrolled.layers),
    "neurons": lambda run: sum(
        getattr(each, "units", 0) for each in run.experiment.unrolled.layers
    ),
    "largest_weight": lambda run: max(
        float(np.abs(each.get("weight", 0)).max()) for each in run.weights()
    ),
    "diagnosis": lambda run: found.name if (found := diagnose(run)) else "none",
}


def lesson_key(lesson: Experiment) -> str:
    """Made from its headings, so that it is the same for any copy, wherever that is kept."""
    titles = "\n".join([lesson.title, *(step.title for step in lesson.steps)])
    return hashlib.sha256(titles.encode(errors="replace")).hexdigest()[:16]


def for_students(lesson: Experiment) -> Experiment:
    """The lesson with no answer, explanation, solution or claim."""
    steps = (
        step.changed(
            claim=None,
            goal=step.goal and step.goal.changed(solution={}),
            question=step.question and step.question.changed(answer=None, within=0, explanation=""),
        )
        for step in lesson.steps
    )
    return lesson.changed(steps=tuple(steps))


def set_up(base: Experiment, step: int) -> Experiment:
    """The preset with the changes of every step up to this one, whatever was done in between."""
    for each in base.steps[: step + 1]:
        base = with_changes(base, each.set) if each.set else base
    return base


def last_set_up(experiment: Experiment, step: int) -> int:
    """The latest step, up to this one, that starts training again."""
    return max((n for n in range(step + 1) if experiment.steps[n].set is not None), default=0)


def carried_on(base: Experiment, step: int) -> tuple[Experiment, bool]:
    """The experiment at this step with earlier goals solved, and whether it has been trained."""
    experiment, earlier = set_up(base, step), base.steps[last_set_up(base, step) : step]
    for each in earlier:
        if each.goal and each.goal.solution:
            experiment = with_changes(experiment, each.goal.solution)
    return experiment, any(each.goal or each.claim for each in earlier)


def check_steps(base: Experiment) -> None:
    """Refuse a step with a bad view, key or measure, so that it fails on opening, not in class."""
    experiment = base
    for index, step in enumerate(base.steps):
        if step.view is not None and step.view not in VIEWS:
            choices = allowed_values({"enum": VIEWS})
            raise InputError(
                f"steps.{index}.view cannot be {step.view!r:.60}. It must be {choices}."
            )
        solution = step.goal.solution if step.goal else {}
        try:
            for key in (*(step.set or ()), *solution):
                if key in _NOT_FOR_STEPS or key.startswith("steps."):
                    raise InputError(f"a step cannot set {key}.")
            experiment = with_changes(experiment, step.set) if step.set else experiment
            known = {*MEASURES, *SCORE_MEASURES, *by_key(with_changes(experiment, solution))}
            for _, name, _ in (c for each in (step.goal, step.claim) if each for c in _each(each)):
                if name not in known:
                    raise InputError(
                        f"{name} is neither a preset key nor one of "
                        f"{', '.join([*SCORE_MEASURES, *MEASURES])}."
                    )
        except InputError as error:
            raise InputError(f"steps.{index}: {error}") from None


@dataclass(frozen=True)
class Finding:
    """One condition of a goal or claim, with the value found and whether it holds."""

    name: str
    sign: str
    wanted: Any
    found: Any
    holds: bool


def findings(conditions: Conditions, run: Run) -> list[Finding]:
    gauge, signs = _Gauge(run), {"≥": operator.ge, "≤": operator.le}

    def holds(sign: str, found: Any, wanted: Any) -> bool:
        if sign in signs:
            return isinstance(found, int | float) and bool(signs[sign](found, wanted))
        return bool((list(found) if isinstance(found, tuple) else found) == wanted)

    return [
        Finding(name, sign, wanted, found := gauge.read(name), holds(sign, found, wanted))
        for sign, name, wanted in _each(conditions)
    ]


@dataclass(frozen=True)
class Challenge:
    """A goal, with the experiment that its step set up."""

    goal: Goal
    given: Experiment

    def data_for(self, chosen: Data) -> Data:
        """The step's own data, with those of a student's settings that are theirs to choose."""
        named = {
            name.removeprefix("data.")
            for _, name, _ in _each(self.goal)
            if name.startswith("data.")
        }
        free = (_OWN_DATA_KEYS | named) - {"file", "test_file"}
        return self.given.data.changed(**{key: getattr(chosen, key) for key in free})

    def findings(self, run: Run) -> list[Finding]:
        is_same = self.data_for(run.experiment.data) == run.experiment.data
        changed = [] if is_same else [Finding("data", "=", "as given", "changed", holds=False)]
        return [*changed, *findings(self.goal, run)]


def _each(conditions: Conditions) -> Iterator[tuple[str, str, Any]]:
    tables = {"≥": conditions.at_least, "≤": conditions.at_most, "=": conditions.equal}
    return ((sign, *item) for sign, table in tables.items() for item in table.items())


@dataclass(frozen=True)
class _Gauge:
    """Reads a run's scores, measures and settings by name."""

    run: Run

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return by_key(self.run.setup.spelled_out())

    def read(self, name: str) -> Any:
        if name in SCORE_MEASURES:
            part, score = SCORE_MEASURES[name]
            (scores,) = self.run.final_scores([part]).values()
            return (scores or {}).get(score)
        return MEASURES[name](self.run) if name in MEASURES else self._settings.get(name)
