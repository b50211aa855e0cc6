"""What a forecast expects beyond the end of its data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import ClassVar

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.progress import Progress, no_progress
from engine.data.series.backtest import step_of
from engine.data.series.panel import Panel
from engine.data.series.windows import Step, Windows
from engine.files.members import named_arrays
from engine.kernels.rows import Rows
from engine.models.predictor import Predictor
from engine.training.refitting import refit
from engine.training.run import Run
from engine.uncertainty.bands import Band

MAX_STEPS, MAX_ROWS = 10_000, 2_000_000


@dataclass(frozen=True, eq=False)
class Future:
    """The steps after the end of each series, series by series."""

    panel: Panel
    series: Rows
    steps: Rows
    moments: Numbers
    answers: Numbers  # [row, target]
    bounds: Numbers | None  # [row, lower or upper, target]
    notices: tuple[str, ...]


class Outlook:
    """A model that forecasts, with its run unless it was exported without one."""

    _latest: ClassVar["Outlook | None"] = None

    def __init__(self, source: Run | Predictor) -> None:
        self.run = source if isinstance(source, Run) else None
        self.model = source.model() if isinstance(source, Run) else source
        if not (problem := self.model.signature.problem).series:
            raise InputError(
                f"This run's task is {problem.task}, so it has no future to forecast. Train with "
                "--set data.task=forecast, or use predict."
            )
        self._final = None if self.run and problem.framing else self.model

    @classmethod
    def shared(cls, source: Run | Predictor) -> "Outlook":
        """The same one for as long as it holds, so that its final model and band are kept."""
        if not ((latest := cls._latest) and latest._is_of(source)):
            cls._latest = latest = cls(source)
        return latest

    def _is_of(self, source: Run | Predictor) -> bool:
        """Whether that would give the same forecasts. Its horizon may differ."""
        if not (self.run and isinstance(source, Run)):
            return source is self.model
        runs = self.run, source
        ours, theirs = (
            (r.dataset.source, r.experiment.changed(data=r.experiment.data.changed(horizon=None)))
            for r in runs
        )
        if self.run.fit or source.fit:
            return ours == theirs and self.run.fit is source.fit
        pairs = zip(*(named_arrays(each.weights()) for each in runs), strict=True)
        is_alike = ours == theirs and self.model.origin == source.describe_weights()
        return is_alike and all(np.array_equal(a, b) for (_, a), (_, b) in pairs)

    def refitting(self) -> Iterator[float]:
        """Fit the final model, if that is still to do, giving the share done as it goes."""
        if self.run and not self._final:
            self._final = yield from refit(self.run)

    def final(self, progress: Progress = no_progress) -> Predictor:
        """The model that goes beyond the data. The plain coding keeps the run's own."""
        for share in self.refitting():
            progress(share)
        assert self._final
        return self._final

    @cached_property
    def band(self) -> Band:
        if not self.run:
            raise InputError(
                "An interval is worked out from the held-out rows, and this model was exported "
                "without them. Use the saved run."
            )
        dataset = self.run.dataset
        return Band.calibrate(dataset.backtest, step_of_model(self.model), dataset.parts)

    def future(self, steps: int, share: float = 0, progress: Progress = no_progress) -> Future:
        """So many steps, with bounds that should hold this share of the values, if it is not 0."""
        if not self.run:
            raise InputError(
                "This model was exported without its data, so it has no end to go on from. Use the "
                "saved run, or predict for a file of the latest values and then empty rows."
            )
        source = self.run.dataset.source
        if (count := len(self.run.dataset.backtest.panel.ends)) * steps > MAX_ROWS:
            raise InputError(
                f"{steps:,} steps of {count:,} series are more than the limit of {MAX_ROWS:,} rows."
            )
        final = self.final(progress)
        panel = final.signature.problem.panel(source)
        ends, distances = np.repeat(panel.ends, steps), np.tile(np.arange(steps) + 1, count)
        answers = roll_on(final, panel, panel.series[panel.ends], panel.steps[panel.ends], steps)
        answers, series = answers.reshape(len(ends), -1), panel.series[ends]
        return Future(
            panel,
            series,
            panel.steps[ends] + distances,
            panel.framing.calendar.after(panel.moments[ends], distances),
            answers,
            self.band.bounds(answers, series, distances, share) if share else None,
            tuple(self.notices(share)),
        )

    def notices(self, share: float) -> Iterator[str]:
        problem = self.model.signature.problem
        if self.run and not self.run.has_trained:
            yield "This run has not been trained."
        if others := problem.series[len(problem.targets) :]:
            yield f"The future of “{others[0]}” is not known, so it is taken to go on as it was."
        if share and not self.band.is_held_out:
            yield "No rows are held out, so the band is from training errors: it may be too narrow."


def step_of_model(model: Predictor) -> Step:
    return step_of(model.answerer(), model.signature.inputs)


def roll_on(model: Predictor, panel: Panel, series: Rows, origins: Rows, steps: int) -> Numbers:
    """[origin, step after it, target]"""
    windows = Windows(panel, model.signature.problem.window)
    rolled = windows.roll(step_of_model(model), series, origins)
    return np.stack(list(islice(rolled, steps)), axis=1)
