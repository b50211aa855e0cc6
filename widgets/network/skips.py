"""The skips that the user can draw, and the projection that mends one whose shapes do not fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from engine.common.errors import InputError
from engine.common.shapes import describe
from engine.experiments import layer_edits
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.experiments.rewiring import projection
from engine.networks.blocks import Path
from engine.networks.layers import LAYERS, Layer
from engine.training.setup import Setup

JOINS = [kind() for kind in LAYERS.values() if kind.joins]


def edit_refusal(setup: Setup, edit: Callable[[Experiment], Edit]) -> str:
    """Why the layers would not fit together after this edit, or nothing if they would."""
    try:
        setup.ends.architecture(edit(setup.experiment).experiment, setup.dataset.shape)
    except InputError as error:
        return str(error)
    return ""


def depth_name(depth: int) -> str:
    return f"Layer {depth}" if depth else "Input"


@dataclass(frozen=True)
class Skip:
    """A skip from the depth `source`, joined to the output at the depth `target`."""

    source: int
    target: int
    join: Layer
    projection: Layer | None = None
    remark: str = ""  # the shapes, if they do not fit as they are

    @classmethod
    def between(cls, setup: Setup, source: int, target: int, join: Layer) -> Self:
        main, skip = (setup.architecture.shapes[depth] for depth in (target, source))
        if not join.joining_refusal([main, skip]):
            return cls(source, target, join)
        mend = projection(join, main, skip)
        remedy = f", through a new {mend.title} layer" if mend else ""
        remark = f"{remedy} ({describe(skip)} does not fit {describe(main)})"
        return cls(source, target, join, mend, remark)

    @classmethod
    def nearest(cls, setup: Setup, target: int, join: Layer) -> Self:
        """The shortest skip that fits as it is, or else the shortest of all."""
        skips = [cls.between(setup, n, target, join) for n in range(max(target - 1, 0), -1, -1)]
        skips = [skip for skip in skips if skip.path(setup.experiment)] or skips
        return next((skip for skip in skips if not skip.remark), skips[0])

    def path(self, experiment: Experiment) -> Path | None:
        """That of the join, once it is made in this experiment."""
        try:
            *within, gap = layer_edits.skip_gaps(experiment, self.source, self.target)[1]
        except InputError:
            return None
        return *within, gap + bool(self.projection)

    def __call__(self, experiment: Experiment) -> Edit:
        return layer_edits.add_skip(
            experiment, self.source, self.target, self.join, self.projection
        )
