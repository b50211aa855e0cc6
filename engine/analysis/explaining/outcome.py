"""Which number is explained: one target's value, or the probability of one of its classes."""

from dataclasses import dataclass, replace
from typing import Self

from engine.common.numerics import Numbers
from engine.data.signature import Signature
from engine.data.target_encoding import TargetEncoding
from engine.experiments.decision import USUAL_CUT_OFF, choose_classes


@dataclass(frozen=True)
class Outcome:
    target: int = 0
    class_index: int | None = None  # None for a number, or for whichever class is predicted

    def settled(
        self, targets: TargetEncoding, answer: Numbers, cut_off: float = USUAL_CUT_OFF
    ) -> Self:
        """This outcome, with an open class taken from a model's answer for one row."""
        if self.class_index is not None or not targets.class_lists:
            return self
        chances = targets.chances(answer[None], self.target)
        return replace(self, class_index=int(choose_classes(chances, cut_off)[0]))

    def of(self, targets: TargetEncoding, answers: Numbers) -> Numbers:
        """Its value in each row of a model's answers. Its class, if any, must be settled."""
        if not targets.class_lists:
            return answers[..., self.target].astype(float)
        assert self.class_index is not None
        return targets.chances(answers, self.target)[..., self.class_index].astype(float)


def refusal(signature: Signature) -> str:
    """Why predictions of this kind cannot be explained by column, or nothing."""
    if signature.problem.series:
        return "this run is a forecast, and only predictions from a table's columns are explained."
    if signature.inputs.pretrained:
        return (
            "this run reads photos, and only predictions from a table's columns are explained. "
            "The window and the report have heat maps."
        )
    if signature.inputs.shape:
        return (
            "this run reads images or sequences, and only predictions from a table's columns are "
            "explained. For classes, the window has Explore › Saliency and fooling."
        )
    if not signature.task.is_supervised:
        return f"this run {signature.task.activity}, so it has no prediction to explain."
    return ""
