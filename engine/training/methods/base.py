"""The contract of a training method."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from engine.common.shapes import Indices
from engine.heads.scores import Scorer
from engine.kernels.memory import Array
from engine.kernels.program import Program
from engine.kernels.team import ThreadTeam
from engine.networks.network import Network
from engine.training.setup import Setup
from engine.training.state import State


class Workspace(NamedTuple):
    """What the trainer lends to a method."""

    network: Network
    memory: Array  # the weights, then each slot of the optimizer's memory
    clock: Indices  # laid out as in `loop`
    end_epoch: Program  # scores the weights, logs them and applies the stopping rules
    scorer: Scorer
    team: ThreadTeam


class Method(ABC):
    """A way to train. It must be deterministic, because rewinding trains again."""

    program: Program  # its compiled steps

    @staticmethod
    def refusal(setup: Setup) -> str:
        """Why it cannot train this network, or nothing if it can."""
        return ""

    @abstractmethod
    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None: ...

    @abstractmethod
    def train_towards(self, epoch: int) -> bool:
        """Train up to that epoch at most, within the clock's budget. False if it can do no more."""

    @abstractmethod
    def written_into(self, state: State) -> State:
        """The state that it began from or last wrote, with the method's own memory up to date."""
