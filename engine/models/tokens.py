"""How well a model foresees the tokens of some rows."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.text.form import TextForm
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.models.model import Model

_PIECE_VALUES, _LEAST_CHANCE = 4_000_000, 1e-30


class Foresight(NamedTuple):
    """Each is [row, step]. A step that is not scored has no surprise, and counts as right."""

    surprise: Numbers  # −log of the chance given to the true token, in nats
    is_right: NDArray[np.bool_]  # whether the true token was the likeliest
    is_scored: NDArray[np.bool_]

    @classmethod
    def of(cls, model: Model, form: TextForm, x: Array, y: Array) -> Self:
        true, chances, likeliest = y.astype(np.int64).clip(min=0), [], []
        for rows in pieces(len(x), form):
            answers = model.answers(x[rows])
            chances.append(np.take_along_axis(answers, true[rows, :, None], axis=2)[..., 0])
            likeliest.append(answers.argmax(axis=2))
        return cls._of(np.vstack(chances), np.vstack(likeliest) == true, y)

    @classmethod
    def of_bigram(cls, dataset: Dataset, rows: Rows) -> Self:
        bigram, y = dataset.bigram, dataset.y[rows]
        before, true = dataset.x[rows].astype(np.int64), y.astype(np.int64).clip(min=0)
        return cls._of(bigram.chances(before, true), bigram.likeliest()[before] == true, y)

    @classmethod
    def _of(cls, chances: Numbers, is_right: NDArray[np.bool_], y: Array) -> Self:
        surprise = np.where(y >= 0, -np.log(chances.clip(min=_LEAST_CHANCE)), 0)
        return cls(surprise, is_right | (y < 0), y >= 0)

    def scores(self, form: TextForm) -> dict[str, float | None]:
        """Nats a token, and the share that is right: of tokens, or of whole translations."""
        hits = self.is_right.all(axis=1) if form.has_source else self.is_right[self.is_scored]
        return {"loss": float(self.surprise[self.is_scored].mean()), "accuracy": float(hits.mean())}


def pieces(rows: int, form: TextForm) -> list[slice]:
    """Runs of rows whose probabilities take little memory."""
    step = max(_PIECE_VALUES // (form.steps * len(form.symbols)), 16)
    return [slice(first, first + step) for first in range(0, rows, step)]
