"""The one step of a row of text that the walk-through follows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common import latex
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.text.form import UNSCORED, TextForm
from engine.kernels.memory import Array

_QUOTED = 24  # tokens


@dataclass(frozen=True)
class TextSpot:
    form: TextForm
    step: int
    read: list[int]  # the tokens up to it
    outputs: list[int]  # the true next symbol, and then its likeliest rivals
    scores: Numbers  # of those
    surprises: Numbers  # at every step that is scored
    surprise: float  # at this one

    @classmethod
    def of(cls, dataset: Dataset, row: int, outputs: Array, most: int) -> Self:
        """The middle of the steps that are scored, as padding has no gradient."""
        form, y = dataset.problem.text, dataset.y[row].astype(int)
        assert form
        scored, scores = np.flatnonzero(y != UNSCORED), outputs.reshape(-1, len(y)).astype(float)
        step, middle = int(scored[len(scored) // 2]), len(scored) // 2
        surprises = np.logaddexp.reduce(scores[:, scored]) - scores[y[scored], scored]
        rivals = np.argsort(-scores[:, step], kind="stable").tolist()
        shown = list(dict.fromkeys([int(y[step]), *rivals]))[:most]
        read = dataset.x[row, : step + 1].astype(int).tolist()
        return cls(form, step, read, shown, scores[shown, step], surprises, surprises[middle])

    @property
    def token(self) -> int:
        return self.read[-1]

    @property
    def token_name(self) -> str:
        return self.form.labels([self.token])[0]

    @property
    def output_names(self) -> list[str]:
        return self.form.labels(self.outputs)

    @property
    def context(self) -> str:
        read = "".join(self.form.pieces(self.read[-_QUOTED:])).replace("\n", "↵")
        return (
            f"At step {self.step + 1}, it has read “{read}”, and “{self.output_names[0]}” is next."
        )

    @property
    def about_loss(self) -> str:
        return "The loss adds up each step's surprise, over the n tokens in an average row."

    def show_loss(self, loss: float) -> list[str]:
        raised = [f"e^{{{latex.value(score)}}}" for score in self.scores]
        rest = r" + \ldots" if len(self.form.symbols) > 3 else ""
        terms = latex.total(map(latex.value, self.surprises))
        return [
            rf"-\ln p = -\ln \left( {raised[0]} / ({' + '.join(raised[:3])}{rest}) \right)"
            f" = {latex.value(self.surprise)}",
            rf"L = \sum -\ln p \,/\, n = ({terms}) / {latex.value(self.form.tokens_a_row)}"
            f" = {latex.value(loss)}",
        ]
