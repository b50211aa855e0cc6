"""Which inputs a model relies on."""

from collections.abc import Callable

import numpy as np

from engine.analysis.judging import Judgement
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.models.predictor import Predictor

_IMPORTANCE_MULTIPLICATIONS = 2e9


def permutation_importance(
    model: Predictor, dataset: Dataset, rows: Rows, target: int = 0
) -> dict[str, float]:
    """How much the score falls when one input is shuffled among the rows."""
    if dataset.is_shaped:  # One pixel or step matters little by itself: saliency says more.
        return {}
    affordable = int(_IMPORTANCE_MULTIPLICATIONS / len(dataset.input_names) / model.work)
    return score_falls(model.answerer(), dataset, rows, target, affordable)


def score_falls(
    answers: Callable[[Array], Numbers], dataset: Dataset, rows: Rows, target: int, affordable: int
) -> dict[str, float]:
    """The permutation importance of each input to any model's answers, on about so many rows."""
    random = np.random.default_rng(0)
    # Few rows are used several times over, which steadies the result; of many, a sample is used.
    rows = np.resize(random.permutation(rows), min(max(affordable, 100), 2000, 5 * len(rows)))
    raw = dataset.inputs.cells(dataset.table.keep(rows))

    def score(values: Numbers) -> float:
        judgement = Judgement(dataset, rows, answers(dataset.inputs.encode(values)))
        measure = judgement.accuracy if dataset.has_classes else judgement.r2
        return measure(min(target, len(dataset.targets.names) - 1)) or 0.0

    intact, falls = score(raw), {}
    for index, name in enumerate(dataset.input_names):
        kept = raw[:, index].copy()
        raw[:, index] = random.permutation(kept)
        falls[name] = intact - score(raw)
        raw[:, index] = kept
    return falls
