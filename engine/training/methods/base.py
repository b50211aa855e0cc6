"""The contract of a training method."""

from abc import ABC, abstractmethod
from typing import ClassVar

from engine.kernels.compiler import Kernel
from engine.kernels.program import Program
from engine.training.recorder import Recorder
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.workspace import Workspace


class Method(ABC):
    """A way to train. It must be deterministic, because rewinding trains again."""

    program: Program  # its compiled steps
    recorder: Recorder

    unused: ClassVar[tuple[str, ...]] = ()  # the keys of `training` that mean nothing to it

    @staticmethod
    def refusal(setup: Setup) -> str:
        """Why it cannot train this network, or nothing if it can."""
        return ""

    @abstractmethod
    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None: ...

    def kernels(self) -> set[Kernel]:
        return self.program.kernels()

    @abstractmethod
    def train_towards(self, epoch: int) -> bool:
        """Train up to that epoch at most, within the clock's budget. False if it can do no more."""

    def written_into(self, state: State) -> State:
        """The state that it began from or last wrote, with the method's own memory up to date."""
        return state
