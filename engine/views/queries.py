"""The closer looks that a view can ask for. None of them changes a run."""

import functools
from dataclasses import dataclass
from typing import Protocol

from engine.analysis.autoencoding import CodeSpace, code_space
from engine.analysis.importance import permutation_importance
from engine.analysis.judging import Judgement, judge
from engine.analysis.loss_surface import LossSurface, loss_surface
from engine.analysis.over_time import LayersOverTime, layers_over_time
from engine.analysis.plane import Axes, Plane, make_plane
from engine.analysis.saliency import Attack, attack
from engine.analysis.spaces import Scene, hidden_spaces, whitening_steps
from engine.analysis.through_time import ThroughTime, through_time
from engine.analysis.walkthrough import Walkthrough
from engine.comparing.summaries import Portrait, portray_run
from engine.experiments.editing import WeightPlace
from engine.networks.network import Network
from engine.training.run import MAX_PINS, Run
from engine.views.showcase import Showcase


@dataclass(frozen=True)
class Sight:
    run: Run
    network: Network  # with the weights that are being shown
    plane: Plane
    showcase: Showcase | None


class Look(Protocol):
    def take(self, sight: Sight) -> object:
        """None means nothing to see."""


@dataclass(frozen=True)
class Judged:
    judgement: Judgement
    importance: dict[str, float]


@dataclass(frozen=True)
class JudgeLook:
    part: int
    target: int | None = 0  # None for all together

    def take(self, sight: Sight) -> Judged | None:
        objective, rows = sight.run.setup.objective, sight.run.dataset.rows(self.part)
        if not len(rows):
            return None
        return Judged(
            judge(sight.network, objective, rows),
            permutation_importance(sight.network, objective, rows, self.target or 0),
        )


@dataclass(frozen=True)
class BackpropLook:
    row: int

    def take(self, sight: Sight) -> Walkthrough | None:
        return Walkthrough(sight.run, self.row) if self.row < len(sight.run.dataset.parts) else None


@dataclass(frozen=True)
class HiddenSpaceLook:
    def take(self, sight: Sight) -> list[Scene]:
        return hidden_spaces(sight.run, sight.network, sight.plane)


@dataclass(frozen=True)
class WhiteningLook:
    def take(self, sight: Sight) -> list[Scene]:
        return whitening_steps(sight.run, sight.plane)


@dataclass(frozen=True)
class WeightSpaceLook:
    pair: tuple[WeightPlace, WeightPlace] | None

    def take(self, sight: Sight) -> LossSurface | None:
        if not all(place.exists_in(sight.network.architecture) for place in self.pair or ()):
            return None
        return loss_surface(
            sight.run, sight.network.architecture.read(sight.network.memory), self.pair
        )


@dataclass(frozen=True)
class LayersLook:
    def take(self, sight: Sight) -> LayersOverTime:
        return layers_over_time(sight.run)


@dataclass(frozen=True)
class AttackLook:
    def take(self, sight: Sight) -> Attack | None:
        if sight.showcase is None or not sight.run.dataset.has_classes:
            return None
        return attack(sight.network, sight.run.setup.objective, sight.showcase.values[0].ravel())


@dataclass(frozen=True)
class CodeLook:
    def take(self, sight: Sight) -> CodeSpace | None:
        return code_space(sight.run.setup, sight.network)


@dataclass(frozen=True)
class ThroughTimeLook:
    layer: int

    def take(self, sight: Sight) -> ThroughTime | None:
        layers = sight.network.architecture.layers
        if sight.showcase is None or not (
            self.layer < len(layers) and layers[self.layer].ends_sequence
        ):
            return None
        return through_time(
            sight.run.setup, sight.network, self.layer, sight.showcase.values[0].ravel()
        )


@dataclass(frozen=True)
class PinsLook:
    pins: tuple[Run, ...]

    def take(self, sight: Sight) -> list[tuple[Plane, Portrait]]:
        """The run itself comes first."""
        pins = (_portray_pin(pin, sight.plane.axes) for pin in self.pins)
        return [(sight.plane, portray_run(sight.run, sight.plane)), *pins]


@functools.lru_cache(maxsize=MAX_PINS)
def _portray_pin(pin: Run, axes: Axes) -> tuple[Plane, Portrait]:
    plane = make_plane(pin.dataset, axes, pin.experiment.data.extent)
    return plane, portray_run(pin, plane)
