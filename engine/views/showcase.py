"""What is shown of images and sequences, which have no plane: one example, and a sample."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.forecasting import Forecast, forecast
from engine.analysis.judging import Judgement
from engine.analysis.samples import Sample
from engine.analysis.traces import Trace, trace
from engine.common.numerics import Numbers
from engine.data.split import TEST
from engine.data.text.examples import padded_row, targets_of
from engine.data.text.form import UNSCORED, TextForm
from engine.heads.objective import Objective
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.kernels.program import Program
from engine.kernels.rows import Feed, Rows
from engine.networks.network import Network
from engine.networks.probe import Probe
from engine.training.run import Run
from engine.training.setup import Setup
from engine.views.sampler import Sampler

Example = int | bytes | None  # a row, encoded inputs such as a drawing, or None for any row


@dataclass(frozen=True, eq=False)
class Showcase:
    """One example's values at every layer, and the network's answers for a sample of rows."""

    row: int | None  # the example's row, or None if it was drawn
    values: list[Array]  # the example at the input and after each layer, in their shapes
    sums: list[Array | None]  # each layer's values before its activation
    answer: Numbers
    sample: Judgement
    forecast: Forecast | None  # of a series with no horizon
    trace: Trace | None  # of one with a horizon

    @property
    def x(self) -> Array:
        """The example as a row of the dataset's inputs."""
        return self.values[0].ravel()


@dataclass(frozen=True, eq=False)
class TextShowcase(Showcase):
    """Its `answer` is [step, symbol], and its `sample` is the example alone."""

    form: TextForm
    tokens: list[int]  # that the network reads, without the padding
    targets: list[int]  # for each of those, the next one, or UNSCORED
    samples: list[Sample]

    @property
    def x(self) -> Array:
        return padded_row(self.form, self.tokens)


class ShowcaseBuilder:
    def __init__(self, objective: Objective, network: Network, rows: Rows) -> None:
        self._objective, self._network, self._rows = objective, network, rows
        self._x, feed = objective.dataset.x[:1].copy(), Feed(1)
        self._passes = network.plan(self._x, feed)
        self._program = Program([feed.over(np.arange(1), self._passes.forward)])
        self._sample = Probe(network, objective.dataset.x[rows])

    def kernels(self) -> set[Kernel]:
        return self._program.kernels() | self._sample.program.kernels()

    def _follow(self, example: Example) -> tuple[int | None, list[Array], list[Array | None]]:
        """Run the example, and give its row, and its values and sums at every depth."""
        dataset, row = self._objective.dataset, None
        if isinstance(example, bytes) and len(example) == self._x.nbytes:
            self._x[0] = np.frombuffer(example, np.float32)
        else:
            is_row = (
                isinstance(example, int)
                and example < len(dataset.parts)
                and dataset.parts[example] != TEST
            )
            row = int(example) if is_row and example is not None else int(self._rows[0])
            self._x[0] = dataset.x[row]
        self._program.run()
        tensors = self._passes.tensors
        values = [np.nan_to_num(each.values[:, 0]).reshape(each.shape) for each in tensors]
        sums = [
            None if plan.sums is None else np.nan_to_num(plan.sums[:, 0]).reshape(plan.output.shape)
            for plan in self._passes.plans
        ]
        return row, values, [None, *sums]

    def build(
        self, run: Run, example: Example, series: int, *, show_test: bool, in_haste: bool
    ) -> Showcase:
        head, dataset = self._objective.head, self._objective.dataset
        row, values, sums = self._follow(example)
        if fit := run.fit:
            answer, answers = fit.answers(self._x), fit.answers(dataset.x[self._rows])
        else:
            answer, answers = head.answers(values[-1][None]), head.answers(self._sample.outputs())
        problem = dataset.problem
        return Showcase(
            row,
            values,
            sums,
            answer[0],
            Judgement(dataset, self._rows, answers),
            forecast(run.model(), dataset, show_test=show_test)
            if problem.series and not problem.horizon
            else None,
            trace(run.model(), dataset, series, show_test=show_test) if problem.horizon else None,
        )


class TextShowcaseBuilder(ShowcaseBuilder):
    def __init__(self, setup: Setup, network: Network, rows: Rows) -> None:
        """The first example is one of the longer rows, which have more to show."""
        lengths = np.sum(setup.dataset.y[rows[:40]] != UNSCORED, axis=1)
        first = np.argsort(lengths, kind="stable")[int(0.85 * len(lengths))]
        super().__init__(setup.objective, network, rows[[first]])
        self._sampler = Sampler(setup)

    def build(
        self, run: Run, example: Example, series: int, *, show_test: bool, in_haste: bool
    ) -> Showcase:
        dataset, form = run.dataset, run.dataset.problem.text
        assert form
        row, values, sums = self._follow(example)
        x = self._x[0].clip(max=len(form.symbols) - 1)  # It may be from before an edit.
        y = targets_of(form, x) if row is None else dataset.y[row]
        steps = int(np.flatnonzero(y != UNSCORED).max(initial=0)) + 1
        last = values[-1].reshape(1, -1)
        answers = run.fit.answers(self._x) if run.fit else self._objective.head.answers(last)
        rows = np.array([] if row is None else [row], np.int64)
        return TextShowcase(
            row,
            values,
            sums,
            answers[0],
            Judgement(dataset, rows, answers[: len(rows)]),
            None,
            None,
            form,
            x[:steps].astype(int).clip(min=0).tolist(),
            y[:steps].astype(int).tolist(),
            self._sampler.samples(run, in_haste=in_haste),
        )
