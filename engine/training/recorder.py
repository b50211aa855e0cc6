"""What happens between epochs: the history, the best weights, keyframes and checkpoints."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.kernels.memory import allocate
from engine.training import loop, stopping
from engine.training.keyframes import Keyframe, with_keyframe
from engine.training.setup import Setup
from engine.training.state import Best, State
from engine.training.workspace import Workspace

# A loss that has grown this many times over is not coming back, even if it is still finite.
_HOPELESS_GROWTH = 1e12


class Recorder(ABC):
    limits: np.ndarray  # the stopping rules' thresholds

    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        self._setup, self._memory, self._clock = setup, workspace.memory, workspace.clock
        self._history, self._keyframes, self._best = state.history, state.keyframes, state.best
        self._checkpoint = allocate(*self._memory.shape)
        self._checkpoint[...] = self._memory
        self._clock[loop.BEST_EPOCH] = state.best.epoch if state.best else state.counters.epoch

    @abstractmethod
    def end_epoch(self) -> None:
        """Score the weights, note the scores, and apply the stopping rules."""

    def flush(self) -> None:  # noqa: B027
        """Bring the history and the best weights up to date."""

    def begin(self) -> None:
        """Start the curves and the keyframes with the starting weights."""
        if not self._clock[loop.LOGGED] and not self._history:
            self.end_epoch()
            self.flush()
        if not self._keyframes:
            self.take_keyframe()

    def take_keyframe(self) -> None:
        weights = self._setup.architecture.read(self._memory[0])
        self._keyframes = with_keyframe(
            self._keyframes, Keyframe(int(self._clock[loop.EPOCH]), weights)
        )

    def roll_back(self) -> None:
        self._memory[...] = self._checkpoint
        self._clock[: loop.COUNTERS] = self._clock[loop.CHECKPOINT :][: loop.COUNTERS]
        self._clock[loop.STOPPED] = stopping.DIVERGED

    def written_into(self, state: State) -> State:
        self.flush()
        return replace(state, best=self._best, history=self._history, keyframes=self._keyframes)

    @property
    def _loss_ceiling(self) -> float:
        first_loss = self._history.curves["train_loss"][0] if self._history else np.inf
        return float(_HOPELESS_GROWTH * (1 + abs(first_loss)))


class ScoreRecorder(Recorder):
    """For long epochs, with any curves.

    The best weights are the latest whose validation score is within a leeway of the highest. A
    score of few rows soon reaches its top, and an early epoch's luck should not beat more training.
    `measure` gives each curve's value, and that leeway.
    """

    def __init__(
        self,
        setup: Setup,
        state: State,
        workspace: Workspace,
        measure: Callable[[], tuple[dict[str, float], float]],
    ) -> None:
        super().__init__(setup, state, workspace)
        self._measure = measure
        self.limits = np.full(len(stopping.REASONS), stopping.OFF)
        self.limits[stopping.PATIENCE] = setup.experiment.training.patience or stopping.OFF

    def end_epoch(self) -> None:
        clock, epoch = self._clock, int(self._clock[loop.EPOCH])
        is_finite = np.isfinite(self._memory).all()
        scores, leeway = self._measure() if is_finite else ({"train_loss": np.inf}, 0.0)
        if not (
            np.isfinite([*scores.values()]).all() and scores["train_loss"] < self._loss_ceiling
        ):
            clock[loop.STOPPED] = stopping.DIVERGED
            return
        curves = {name: np.array([value]) for name, value in scores.items()}
        self._history = self._history.extended(np.array([epoch]), curves)
        self._checkpoint[...] = self._memory
        clock[loop.CHECKPOINT :][: loop.COUNTERS] = clock[: loop.COUNTERS]
        if (score := scores.get(f"validation_{self._setup.metric}")) is None:
            return
        highest = max(score, -self._best.loss) if self._best else score
        if self._best is None or score >= highest - leeway:
            self._best = Best(self._setup.architecture.read(self._memory[0]), epoch, -highest)
        if 0 < self.limits[stopping.PATIENCE] <= epoch - self._best.epoch:
            clock[loop.STOPPED] = stopping.PATIENCE
