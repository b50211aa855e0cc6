"""The contract of a training method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.data.split import PART_NAMES
from engine.experiments.training import Training
from engine.heads.scores import Scorer, Scores
from engine.kernels.compiler import Kernel
from engine.kernels.program import Program
from engine.networks.layers.base import LayerWeights
from engine.networks.network import Network
from engine.networks.optimizers import OPTIMIZERS
from engine.training.loop import BUDGET, EPOCH, POSITION, STEP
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

    @staticmethod
    def scores(
        setup: Setup, network: Network, state: State, parts: Iterable[int]
    ) -> dict[str, Scores | None]:
        """Those of the network's weights, by the name of each part."""
        scorer = Scorer(network, setup.objective)
        return {PART_NAMES[part]: scorer.prepare(setup.dataset.rows(part))() for part in parts}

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


class ScoredMethod(Method):
    """A method with its own loss. Its program stops after each epoch, to be scored."""

    _setup: Setup
    _clock: Indices

    unused = (
        *("loss", "class_weights", "variational", "prior_spread", "warm_up"),
        *("shuffle", "hardest_first", "input_noise", "shift", "rotation"),
        *("target_loss", "min_gradient", "min_change"),
    )

    @staticmethod
    def refusal(setup: Setup) -> str:
        training, title = setup.experiment.training, setup.experiment.method.title
        if not OPTIMIZERS[training.optimizer].is_stepwise:
            return f"{title} needs an optimizer that takes batches."
        used = (
            key for key in ScoredMethod.unused if getattr(training, key) != getattr(Training(), key)
        )
        return next((f"training.{key} is not for {title}: leave it out." for key in used), "")

    def train_towards(self, epoch: int) -> bool:
        self.program.run()
        if self._clock[POSITION] >= self._setup.epoch_rows:
            self._clock[POSITION] = 0
            self._clock[EPOCH] += 1
            self.recorder.end_epoch()
        return True


class RoundMethod(Method):
    """For a model with no layers, which each epoch improves by one round on all the rows."""

    _workspace: Workspace

    unused = tuple(
        Training.model_fields.keys() - {"epochs", "keep", "patience", "target_loss", "min_change"}
    )

    @abstractmethod
    def _improved(self, weights: LayerWeights) -> dict[str, Numbers] | None:
        """Its weights after a round, or None if they can get no better."""

    def train_towards(self, epoch: int) -> bool:
        network, clock = self._workspace.network, self._workspace.clock
        (weights,) = network.architecture.views(network.memory)
        if (improved := self._improved(weights)) is None:
            return False
        for name, values in improved.items():
            weights[name][...] = values
        clock[[EPOCH, STEP]] += 1
        clock[POSITION], clock[BUDGET] = 0, clock[BUDGET] - 1
        self.recorder.end_epoch()
        return True
