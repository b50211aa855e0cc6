"""Snapshots of an agent."""

import functools
from dataclasses import replace

from engine.analysis.acting.maps import policy_map, state_slice
from engine.analysis.acting.player import Player
from engine.data.split import PART_NAMES, TEST, VALIDATION
from engine.heads.scores import Scores
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.networks.probe import Probe
from engine.training.acting import (
    BASELINE_TITLE,
    agent_ends,
    episodes_of,
    random_episodes,
    random_returns,
    scores_of,
    training_scores,
)
from engine.views.observers.base import Observer
from engine.views.snapshot import Snapshot

_LEAST_SIDE = 24  # pixels. A neuron's picture of fewer cells would be blurred.


class ActionObserver(Observer):
    def kernels(self) -> set[Kernel]:
        world = self._ends.world
        programs = self._probe, self._episodes(VALIDATION), random_episodes(world)
        watching = Player(world, self.setup.architecture).kernels()
        return watching.union(*(each.program.kernels() for each in programs))

    def _plan(self) -> None:
        self._ends = agent_ends(self.setup)
        self._states = state_slice(self._ends.world, self.plane.axes)
        taps = {depth: slice(units.start, units.stop) for depth, units in enumerate(self._units)}
        self._probe = Probe(self._network, self._states.inputs, taps | {-1: slice(None)})
        self._episodes = functools.cache(functools.partial(episodes_of, self.setup, self._network))
        self._scores: dict[str, Scores | None] = {}

    def _filled(self, bare: Snapshot, *, in_haste: bool) -> Snapshot:
        """In haste, the validation return is that of the curve's last epoch."""
        state = bare.run.state
        curve = state.history.curves.get("validation_return")
        if not in_haste or not self._scores or (bare.is_thorough and TEST in self._parts):
            self._scores = {
                PART_NAMES[p]: scores_of(*self._episodes(p).play()) for p in self._parts
            }
        if in_haste and curve is not None:
            self._scores = self._scores | {"validation": {"return": float(curve[-1])}}
        *values, y = self._probe.run().values()
        zoom = [-(-_LEAST_SIDE // side) for side in self._states.shape]
        trivial = BASELINE_TITLE, float(random_returns(self._ends.world).mean())
        return replace(
            bare,
            policy=policy_map(self._ends, self._states, y),
            neurons=[_enlarged(self._states.picture(each), zoom) for each in values],
            scores=self._scores,
            training_scores=None if in_haste else training_scores(state),
            baselines={PART_NAMES[part]: trivial for part in self._parts},
        )


def _enlarged(pictures: Array, zoom: list[int]) -> Array:
    return pictures.repeat(zoom[0], axis=1).repeat(zoom[1], axis=2)
