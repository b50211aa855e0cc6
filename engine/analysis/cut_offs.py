"""The errors that every possible cut-off would make on some rows of two classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.common.numerics import Numbers
from engine.experiments.decision import Decision

Curve = tuple[Numbers, Numbers]  # across and up


@dataclass(frozen=True, eq=False)
class CutOffs:
    """Point n calls the rows with the n highest levels positive, so point 0 calls none."""

    levels: Numbers  # the rows' different probabilities, falling
    hits: NDArray[np.intp]  # at each point
    false_alarms: NDArray[np.intp]

    @classmethod
    def of(cls, chances: Numbers, is_positive: NDArray[np.bool_]) -> Self:
        order = np.argsort(-chances)
        ends = np.flatnonzero(np.diff(chances[order], append=-1))  # Ties move together.
        hits, false_alarms = (
            np.append(0, np.cumsum(each[order])[ends]) for each in (is_positive, ~is_positive)
        )
        return cls(chances[order][ends], hits, false_alarms)

    @property
    def has_both_classes(self) -> bool:
        """The curves are undefined otherwise."""
        return bool(self.hits[-1] and self.false_alarms[-1])

    @property
    def share_positive(self) -> float:
        return float(self.hits[-1] / (self.hits[-1] + self.false_alarms[-1]))

    @property
    def roc(self) -> Curve:
        """The false and the true positive rate."""
        return self.false_alarms / self.false_alarms[-1], self.hits / self.hits[-1]

    @property
    def roc_area(self) -> float:
        false, true = self.roc
        return float(np.trapezoid(true, false))

    @property
    def precision_recall(self) -> Curve:
        """Recall and precision. With no row called positive, precision is taken as 1."""
        precision = self.hits[1:] / (self.hits + self.false_alarms)[1:]
        return self.hits / self.hits[-1], np.append(1, precision)

    @property
    def average_precision(self) -> float:
        recall, precision = self.precision_recall
        return float(np.diff(recall) @ precision[1:])

    def point_at(self, cut_off: float) -> int:
        return int(np.sum(self.levels > cut_off))

    def cut_off_at(self, point: int) -> float:
        """A cut-off that gives this point: near the middle of its gap, with few digits."""
        high, low = np.concatenate([[1], self.levels, [0]])[point : point + 2].tolist()
        rounded = (round((low + high) / 2, digits) for digits in range(2, 17))
        margin = (high - low) / 4  # An export's last digits differ, and must not change a class.
        return float(next((c for c in rounded if low + margin < c < high - margin), low))

    def costs(self, decision: Decision) -> Numbers:
        """The mean cost of a row at each point."""
        misses = self.hits[-1] - self.hits
        total = decision.miss_cost * misses + decision.false_alarm_cost * self.false_alarms
        return np.asarray(total / (self.hits[-1] + self.false_alarms[-1]))

    def cost_at(self, cut_off: float, decision: Decision) -> float:
        return float(self.costs(decision)[self.point_at(cut_off)])

    def cheapest(self, decision: Decision) -> float:
        """The cut-off that costs these rows the least."""
        reachable = self.point_at(0) + 1  # No cut-off lies below a probability of zero.
        return self.cut_off_at(int(self.costs(decision)[:reachable].argmin()))
