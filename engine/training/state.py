"""Everything that training has produced, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from numpy.typing import NDArray
from pydantic import Field

from engine.common.settings import Settings
from engine.kernels.rows import Rows
from engine.networks.architecture import Weights
from engine.training.history import History
from engine.training.keyframes import Keyframe

Count = Annotated[int, Field(ge=0, le=2**56)]


class Counters(Settings):
    epoch: Count = 0  # whole epochs done
    position: Count = 0  # rows done in the present epoch
    step: Count = 0  # batches done
    updates: Count = 0  # batches done since the optimizer's memory was cleared


class Mark(Settings):
    """An edit made in the middle of a run."""

    step: Count
    epoch: float
    text: str


@dataclass(frozen=True, eq=False)
class Best:
    """The weights with the lowest validation loss so far."""

    weights: Weights
    epoch: int
    loss: float  # or minus the highest score, for a method that is judged by one


@dataclass(frozen=True, eq=False)
class State:
    weights: Weights
    slots: tuple[Weights, ...] = ()  # the optimizer's memory; empty means all zero
    counters: Counters = field(default_factory=Counters)
    best: Best | None = None
    history: History = field(default_factory=History)
    marks: tuple[Mark, ...] = ()
    damping: float | None = None  # Levenberg-Marquardt's
    order: Rows | None = None  # this epoch's, where it does not follow from the seed
    last_row: int | None = None  # when learning one row at a time
    experience: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # an agent's own arrays
    keyframes: tuple[Keyframe, ...] = ()  # since the network last changed its shape
    epochs_asked: int = 0  # by the last `train` command, and so by a bare one after it
