"""A model with all that it needs to answer for new rows, and to be exported."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.data.signature import Signature
from engine.data.table import Table
from engine.experiments.decision import Decision
from engine.experiments.experiment import Experiment
from engine.heads.head import OnnxOutput
from engine.kernels.memory import Array


@dataclass(frozen=True, eq=False)
class Predictor(ABC):
    experiment: Experiment
    signature: Signature
    origin: str  # such as "the best weights (epoch 40)" or "the random forest"

    @abstractmethod
    def answers(self, x: Array) -> Numbers:
        """For each encoded row: each class's probability, or the targets in their own units."""

    def encoded(self, table: Table) -> Iterator[tuple[slice, Array]]:
        """The table as `answers` takes it, some rows at a time."""
        return self.signature.inputs.encode_pieces(table)

    def answerer(self) -> Callable[[Array], Numbers]:
        """Like `answers`, but quicker for many calls from one thread."""
        return self.answers

    @abstractmethod
    def to_onnx(self, graph: OnnxGraph, x: str) -> dict[str, OnnxOutput]:
        """The exported model's outputs by name, starting with the same values as `answers`."""

    @abstractmethod
    def has_same_answers(self, other: "Predictor") -> bool:
        """Whether they give the same answers, whichever class is then made of those."""

    @property
    @abstractmethod
    def gives_probabilities(self) -> bool:
        """Whether its answers for classes are probabilities, or only scores from 0 to 1."""

    @property
    @abstractmethod
    def parameters(self) -> int: ...

    @property
    @abstractmethod
    def work(self) -> int:
        """About how many multiplications a row takes."""

    @property
    def gives_distribution(self) -> bool:
        return False

    @property
    def holds_rows(self) -> bool:
        """Whether training rows can be read back from it."""
        return False

    @property
    def caveats(self) -> tuple[str, ...]:
        """What fell short in fitting it, each as a sentence."""
        return ()

    def features(self, x: Array, most: int) -> list[Array]:
        """Some of what it makes of the rows on the way to their answers, as [row, feature]."""
        return []

    @property
    def decision(self) -> Decision:
        return self.experiment.decision_for(self.signature)
