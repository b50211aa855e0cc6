"""What goes wrong in learning from reward."""

import numpy as np

from engine.agents.q_learning import Dqn
from engine.analysis.diagnosis.checks import Averted, Diagnosis
from engine.analysis.diagnosis.remedies import afresh, setting
from engine.training.acting import agent_ends, random_returns
from engine.training.run import Run

RECENT_EPOCHS = 10

_SHORT_SIGHT = 10  # steps. No world here pays off sooner.


def diagnose_returns(run: Run) -> Diagnosis | None:
    """Returns swing widely on the way, so only settings that are known to fail are blamed."""
    ends, curve = agent_ends(run.setup), run.state.history.curves.get("validation_return")
    if curve is None:
        return None
    method, (low, high), recent = ends.method, ends.world.returns, np.median(curve[-RECENT_EPOCHS:])
    is_stuck = recent < random_returns(ends.world).mean() + 0.25 * (high - low)
    has_fallen = recent < curve.max() - 0.4 * (high - low)
    if isinstance(method, Dqn) and not method.target_period and (is_stuck or has_fallen):
        text = "With no target network, each update moves its own targets, and the values run away."
        remedy = afresh(setting("method", target_period=Dqn().target_period))
        return Diagnosis("runaway values", text, "Use a target network", remedy)
    if isinstance(method, Dqn) and method.replay < 1000 and (is_stuck or has_fallen):
        text = (
            "With so little to replay, it learns only from its latest steps, and forgets the rest."
        )
        kind = Averted if run.best_in_use and has_fallen else Diagnosis
        return kind(
            "forgetting", text, "Use replay", afresh(setting("method", replay=Dqn().replay))
        )
    if is_stuck and method.discount < 1 - 1 / (_SHORT_SIGHT - 1):
        text = (
            f"Short sight: with a discount of {method.discount:g}, a reward {_SHORT_SIGHT} steps "
            f"ahead counts for only {method.discount**_SHORT_SIGHT:.1%}."
        )
        remedy = afresh(setting("method", discount=0.99))
        return Diagnosis("short sight", text, "Raise the discount", remedy)
    return None
