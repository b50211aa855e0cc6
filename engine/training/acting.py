"""An agent's scores. Each comes from episodes of its own, in which it never explores."""

import functools
from collections.abc import Iterable

import numpy as np

from engine.common.numerics import Numbers
from engine.data.split import PART_NAMES, TEST, TRAIN, VALIDATION
from engine.heads.acting import AgentEnds
from engine.heads.scores import Scores
from engine.kernels.noise import Noise
from engine.networks.architecture import Architecture
from engine.networks.layers import Dense
from engine.networks.network import Network
from engine.training.setup import Setup
from engine.training.state import State
from engine.worlds.rollout import Episodes
from engine.worlds.world import World

BASELINE_TITLE = "Random moves"
# The episodes that draw the curve also choose the best weights, so no score is taken from them.
CHOOSING = 3
EPISODES = {CHOOSING: 64, VALIDATION: 100, TEST: 100}


def agent_ends(setup: Setup) -> AgentEnds:
    assert isinstance(setup.ends, AgentEnds)
    return setup.ends


def episodes_of(setup: Setup, network: Network, part: int) -> Episodes:
    """They follow from the data's seed, so that runs with other seeds play the same ones."""
    key = (part << 32) + setup.experiment.data.seed
    return Episodes(agent_ends(setup).world, network, EPISODES[part], key)


def scores_of(returns: Numbers, lengths: Numbers) -> Scores:
    scores = {"return": returns.mean(), "spread": returns.std(), "length": lengths.mean()}
    return {name: float(value) for name, value in scores.items()}


def training_scores(state: State) -> Scores | None:
    """The mean return of the last epoch's own episodes."""
    curve = state.history.curves.get("train_return")
    return None if curve is None else {"return": float(curve[-1])}


def agent_scores(
    setup: Setup, network: Network, state: State, parts: Iterable[int]
) -> dict[str, Scores | None]:
    return {
        PART_NAMES[part]: training_scores(state)
        if part == TRAIN
        else scores_of(*episodes_of(setup, network, part).play())
        for part in parts
    }


def random_episodes(world: World) -> Episodes:
    network = Network(Architecture((len(world.input_names),), [Dense(units=len(world.actions))]))
    return Episodes(world, network, 100, 0, lambda scores, feed: [Noise(feed).uniform(scores)])


@functools.lru_cache(maxsize=8)
def random_returns(world: World) -> Numbers:
    """The baseline's."""
    return np.asarray(random_episodes(world).play()[0])
