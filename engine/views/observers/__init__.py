"""What takes a run's snapshots. There is a kind for each kind of ends."""

from engine.heads.acting import AgentEnds
from engine.heads.generating import GeneratorEnds
from engine.heads.grouping import GroupEnds
from engine.heads.head import Head
from engine.training.setup import Setup
from engine.views.observers.actions import ActionObserver
from engine.views.observers.answers import AnswerObserver
from engine.views.observers.base import Observer
from engine.views.observers.groups import GroupObserver
from engine.views.observers.samples import SampleObserver
from engine.views.snapshot import Viewpoint

__all__ = ["Observer", "observer_of"]

_OBSERVERS: dict[type, type[Observer]] = {
    Head: AnswerObserver,
    GeneratorEnds: SampleObserver,
    AgentEnds: ActionObserver,
    GroupEnds: GroupObserver,
}


def observer_of(setup: Setup, viewpoint: Viewpoint, previous: Observer | None = None) -> Observer:
    kind = next(kind for ends, kind in _OBSERVERS.items() if isinstance(setup.ends, ends))
    return kind(setup, viewpoint, previous)
