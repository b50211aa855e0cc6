"""The queries that an agent's views can have answered."""

from dataclasses import dataclass

import numpy as np

from engine.agents.diary import Diary
from engine.agents.q_learning import ValueMethod
from engine.analysis.acting.last_update import Update, last_update
from engine.analysis.acting.maps import PolicyMap, exact_map, map_of
from engine.analysis.generating.verdict import Spread, spread_of
from engine.common.numerics import Numbers
from engine.data.split import VALIDATION
from engine.heads.acting import AgentEnds
from engine.training.acting import episodes_of, random_returns
from engine.views.queries import QueryContext
from engine.worlds.grids import Grid
from engine.worlds.planning import best_return

_RESOLUTION = 64


@dataclass(frozen=True, eq=False)
class Maps:
    learnt: PolicyMap
    exact: PolicyMap | None  # of a grid
    visited: Numbers  # the latest states of training


@dataclass(frozen=True)
class MapsQuery:
    def take(self, context: QueryContext) -> Maps | None:
        if not isinstance(ends := context.run.setup.ends, AgentEnds):
            return None
        world = ends.world
        return Maps(
            map_of(ends, context.network, context.plane.axes, _RESOLUTION),
            exact_map(world, ends.method.discount) if isinstance(world, Grid) else None,
            Diary.of(context.run.state.experience).visited,
        )


@dataclass(frozen=True)
class UpdateQuery:
    def take(self, context: QueryContext) -> Update | None:
        has_updates = isinstance(context.run.experiment.method, ValueMethod)
        return last_update(context.run) if has_updates else None


@dataclass(frozen=True, eq=False)
class Played:
    """The validation episodes, beside those of random moves."""

    returns: Numbers
    lengths: Numbers
    random_returns: Numbers
    spread: Spread
    best: float | None  # the highest mean that is possible, if that is known


@dataclass(frozen=True)
class EpisodesQuery:
    def take(self, context: QueryContext) -> Played | None:
        if not (world := context.run.dataset.problem.world):
            return None
        returns, lengths = episodes_of(context.run.setup, context.network, VALIDATION).play()
        random = random_returns(world)
        theirs, ours = (np.clip(each, world.returns[0], None) for each in (random, returns))
        spread = spread_of("Each episode's return", theirs, ours, world.returns)
        best = best_return(world) if isinstance(world, Grid) else None
        return Played(returns, lengths, random, spread, best)
