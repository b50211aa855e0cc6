"""A model's answers for the rows that it is scored on, for the result to draw while it trains."""

from engine.analysis.judging import Judgement, judge
from engine.data.dataset import Dataset
from engine.data.split import TEST
from engine.experiments.experiment import Experiment
from engine.models.model import Model

_MOST_ROWS_IN_HASTE, _MOST_VALUES_IN_HASTE, _FEWEST_ROWS = 4000, 1_000_000, 100


def is_judged_live(experiment: Experiment, dataset: Dataset) -> bool:
    """Whether the result offers predicted against actual, or the confusion matrix."""
    return experiment.data.has_columns and not dataset.is_shaped and dataset.task.is_supervised


class HeldOut:
    """The judged part's rows and, once the user has asked to see them, the test rows."""

    def __init__(self, dataset: Dataset, *, show_test: bool) -> None:
        self._dataset = dataset
        parts = (dataset.judged_part, *([TEST] if show_test else []))
        self._rows = {part: rows for part in parts if len(rows := dataset.rows(part))}
        affordable = max(_MOST_VALUES_IN_HASTE // dataset.x.shape[1], _FEWEST_ROWS)
        most = min(affordable, _MOST_ROWS_IN_HASTE)
        self._samples = {part: dataset.sample(part, most) for part in self._rows}

    def judge(self, model: Model, *, in_haste: bool) -> dict[int, Judgement]:
        """By part. In haste, a large part is judged on a fixed sample of its rows."""
        rows = self._samples if in_haste else self._rows
        return {part: judge(model, self._dataset, each) for part, each in rows.items()}
