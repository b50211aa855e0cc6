"""The states that Undo and Redo can return to."""

from dataclasses import dataclass, field

import numpy as np

from engine.teaching.bookmark import Bookmark
from engine.training.run import Run
from playground.document.saved_state import SavedState

_MOST_STEPS, _MOST_PARAMETERS = 200, 10_000_000

Origins = tuple[int | None, ...]  # for each layer, its index in another network


@dataclass(frozen=True)
class UndoEntry:
    text: str
    run: Run
    restores_weights: bool  # otherwise only its settings come back, and training goes on
    saved: SavedState | None = None  # set if another file was opened
    origins: Origins | None = None  # where its layers are now
    pins: tuple[Run, ...] | None = None  # set if they changed
    step_after: int = 0  # Any training past this came later, and going back would set it aside.
    bookmark: Bookmark | None = None
    attempt: object = None


@dataclass
class UndoHistory:
    past: list[UndoEntry] = field(default_factory=list)
    future: list[UndoEntry] = field(default_factory=list)

    def add(self, entry: UndoEntry) -> None:
        """Forget what was undone, and the oldest entries if there are too many or too large."""
        past = [*self.past[1 - _MOST_STEPS :], entry]
        sizes = np.cumsum([_size(each.run) for each in reversed(past)])
        self.past[:] = past[-max(int(np.sum(sizes <= _MOST_PARAMETERS)), 3) :]
        self.future.clear()


def inverse(origins: Origins | None, before: Run) -> Origins | None:
    if origins is None:
        return None
    indices = range(len(before.experiment.unrolled.layers))
    return tuple(origins.index(n) if n in origins else None for n in indices)


def _size(run: Run) -> int:
    return run.setup.architecture.size + sum(f.parameters for f in (run.fit, run.final_fit) if f)
