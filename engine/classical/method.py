"""The settings that `[method]` holds, whatever its kind."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from engine.common.settings import Settings
from engine.common.words import spelled
from engine.data.dataset import Dataset


class MethodSettings(Settings):
    kind: str

    title: ClassVar[str]
    help: ClassVar[str]
    trainer: ClassVar[str] = ""  # of `training/methods`, if the optimizer does not choose
    brings_network: ClassVar[bool] = False  # Its layers and training would suit no other method.
    is_network: ClassVar[bool] = True  # If not, a page of its own has the canvas's place.
    layers_refusal: ClassVar[str] = ""  # why it can have no hidden layer, if it cannot
    unlearnt: ClassVar[tuple[str, ...]] = ()  # the keys that training does not depend on
    lesser: ClassVar[tuple[str, ...]] = ()  # the keys that come last in its form
    unused: ClassVar[tuple[str, ...]] = ()  # keys of `training`, beside those of its trainer

    def refusal(self, dataset: Dataset) -> str:
        """Why it cannot be used on this data, in words that follow its title, or nothing."""
        return ""

    def reason_unused(self, key: str, dataset: Dataset) -> str:
        """Why one of its settings has no effect on this data, or nothing."""
        return ""

    @property
    def in_a_sentence(self) -> str:
        return f"the {self.title[0].lower()}{self.title[1:]}"

    @property
    def described(self) -> str:
        """With the settings that a form shows, as in "the decision tree (depth 6)"."""
        titled = (
            (field.title, key) for key, field in type(self).model_fields.items() if field.title
        )
        values = [f"{t[0].lower()}{t[1:]} {spelled(getattr(self, key))}" for t, key in titled]
        return self.in_a_sentence + (f" ({', '.join(values)})" if values else "")

    @property
    def about(self) -> str:
        """A sentence or two for the window."""
        return self.help

    def is_like(self, other: "MethodSettings") -> bool:
        """Whether they differ at most in having a final fit."""
        return self.model_dump(exclude={"all_rows"}) == other.model_dump(exclude={"all_rows"})

    def applies_to(self, dataset: Dataset) -> bool:
        return not self.refusal(dataset)


class LiveMethod(MethodSettings):
    """A method that moves the weights of the experiment's layers, a batch at a time."""


class Usual(NamedTuple):
    """The settings that suit a method on some data, for whatever a preset leaves open."""

    layers: list[Any]
    training: dict[str, Any]
    method: dict[str, Any]


class SelfContainedMethod(LiveMethod, ABC):
    """A method for one task, which brings layers and training settings that suit the data."""

    brings_network = True
    task: ClassVar[str]

    @abstractmethod
    def usual_for(self, dataset: Dataset, epochs: int | None) -> Usual:
        """`epochs` are those that have been asked for, if any."""


class LayerlessMethod(SelfContainedMethod, ABC):
    """It has neither layers nor an optimizer. Each epoch is one round of a rule of its own."""

    is_network, layers_refusal = False, "This method has no layers: leave them out."


class FittedMethod(MethodSettings):
    """A method that is fitted in one go, rather than trained live."""

    all_rows: bool = Field(
        False,
        description="Also make a final fit on all the rows, for predictions and exports. The "
        "scores stay those of the fit on the training rows.",
    )

    is_network = False
    predicts: ClassVar[tuple[str, ...]] = ("classes", "numbers")

    def refusal(self, dataset: Dataset) -> str:
        if dataset.task.predicts in self.predicts:
            return ""
        return f"predicts {' or '.join(self.predicts)}, and the task here is {dataset.task.name}"
