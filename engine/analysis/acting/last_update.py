"""The numbers of the last Q update."""

from dataclasses import dataclass

import numpy as np

from engine.agents.diary import AGE, Diary
from engine.agents.experience import recalled
from engine.agents.q_learning import NOTE_SIZE, NOTED_AHEAD, NOTED_HERE
from engine.common.numerics import Numbers
from engine.networks.probe import outputs
from engine.training.acting import agent_ends
from engine.training.run import Run
from engine.worlds.world import ACTION, AFTER, BEFORE, ENDED, OVER, REWARD


@dataclass(frozen=True, eq=False)
class Update:
    before: Numbers  # what it saw
    action: int
    reward: float
    after: Numbers
    has_ended: bool
    is_cut_off: bool  # by the time limit
    here: Numbers  # Q(s, ·) before the update
    ahead: Numbers  # Q(s′, ·)
    now: Numbers  # Q(s, ·) after it
    discount: float
    rate: float

    @property
    def target(self) -> float:
        return self.reward + (0.0 if self.has_ended else self.discount * float(self.ahead.max()))

    @property
    def error(self) -> float:
        return self.target - float(self.here[self.action])


def last_update(run: Run) -> Update | None:
    """None before the first, and once an edit has made its numbers out of date."""
    state, ends = run.state, agent_ends(run.setup)
    note = recalled(state.experience, "update", np.zeros(NOTE_SIZE, np.float32)).astype(float)
    if not note[-1] or any(mark.step == state.counters.step for mark in state.marks):
        return None
    world, age = ends.world, Diary.of(state.experience).counts[AGE] / run.setup.epoch_rows
    before, after = (note[at:][: len(world.observed)] for at in (BEFORE, AFTER))
    here, ahead = (note[at:][: len(world.actions)] for at in (NOTED_HERE, NOTED_AHEAD))
    return Update(
        before,
        int(note[ACTION].clip(0, len(here) - 1)),
        note[REWARD],
        after,
        bool(note[ENDED]),
        bool(note[OVER] and not note[ENDED]),
        here,
        ahead,
        outputs(run.showing("last").network(), world.inputs(before[None]))[0].astype(float),
        ends.method.discount,
        run.experiment.training.rate_at(age, state.counters.updates),
    )
