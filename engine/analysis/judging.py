"""A closer look at how well a model does on one part of the data."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.analysis.cut_offs import CutOffs
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.series import past_name
from engine.data.split import TRAIN
from engine.experiments.decision import USUAL_CUT_OFF, Decision, choose_classes
from engine.heads.r2 import r2
from engine.kernels.rows import Rows
from engine.models.model import Model
from engine.models.tokens import Foresight


@dataclass(frozen=True, eq=False)
class Judgement:
    """Some rows' answers beside their truth: a class's index, or each target in its own units."""

    dataset: Dataset
    rows: Rows
    answers: Numbers
    target: int = field(default=0, kw_only=True)  # whose classes it looks at
    cut_off: float = field(default=USUAL_CUT_OFF, kw_only=True)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.targets.classes_of(self.target)

    @cached_property
    def chances(self) -> Numbers:
        """[row, class]"""
        return self.dataset.targets.chances(self.answers, self.target)

    @cached_property
    def hits(self) -> NDArray[np.bool_]:
        """Whether the predicted class is the true one: [row, target]."""
        if self.dataset.targets.classes:
            return np.asarray(self.predicted_classes[:, None] == self.actual)
        return np.asarray(self.dataset.targets.likeliest(self.answers) == self.actual)

    def of_target(self, target: int) -> Self:
        return self if target == self.target else replace(self, target=target)

    def decided(self, decision: Decision) -> Self:
        """The same answers, with the classes that this decision makes of them."""
        cut_off = decision.among(self.dataset.targets.classes).cut_off_in_use
        return self if cut_off == self.cut_off else replace(self, cut_off=cut_off)

    @cached_property
    def actual(self) -> Numbers:
        return self.dataset.raw_targets(self.rows)

    @cached_property
    def actual_classes(self) -> NDArray[np.intp]:
        return self.actual[:, self.target].astype(np.intp)

    @cached_property
    def predicted_classes(self) -> NDArray[np.intp]:
        return choose_classes(self.chances, self.cut_off)

    @cached_property
    def score(self) -> float | None:
        """The mean of the targets' accuracy or R²."""
        if self.dataset.has_classes:
            return float(self.hits.mean())
        return r2(self.answers, self.actual, pooled=self.dataset.targets.are_alike)

    @cached_property
    def scores(self) -> dict[str, float | None]:
        """The score by its name, and for numbers the RMSE too."""
        error = {} if self.dataset.has_classes else {"rmse": self.rmse(None)}
        return {self.dataset.metric: self.score, **error}

    @property
    def baseline_title(self) -> str:
        """What this judgement's answers are, if it came from `baseline`."""
        if self.dataset.problem.series:
            return "Same as the last value"
        if classes := self.dataset.targets.classes:
            return f"Always guessing {classes[self.predicted_classes[0]]}"
        return "Guessing the commonest" if self.classes else "Always guessing the mean"

    def accuracy(self, target: int) -> float:
        return float(self.hits[:, target].mean())

    def errors(self, target: int | None) -> Numbers:
        """Each row's root mean square error, over one target or over all."""
        which = slice(None) if target is None else [target]
        return np.asarray(
            np.sqrt(np.square(self.answers[:, which] - self.actual[:, which]).mean(axis=1))
        )

    def rmse(self, target: int | None) -> float:
        return float(np.sqrt(np.mean(np.square(self.errors(target)))))

    def r2(self, target: int | None) -> float | None:
        which = slice(None) if target is None else [target]
        return r2(self.answers[:, which], self.actual[:, which], pooled=True)

    @cached_property
    def confusion(self) -> NDArray[np.intp]:
        """The numbers of rows, indexed [actual, predicted]."""
        count = len(self.classes)
        cells = self.actual_classes * count + self.predicted_classes
        return np.bincount(cells, minlength=count * count).reshape(count, count)

    def precision(self, number: int) -> float | None:
        said = self.confusion[:, number].sum()
        return float(self.confusion[number, number] / said) if said else None

    def recall(self, number: int) -> float | None:
        there = self.confusion[number].sum()
        return float(self.confusion[number, number] / there) if there else None

    def roc(self, number: int) -> tuple[Numbers, Numbers, float] | None:
        """One class against the rest: false and true positive rates, and the area under them."""
        cut_offs = self.cut_offs(number)
        return (*cut_offs.roc, cut_offs.roc_area) if cut_offs.has_both_classes else None

    def cut_offs(self, number: int = 1) -> CutOffs:
        """The errors at every cut-off on one class's probability."""
        return CutOffs.of(self.chances[:, number], self.actual_classes == number)

    def worst_first(
        self, target: int | None = 0, cell: tuple[int, int] | None = None
    ) -> NDArray[np.intp]:
        """Indices into `rows`: all of them, or those in one cell of the confusion matrix."""
        if not self.dataset.has_classes:
            return np.argsort(-self.errors(target), kind="stable")
        order = np.argsort(
            self.chances[np.arange(len(self.rows)), self.actual_classes], kind="stable"
        )
        if cell is None:
            return order
        in_cell = (self.actual_classes == cell[0]) & (self.predicted_classes == cell[1])
        return np.asarray(order[in_cell[order]])


