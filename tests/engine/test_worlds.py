import json
from pathlib import Path

import numpy as np
import pytest
from helpers import start

from engine.common.errors import InputError
from engine.kernels.program import Program
from engine.training.acting import random_episodes
from engine.worlds import WORLDS
from engine.worlds.grids import painted_grid
from engine.worlds.planning import action_values, best_return
from engine.worlds.rollout import Rollout
from engine.worlds.world import ACTION, AFTER, CHANCE, ENDED, OVER, RECORD, REWARD, STATE

RECORDED = json.loads((Path(__file__).parents[1] / "recorded/gymnasium.json").read_text("utf-8"))


@pytest.mark.parametrize("name", RECORDED)
def test_a_world_follows_gymnasium_step_for_step(name):
    world, endings = WORLDS[name], set()
    assert world.limit == (RECORDED[name]["limit"] or 200)
    for episode in RECORDED[name]["episodes"]:
        record = np.zeros(RECORD)
        record[STATE:][: len(world.state)] = episode["start"]
        move = Program([world.dynamics.take_turns(record, 1, world.table, world.limit)])
        for action, chance, *outcome in episode["steps"]:
            record[[ACTION, CHANCE]] = action, chance
            move.run()
            ours = [*record[[REWARD, ENDED, OVER]], *record[AFTER:][: len(world.observed)]]
            assert ours == pytest.approx(outcome, abs=2e-6)
        endings.add(record[ENDED])
    assert 1 in endings


@pytest.mark.parametrize("name", ["frozen_lake", "cliff_walking"])
def test_every_outcome_in_a_grid_is_gymnasiums(name):
    grid = WORLDS[name]
    for cell, theirs in enumerate(RECORDED[name]["table"]):
        if name == "frozen_lake" or not grid.cells[cell].effect:  # None can stand on the cliff.
            ours = np.moveaxis(grid.outcomes[:, cell], 0, -1)
            assert np.array_equal(ours, np.broadcast_to(theirs, ours.shape))


@pytest.mark.parametrize("name", ["cart_pole", "acrobot", "mountain_car"])
def test_episodes_start_where_gymnasiums_do(name):
    world = WORLDS[name]
    rollout = Rollout(world, start(data={"environment": name}).network(), 1000, 0)
    Program([rollout.begin]).run()
    states = rollout.records[:, STATE:][:, : len(world.state)]
    ours = np.column_stack([states.min(axis=0), states.max(axis=0)])
    assert ours == pytest.approx(np.array(RECORDED[name]["starts"]), abs=0.002)


def test_value_iteration_gives_the_known_answers():
    assert best_return(WORLDS["cliff_walking"]) == -13
    assert best_return(WORLDS["frozen_lake"]) == pytest.approx(0.74, abs=0.005)  # Gymnasium's note
    assert action_values(WORLDS["frozen_lake"], 1.0, 10**5)[0].max() == pytest.approx(14 / 17)
    corridor = action_values(painted_grid(("gS..G",)), 0.5)[1]
    assert corridor[[0, 2]] == pytest.approx([0.3, -0.01 - 0.005 + 0.25])


def test_walls_block_and_ice_slips_two_times_in_three():
    reached = painted_grid(("S#.", ".~.", "X.G")).outcomes[0]
    assert reached[0, 2].tolist() == [0, 0, 0]
    assert sorted(reached[4, 2]) == [4, 5, 7]
    returns, lengths = random_episodes(painted_grid(("S#G",))).play()
    assert (set(lengths), returns.mean()) == ({100}, pytest.approx(-1))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"map": ["S.", "..."]}, "rows of one length"),
        ({"map": ["S" + "." * 20]}, "to 20 each way"),
        ({"map": ["S?"]}, "no kind of ground"),
        ({"map": ["..G"]}, "exactly one S"),
        ({"map": ["SG"], "environment": "acrobot"}, "map needs"),
        ({"builtin": "xor"}, "only one of"),
        ({"target": "cell"}, "not for an environment"),
        ({"task": "regression"}, "only with each other"),
    ],
)
def test_a_world_that_cannot_be_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        start(data={"environment": "grid"} | data)
