"""How the probabilities of two classes become a choice between them."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from engine.common.numerics import Numbers
from engine.common.settings import Settings

USUAL_CUT_OFF = 0.5


class Decision(Settings):
    """It changes no weight, and has no effect unless one target has two classes."""

    cut_off: Annotated[float, Field(ge=0, le=1)] | None = Field(
        None,
        title="Cut-off",
        description="The second class is predicted where its probability is above this. By "
        "default, the false alarm's cost over the sum of the two costs, corrected for any class "
        "weights.",
    )
    miss_cost: float = Field(
        1.0,
        gt=0,
        le=1e12,
        title="Cost of a miss",
        description="What it costs to take a row of the second class for the first.",
    )
    false_alarm_cost: float = Field(
        1.0,
        gt=0,
        le=1e12,
        title="Cost of a false alarm",
        description="What it costs to take a row of the first class for the second.",
    )

    @property
    def cut_off_in_use(self) -> float:
        """If none is set, the one with the least expected cost, given true probabilities."""
        if self.cut_off is not None:
            return self.cut_off
        return self.false_alarm_cost / (self.false_alarm_cost + self.miss_cost)

    @property
    def has_costs(self) -> bool:
        """Whether the cost a row says more than the share of errors does."""
        return (self.miss_cost, self.false_alarm_cost) != (1, 1)

    def tilted(self, factor: float) -> Self:
        """For a model whose odds of the second class are so many times the true ones.

        Without costs, the tilt is what the class weights were chosen for, and it stays.
        """
        if self.cut_off is not None or not self.has_costs or factor == 1:
            return self
        false_alarm = factor * self.false_alarm_cost
        return self.changed(cut_off=false_alarm / (false_alarm + self.miss_cost))

    def among(self, classes: tuple[str, ...]) -> Self:
        """The decision that holds for these classes: the usual one, unless there are two."""
        return self if len(classes) == 2 else type(self)()


def choose_classes(chances: Numbers, cut_off: float) -> NDArray[np.intp]:
    """Each row's class: the likeliest, or of two, the second where it is above the cut-off."""
    if cut_off == USUAL_CUT_OFF:
        return np.asarray(chances.argmax(axis=1))
    return (chances[:, 1] > cut_off).astype(np.intp)
