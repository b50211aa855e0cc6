"""The queries that a view can have answered along with a snapshot. None changes a run."""

import functools
from dataclasses import dataclass
from typing import Protocol

from engine.analysis.autoencoding import CodeSpace, code_space
from engine.analysis.cut_offs import CutOffs
from engine.analysis.fuzzy_rules import FuzzyRules, fuzzy_rules, has_fuzzy_rules
from engine.analysis.importance import permutation_importance
from engine.analysis.judging import Judgement, judge
from engine.analysis.loss_surface import LossSurface, loss_surface
from engine.analysis.over_time import LayersOverTime, layers_over_time
from engine.analysis.plane import Axes, Plane, make_plane
from engine.analysis.saliency import Attack, attack
from engine.analysis.spaces import Scene, hidden_spaces, whitening_steps
from engine.analysis.spikes import Spikes, spikes_for, spiking_layers
from engine.analysis.through_time import ThroughTime, through_time
from engine.analysis.walkthrough import Walkthrough
from engine.comparing.summaries import Summary, summarise_run
from engine.data.split import VALIDATION
from engine.experiments.editing import WeightAddress
from engine.networks.network import Network
from engine.training.run import MAX_PINS, Run
from engine.views.showcase import Showcase


@dataclass(frozen=True)
class QueryContext:
    """The moment of a run that a query is answered from."""

    run: Run
    network: Network  # with the weights that are being shown
    plane: Plane
    showcase: Showcase | None


class Query(Protocol):
    def take(self, context: QueryContext) -> object:
        """Compute the snapshot's finding, or None if there is nothing to show."""


@dataclass(frozen=True)
class Judged:
    judgement: Judgement
    importance: dict[str, float]
    validation: CutOffs | None = None  # of two classes, for choosing a cut-off


@dataclass(frozen=True)
class JudgeQuery:
    part: int
    target: int | None = 0  # None to judge all the targets together

    def take(self, context: QueryContext) -> Judged | None:
        model, dataset = context.run.model(), context.run.dataset
        if not len(rows := dataset.rows(self.part)):
            return None
        judgement, validation = judge(model, dataset, rows), None
        if len(dataset.targets.classes) == 2 and len(held_out := dataset.rows(VALIDATION)):
            is_judged = self.part == VALIDATION
            validation = (judgement if is_judged else judge(model, dataset, held_out)).cut_offs()
        return Judged(
            judgement,
            permutation_importance(model, dataset, rows, self.target or 0),
            validation,
        )


@dataclass(frozen=True)
class BackpropQuery:
    row: int

    def take(self, context: QueryContext) -> Walkthrough | None:
        return (
            Walkthrough(context.run, self.row)
            if self.row < len(context.run.dataset.parts)
            else None
        )


@dataclass(frozen=True)
class HiddenSpaceQuery:
    def take(self, context: QueryContext) -> list[Scene]:
        return hidden_spaces(context.run, context.network, context.plane)


@dataclass(frozen=True)
class WhiteningQuery:
    def take(self, context: QueryContext) -> list[Scene]:
        return whitening_steps(context.run, context.plane)


@dataclass(frozen=True)
class WeightSpaceQuery:
    pair: tuple[WeightAddress, WeightAddress] | None
    aspect: float = 1

    def take(self, context: QueryContext) -> LossSurface | None:
        if not all(address.exists_in(context.network.architecture) for address in self.pair or ()):
            return None
        weights = context.network.architecture.read(context.network.memory)
        return loss_surface(context.run, weights, self.pair, self.aspect)


@dataclass(frozen=True)
class LayersQuery:
    def take(self, context: QueryContext) -> LayersOverTime:
        return layers_over_time(context.run)


@dataclass(frozen=True)
class AttackQuery:
    def take(self, context: QueryContext) -> Attack | None:
        if context.showcase is None or not context.run.dataset.targets.classes:
            return None
        return attack(context.network, context.run.setup.objective, context.showcase.x)


@dataclass(frozen=True)
class CodeQuery:
    def take(self, context: QueryContext) -> CodeSpace | None:
        return code_space(context.run.setup, context.network)


@dataclass(frozen=True)
class ThroughTimeQuery:
    layer: int

    def take(self, context: QueryContext) -> ThroughTime | None:
        layers = context.network.architecture.layers
        if context.showcase is None or not (
            self.layer < len(layers) and layers[self.layer].ends_sequence
        ):
            return None
        return through_time(context.run.setup, context.network, self.layer, context.showcase.x)


@dataclass(frozen=True)
class SpikesQuery:
    layer: int
    row: int  # of the source, if no example is being shown

    def take(self, context: QueryContext) -> Spikes | None:
        if self.layer not in spiking_layers(context.network.architecture):
            return None
        dataset = context.run.dataset
        row = min(int(dataset.source_rows.searchsorted(self.row)), len(dataset.x) - 1)
        example = context.showcase.x if context.showcase else dataset.x[row]
        return spikes_for(context.network, self.layer, example)


@dataclass(frozen=True)
class FuzzyQuery:
    def take(self, context: QueryContext) -> FuzzyRules | None:
        run = context.run
        return fuzzy_rules(run.setup, run.weights()) if has_fuzzy_rules(run.setup) else None


@dataclass(frozen=True)
class PinsQuery:
    pins: tuple[Run, ...]

    def take(self, context: QueryContext) -> list[tuple[Plane, Summary]]:
        """A plane and a summary for the open run, and then for each pinned run."""
        labels, axes = context.run.dataset.input_names, context.plane.axes
        pins = (
            _summarise_pin(pin, axes if pin.dataset.input_names == labels else None)
            for pin in self.pins
        )
        return [(context.plane, summarise_run(context.run, context.plane)), *pins]


@functools.lru_cache(maxsize=MAX_PINS)
def _summarise_pin(pin: Run, axes: Axes | None) -> tuple[Plane, Summary]:
    plane = make_plane(pin.dataset, axes, pin.experiment.data.extent)
    return plane, summarise_run(pin, plane)
