"""Everything that the window draws of one moment in a run."""

import math
from dataclasses import dataclass

import contourpy
import numpy as np
from numpy.typing import NDArray

from engine.analysis.diagnosis import Diagnosis, diagnose
from engine.analysis.judging import Judgement, baseline
from engine.analysis.landmarks import landmarks
from engine.analysis.looks import Look
from engine.analysis.plane import Axes, Plane, make_plane
from engine.analysis.probe import Probe
from engine.analysis.scores import Scorer, Scores
from engine.data.split import PART_NAMES, TEST, TRAIN, VALIDATION
from engine.data.table import Numbers
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.network import Network, Weights
from engine.training.run import Run, Setup, Which

PICTURED_UNITS = 16  # of each layer

_MULTIPLICATIONS_PER_PICTURE = 200_000_000


@dataclass(frozen=True)
class Viewpoint:
    """What the user has chosen to look at."""

    axes: Axes | None = None
    which: Which = "last"
    show_test: bool = False
    look: Look | None = None  # the closer look of the page that is open
    first_units: tuple[int, ...] = ()  # the first pictured unit of the input and of each layer


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Pictures are indexed [up, across], from low to high. With one axis they are one row high."""

    run: Run
    viewpoint: Viewpoint
    plane: Plane
    weights: Weights
    answers: Numbers  # [up, across, class or target]
    winners: NDArray[np.intp]  # the likeliest class
    leads: Numbers  # its probability less the next one's
    boundary: Numbers  # the points of lines between classes, with a row of NaN between lines
    units: list[range]  # which units are pictured, for the input and for each layer
    neurons: list[Array]  # their values, [unit, up, across]
    scores: dict[str, Scores | None]
    baselines: dict[str, Judgement]
    landmarks: Numbers
    is_thorough: bool
    finding: object  # of the viewpoint's look
    diagnosis: Diagnosis | None


class Observer:
    """Takes snapshots of runs that share a setup, on a network of its own."""

    def __init__(
        self, setup: Setup, viewpoint: Viewpoint, previous: "Observer | None" = None
    ) -> None:
        self.setup, self.viewpoint = setup, viewpoint
        dataset, architecture = setup.dataset, setup.architecture
        if (
            previous
            and previous.setup.dataset is dataset
            and previous.viewpoint.axes == viewpoint.axes
        ):
            self.plane: Plane = previous.plane
        else:
            self.plane = make_plane(dataset, viewpoint.axes, setup.experiment.data.extent)
        affordable = math.isqrt(_MULTIPLICATIONS_PER_PICTURE // architecture.size)
        self._fine = min(max(affordable, 24), 144) if len(self.plane.axes) == 2 else 400
        self._coarse = min(self._fine, 44)
        self._network = Network(architecture)
        sizes = [math.prod(shape) for shape in architecture.shapes]
        firsts = [*viewpoint.first_units, *[0] * len(sizes)]
        self._units = [
            range(size)[first if first < size else 0 :][:PICTURED_UNITS]
            for size, first in zip(sizes, firsts, strict=False)
        ]
        taps = {place: slice(units.start, units.stop) for place, units in enumerate(self._units)}
        self._neurons = Probe(self._network, self.plane.grid(self._coarse), taps)
        self._outputs = Probe(self._network, self.plane.grid(self._fine), {-1: slice(None)})
        has_validation = len(dataset.rows(VALIDATION)) > 0
        parts = [VALIDATION if has_validation else TRAIN, *([TEST] if viewpoint.show_test else [])]
        parts = [part for part in parts if len(dataset.rows(part))]
        self._baselines = {
            PART_NAMES[part]: baseline(dataset, dataset.rows(part)) for part in parts
        }
        scorer = Scorer(self._network, setup.objective)
        self._scorers = {PART_NAMES[part]: scorer.prepare(dataset.rows(part)) for part in parts}

    def kernels(self) -> set[Kernel]:
        return self._neurons.program.kernels() | self._outputs.program.kernels()

    def observe(self, run: Run, *, thorough: bool = False) -> Snapshot:
        """Only a thorough snapshot has the closer look and the diagnosis, which take longer."""
        weights = run.weights(self.viewpoint.which)
        self._network.load(weights)
        outputs = self._outputs.run()[-1]
        answers = self.setup.objective.answers(outputs.T)
        answers = answers.reshape(-1, self._fine, answers.shape[1])
        first, second = _two_largest(np.moveaxis(answers, -1, 0))
        neurons = self._neurons.run().values()
        look = self.viewpoint.look if thorough else None
        return Snapshot(
            run,
            self.viewpoint,
            self.plane,
            weights,
            answers,
            answers.argmax(axis=-1),
            first - second,
            self._boundary(outputs.reshape(len(outputs), -1, self._fine)),
            self._units,
            [values.reshape(len(values), -1, self._coarse) for values in neurons],
            {name: score() for name, score in self._scorers.items()},
            self._baselines,
            landmarks(run.setup, weights, self.plane),
            thorough,
            look.take(run, self._network, self.plane) if look else None,
            diagnose(run) if thorough else None,
        )

    def _boundary(self, outputs: Array) -> Numbers:
        """Traced on the raw outputs, which stay smooth where probabilities jump from 0 to 1."""
        lines = [np.zeros((0, 2))]
        if self.setup.dataset.task == "regression" or len(self.plane.axes) < 2:
            return lines[0]
        scores = outputs.astype(float)
        if len(scores) == 1:
            leads = [scores[0] - self.setup.objective.threshold]
        else:
            winner, runner_up = _two_largest(scores)
            winners = np.unique(scores.argmax(axis=0))
            leads = [scores[k] - np.where(scores[k] == winner, runner_up, winner) for k in winners]
        across, up = self.plane.ticks(self._fine)
        for lead in leads:
            tracer = contourpy.contour_generator(across, up, lead, line_type="ChunkCombinedNan")
            if (points := tracer.lines(0.0)[0][0]) is not None:
                lines += [np.asarray(points), np.full((1, 2), np.nan)]
        return np.concatenate(lines)


def _two_largest(pictures: Numbers) -> tuple[Numbers, Numbers]:
    first, second = pictures[0], np.full_like(pictures[0], -np.inf)
    for picture in pictures[1:]:
        first, second = np.maximum(first, picture), np.maximum(second, np.minimum(first, picture))
    return first, second