@dataclass(frozen=True, eq=False)
class HorizonJudgement(Judgement):
    """Of forecasts that were each made a horizon before their row."""

    title: str = ""

    @cached_property
    def actual(self) -> Numbers:
        return self.dataset.backtest.actual(self.rows)

    @cached_property
    def score(self) -> float | None:
        return self.r2(None)

    @property
    def baseline_title(self) -> str:
        return self.title

    def r2(self, target: int | None) -> float | None:
        if (variances := self.dataset.backtest.variances(self.rows)) is None:
            return None
        which = slice(None) if target is None else [target]
        return float(1 - np.mean((np.square(self.answers - self.actual) / variances)[:, which]))


@dataclass(frozen=True, eq=False)
class TokenJudgement(Judgement):
    """Of text. Its answers are the surprise at each step."""

    foresight: Foresight

    @classmethod
    def of(cls, dataset: Dataset, rows: Rows, foresight: Foresight) -> Self:
        return cls(dataset, rows, foresight.surprise, foresight)

    @cached_property
    def scores(self) -> dict[str, float | None]:
        assert self.dataset.problem.text
        return self.foresight.scores(self.dataset.problem.text)

    @cached_property
    def score(self) -> float | None:
        return self.scores[self.dataset.metric]

    @property
    def baseline_title(self) -> str:
        return "Counting pairs (a bigram)"


def judge(model: Model, dataset: Dataset, rows: Rows) -> Judgement:
    if form := dataset.problem.text:
        foresight = Foresight.of(model, form, dataset.x[rows], dataset.y[rows])
        return TokenJudgement.of(dataset, rows, foresight)
    if dataset.problem.horizon:
        rows = dataset.backtest.scored(rows)
        return HorizonJudgement(dataset, rows, dataset.backtest.answers(model.answers, rows))
    return Judgement(dataset, rows, model.answers(dataset.x[rows]))


def baselines(dataset: Dataset, rows: Rows) -> list[Judgement]:
    """Every answer that learns nothing. A forecast has its last value, and perhaps last season."""
    if dataset.problem.text:
        return [TokenJudgement.of(dataset, rows, Foresight.of_bigram(dataset, rows))]
    if not dataset.problem.horizon:
        return [_plain_baseline(dataset, rows)]
    found = dataset.backtest.baselines(rows := dataset.backtest.scored(rows))
    return [HorizonJudgement(dataset, rows, answers, title) for title, answers in found.items()]


def baseline(dataset: Dataset, rows: Rows) -> Judgement:
    """The baseline to beat: the best of them on these rows."""
    found = baselines(dataset, rows)
    return max(found, key=lambda each: each.score or 0) if len(found) > 1 else found[0]


def _plain_baseline(dataset: Dataset, rows: Rows) -> Judgement:
    """The training rows' commonest class or their mean; for a forecast, the value before."""
    if dataset.problem.series:
        inputs = dict(zip(dataset.input_names, dataset.inputs.inputs, strict=True))
        last = [inputs[past_name(name, 1)] for name in dataset.targets.names]
        return Judgement(
            dataset,
            rows,
            np.column_stack([each.values(dataset.table[each.name])[rows] for each in last]),
        )
    is_train = dataset.parts == TRAIN
    if classes := dataset.targets.classes:
        counts = np.bincount(dataset.y[is_train, 0].astype(int), minlength=len(classes))
        answer = counts / counts.sum()
    else:  # The mean of a yes/no target is its probability.
        answer = dataset.y.mean(axis=0, where=is_train[:, None], dtype=float)
        answer = scaler.unscale(answer) if (scaler := dataset.targets.scaler) else answer
    return Judgement(dataset, rows, np.broadcast_to(answer, (len(rows), len(answer))))
