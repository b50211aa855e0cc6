"""Everything that the window draws of one moment in a run."""

from dataclasses import dataclass, field

import numpy as np

from engine.analysis.acting.maps import PolicyMap
from engine.analysis.diagnosis import Diagnosis
from engine.analysis.grouping.scene import GroupScene
from engine.analysis.judging import Judgement
from engine.analysis.plane import Axes, Plane
from engine.analysis.slices import Surface
from engine.common.numerics import Numbers
from engine.heads.scores import Scores
from engine.kernels.memory import Array
from engine.networks.architecture import Weights
from engine.teaching.lesson import Challenge, Finding
from engine.training.run import Run
from engine.views.generating import SampleScene
from engine.views.queries import Query
from engine.views.showcase import Example, Showcase

PICTURED_UNITS = 16  # of each layer


@dataclass(frozen=True)
class Viewpoint:
    """What the user has chosen to look at."""

    axes: Axes | None = None
    show_test: bool = False
    query: Query | None = None  # what the open page asks for
    first_units: tuple[int, ...] = ()  # the first pictured unit of the input and of each layer
    example: Example = None
    series: int = 0  # which of a forecast's is drawn
    challenge: Challenge | None = None  # a lesson's goal


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """One moment of a run. Its picture is a surface for a table, a showcase for images and
    sequences, a scene of samples or of groups, or a policy."""

    run: Run
    viewpoint: Viewpoint
    plane: Plane
    weights: Weights
    units: list[range]  # which units are pictured, for the input and for each layer
    is_thorough: bool
    scores: dict[str, Scores | None] = field(default_factory=dict)
    # Each part's baseline: its title and score.
    baselines: dict[str, tuple[str, float | None]] = field(default_factory=dict)
    surface: Surface | None = None
    showcase: Showcase | None = None
    samples: SampleScene | None = None
    groups: GroupScene | None = None
    policy: PolicyMap | None = None  # an agent's
    neurons: list[Array] = field(default_factory=list)  # the pictured units' values over the plane
    landmarks: Numbers = field(default_factory=lambda: np.zeros((0, 2)))
    training_scores: Scores | None = None  # None in a snapshot taken in haste
    is_estimate: bool = False  # whether the scores are of a sample of the rows
    # All of the judged part's, if it has a horizon.
    forecast_baselines: dict[str, float | None] = field(default_factory=dict)
    bigram_scores: Scores = field(default_factory=dict)  # of the judged part, if it is text
    judgements: dict[int, Judgement] = field(default_factory=dict)  # of a table's scored parts
    finding: object = None  # the answer to the viewpoint's query
    diagnosis: Diagnosis | None = None
    goal: list[Finding] | None = None  # how the viewpoint's challenge stands
