"""One training from the start, in a form that can be sent to a worker."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.analysis.acting.maps import PolicyMap, map_of
from engine.analysis.grouping.scene import GroupScene, group_scene
from engine.analysis.plane import Axes, Plane, make_plane
from engine.analysis.samples import sample_texts
from engine.analysis.slices import Surface, run_surface
from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.data.builtin import BUILTIN
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.split import TRAIN, VALIDATION, Parts
from engine.data.splitting.dealing import Split
from engine.data.table import Table
from engine.data.tasks import pose_problem
from engine.experiments.experiment import Experiment
from engine.experiments.keys import Changes, with_changes
from engine.heads.acting import AgentEnds
from engine.heads.scores import Scores
from engine.kernels.memory import Array
from engine.models.generator import Drawing, Generator
from engine.models.groups import GroupModel
from engine.networks.architecture import Weights
from engine.training.fitting import FITTED, fitted
from engine.training.planned import train_as_planned
from engine.training.run import Run
from engine.training.setup import Setup

# These leave every row in its part.
_ENCODING_KEYS = {"scaling", "coding", "features", "inputs", "window", "shape"}

Drawn = Array | PolicyMap | GroupScene  # An array is a generator's samples, scaled as the data is.


@dataclass(frozen=True, eq=False)
class Outcome:
    """A trial's result. The test rows are never scored, so they can choose nothing."""

    stopped: str  # as for `train`, or "refused"
    epochs: int = 0
    parameters: int = 0
    train: Scores | None = None
    validation: Scores | None = None
    surface: Surface | None = None
    refusal: str = ""
    samples: tuple[str, ...] = ()  # of text, in place of a surface
    drawn: Drawn | None = None  # in place of one

    @property
    def judged(self) -> Scores | None:
        return self.validation or self.train


@dataclass(frozen=True, eq=False)
class Trial:
    experiment: Experiment
    source: Table | None = None  # None if the experiment makes its own
    parts: Parts | None = None
    axes: Axes | None = None  # of the picture that is wanted, if one is
    split: Split | None = None  # that the parts follow

    @classmethod
    def of(cls, setup: Setup, changes: Changes, axes: Axes | None = None) -> Self:
        """A trial of the setup with other settings, and every row in the part that it has now."""
        experiment, dataset = with_changes(setup.experiment, changes), setup.dataset
        old, data = setup.experiment.data, experiment.data
        changed = {key for key, value in data if value != getattr(old, key)}
        if changed - _ENCODING_KEYS:
            _check_makes_new_rows(data, changed)
            return cls(experiment, axes=axes)
        parts = dataset.parts
        if "window" in changed:
            if dataset.problem.text:
                raise _moves_rows("window")
            by_source_row = np.full(len(dataset.source), TRAIN, np.uint8)
            by_source_row[dataset.source_rows] = parts
            parts = by_source_row[pose_problem(dataset.source, data).usable(dataset.source)[1]]
        return cls(experiment, dataset.source, parts, axes, dataset.split)

    def setup(self) -> Setup:
        if self.source is None:
            return Setup.load(self.experiment)
        dataset = Dataset.prepare(self.source, self.experiment.data, self.parts, self.split)
        return Setup(self.experiment, dataset)

    def with_training(self, **changes: object) -> Self:
        training = self.experiment.training.changed(**changes)
        return replace(self, experiment=self.experiment.changed(training=training))

    def train(self, progress: Progress = no_progress) -> tuple[Run, str]:
        run = Run.start(self.setup())
        return (
            train_as_planned(run, progress)
            if run.setup.is_live
            else (fitted(run, progress), FITTED)
        )

    def weights(self) -> Weights | None:
        """Train and give the weights, or None if training diverged. A task for a worker."""
        run, stopped = self.train()
        return None if stopped == "diverged" else run.weights()

    def __call__(self) -> Outcome:
        try:
            run, stopped = self.train()
        except InputError as error:
            return Outcome("refused", refusal=str(error))
        outcome = Outcome(stopped, run.state.counters.epoch, run.model().parameters)
        if stopped == "diverged":
            return outcome
        train, validation = run.final_scores((TRAIN, VALIDATION)).values()
        surface = None
        if self.axes is not None and run.dataset.problem.text:
            outcome = replace(outcome, samples=sample_texts(run.model(), run.dataset))
        if self.axes is not None and not run.setup.predicts:
            plane = make_plane(run.dataset, self.axes, run.experiment.data.extent)
            outcome = replace(outcome, drawn=drawn_by(run, plane))
        elif self.axes is not None and not run.dataset.is_shaped:
            plane = make_plane(run.dataset, self.axes, run.experiment.data.extent)
            surface = run_surface(run, plane, 48)
        return replace(outcome, train=train, validation=validation, surface=surface)


def drawn_by(run: Run, plane: Plane) -> Drawn:
    """For a small picture of a model that does not predict."""
    if isinstance(ends := run.setup.ends, AgentEnds):
        return map_of(ends, run.network(), ends.world.axes)
    if isinstance(model := run.model(), GroupModel):
        return group_scene(model, plane)
    generator = Generator.of(model)
    return Drawing(generator, generator.seeds(16 if generator.space.is_picture else 512)).encoded()


def has_same_rows(one: Data, other: Data) -> bool:
    keys = Data.model_fields.keys() - (_ENCODING_KEYS - {"window"})
    return all(getattr(one, key) == getattr(other, key) for key in keys)


def _check_makes_new_rows(data: Data, changed: set[str]) -> None:
    generator_settings = set(BUILTIN[data.builtin].generator_settings) if data.builtin else set()
    if "builtin" in changed and "split" not in changed:
        return
    if (
        moving := changed
        - _ENCODING_KEYS
        - generator_settings
        - ({"seed"} if generator_settings else set())
    ):
        raise _moves_rows(min(moving))


def _moves_rows(key: str) -> InputError:
    return InputError(
        f"data.{key} cannot be varied: the trials must share their rows, so that no test row helps "
        "to choose among them."
    )
