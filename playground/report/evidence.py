"""The measurements that several sections of the report share."""

from dataclasses import dataclass
from functools import cached_property

from engine.analysis.importance import score_falls
from engine.analysis.judging import Judgement, baseline, judge
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments.decision import Decision
from engine.models.model import Model
from widgets.toolkit.wording import in_units, score_text

PART_WORDS = {TRAIN: "training", VALIDATION: "validation", TEST: "test"}
MOST_TARGETS, MOST_SHUFFLED = 6, 500

_MOST_ANSWERS, _SHUFFLED_VALUES = 10_000_000, 50_000_000


@dataclass(frozen=True, eq=False)
class Evidence:
    model: Model
    dataset: Dataset
    decision: Decision
    description: str  # of the model, as a sentence
    warnings: tuple[str, ...]  # about its training

    @cached_property
    def judgements(self) -> dict[int, Judgement]:
        """By each part that has rows. Of a huge part, a sample is judged."""
        targets = self.dataset.targets
        most = _MOST_ANSWERS // len(targets.classes or targets.names)
        rows = {part: self.dataset.sample(part, most) for part in PART_WORDS}
        return {
            part: judge(self.model, self.dataset, r).decided(self.decision)
            for part, r in rows.items()
            if len(r)
        }

    @property
    def part(self) -> int:
        """The part that the report judges by: the one that training had least to do with."""
        return max(self.judgements)

    @property
    def judgement(self) -> Judgement:
        return self.judgements[self.part]

    @cached_property
    def baseline(self) -> Judgement:
        return baseline(self.dataset, self.judgement.rows)

    @property
    def targets(self) -> range:
        """Those that are looked at one by one. None are if they make up one picture or row."""
        targets = self.dataset.targets
        is_whole = targets.are_alike or not self.dataset.task.is_supervised
        return range(0 if is_whole else min(len(targets.names), MOST_TARGETS))

    @property
    def has_images(self) -> bool:
        return self.dataset.inputs.takes_pictures

    @cached_property
    def importances(self) -> dict[int, dict[str, float]]:
        """By target, the score lost by shuffling each input, largest first."""
        dataset, count = self.dataset, len(self.dataset.input_names)
        if count > MOST_SHUFFLED or (dataset.is_shaped and not dataset.problem.series):
            return {}
        affordable = _SHUFFLED_VALUES // (count * len(dataset.inputs.labels))
        found = {
            target: score_falls(
                self.model.answers, dataset, self.judgement.rows, target, affordable
            )
            for target in self.targets
        }
        return {
            target: dict(sorted(falls.items(), key=lambda item: -item[1]))
            for target, falls in found.items()
        }

    def score(self, value: float | None) -> str:
        return score_text(self.dataset.metric, value)

    def amount(self, value: float, target: int) -> str:
        """A value of a numeric target, with the unit that its column was written in."""
        column = self.dataset.signature.table.by_name[self.dataset.targets.names[target]]
        return with_unit(in_units(value, column.spread or 1.0), column.unit)


def with_unit(figure: str, unit: str | None) -> str:
    return f"{figure} {unit}" if unit else figure
