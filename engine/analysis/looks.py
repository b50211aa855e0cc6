"""The closer looks that a view can ask for. None of them changes a run."""

from dataclasses import dataclass
from typing import Protocol

from engine.analysis.judging import Judgement, judge, permutation_importance
from engine.analysis.over_time import LayersOverTime, layers_over_time
from engine.analysis.plane import Plane
from engine.analysis.spaces import LossSurface, Scene, hidden_spaces, loss_surface, whitening_steps
from engine.analysis.walkthrough import Walkthrough
from engine.editing import WeightPlace
from engine.network import Network
from engine.training.run import Run


class Look(Protocol):
    def take(self, run: Run, network: Network, plane: Plane) -> object:
        """`network` has the weights that are being shown. None means nothing to see."""


@dataclass(frozen=True)
class Judged:
    judgement: Judgement
    importance: dict[str, float]


@dataclass(frozen=True)
class JudgeLook:
    part: int
    target: int = 0

    def take(self, run: Run, network: Network, plane: Plane) -> Judged | None:
        objective, rows = run.setup.objective, run.dataset.rows(self.part)
        if not len(rows):
            return None
        return Judged(
            judge(network, objective, rows),
            permutation_importance(network, objective, rows, self.target),
        )


@dataclass(frozen=True)
class BackpropLook:
    row: int

    def take(self, run: Run, network: Network, plane: Plane) -> Walkthrough | None:
        return Walkthrough(run, self.row) if self.row < len(run.dataset.parts) else None


@dataclass(frozen=True)
class HiddenSpaceLook:
    def take(self, run: Run, network: Network, plane: Plane) -> list[Scene]:
        return hidden_spaces(run, network, plane)


@dataclass(frozen=True)
class WhiteningLook:
    def take(self, run: Run, network: Network, plane: Plane) -> list[Scene]:
        return whitening_steps(run, plane)


@dataclass(frozen=True)
class WeightSpaceLook:
    pair: tuple[WeightPlace, WeightPlace] | None

    def take(self, run: Run, network: Network, plane: Plane) -> LossSurface | None:
        if not all(place.exists_in(network.architecture) for place in self.pair or ()):
            return None
        return loss_surface(run, network.architecture.read(network.memory), self.pair)


@dataclass(frozen=True)
class LayersLook:
    def take(self, run: Run, network: Network, plane: Plane) -> LayersOverTime:
        return layers_over_time(run)
