"""Snapshots of a model that sorts rows into groups."""

from dataclasses import replace

from engine.analysis.grouping.scene import group_scene
from engine.kernels.compiler import Kernel
from engine.models.groups import GroupModel
from engine.training.methods.grouping import group_scores
from engine.views.observers.base import Observer
from engine.views.snapshot import Snapshot


class GroupObserver(Observer):
    def kernels(self) -> set[Kernel]:
        return set()

    def _plan(self) -> None:
        """Nothing here is compiled."""

    def _filled(self, bare: Snapshot, *, in_haste: bool) -> Snapshot:
        model, scores = bare.run.model(), group_scores(self.setup, bare.weights)
        assert isinstance(model, GroupModel)
        return replace(
            bare,
            groups=group_scene(model, self.plane),
            scores={"train": scores},
            training_scores=scores,
            baselines={"train": ("", None)},
        )
