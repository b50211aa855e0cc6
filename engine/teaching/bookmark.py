"""A student's position in a lesson."""

from dataclasses import dataclass, replace
from typing import Self

from engine.experiments.controls import Controls
from engine.experiments.experiment import Experiment
from engine.training.run import Run
from engine.training.setup import Setup

_WORDS = ("title", "description")


@dataclass(frozen=True)
class Bookmark:
    start: Setup  # the preset that every step is set up from
    step: int = 0
    set_up_for: int | None = 0  # the step whose settings the open run began with
    is_amended: bool = False  # whether the lesson was edited since it was opened or saved
    needs_title: bool = False  # Its steps were written here, and it has not been named since.
    solved: frozenset[int] = frozenset()  # the goals that this run met for the student

    @classmethod
    def at_start(cls, setup: Setup) -> Self | None:
        steps = setup.experiment.steps
        return cls(setup, set_up_for=0 if steps[0].set is None else None) if steps else None

    @property
    def lesson(self) -> Experiment:
        return self.start.experiment

    def after_edit(self, old: Experiment, new: Experiment) -> Self | None:
        """The bookmark after an edit. Renaming, hiding and locking apply to the whole lesson."""
        if not new.steps:
            return None
        words = {key: getattr(new, key) for key in _WORDS if getattr(new, key) != getattr(old, key)}
        if old == new or old.changed(**words, controls=new.controls) != new:
            return self
        names = {
            kind: _changed_alike(*(getattr(e.controls, kind) for e in (self.lesson, old, new)))
            for kind in Controls.model_fields
        }
        lesson = self.lesson.changed(**words, controls=Controls.parse(names))
        start, needs_title = replace(self.start, experiment=lesson), self.needs_title and not words
        return replace(self, start=start, is_amended=True, needs_title=needs_title)

    def settings_shown(self, run: Run) -> Setup:
        """The open settings. After the first step they omit the steps, which build on the start."""
        if self.step == 0:
            return run.setup
        return replace(run.setup, experiment=run.experiment.changed(steps=()))

    def start_to_save(self, run: Run) -> Setup:
        """The setup that the lesson starts with. On the first step, that is the open one."""
        return self.start if self.step else run.setup


def _changed_alike(names: tuple[str, ...], old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    """`names` with the change from `old` to `new`, so that a step's own locks do not spread."""
    kept = [name for name in names if name in new or name not in old]
    return kept + [name for name in new if name not in old and name not in kept]
