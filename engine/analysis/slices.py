"""The network over the plane: its answer at every point, its boundary, and each neuron's
picture."""

import math
from dataclasses import dataclass

import contourpy
import numpy as np
from numpy.typing import NDArray

from engine.analysis.plane import Plane
from engine.analysis.probe import Probe
from engine.data.table import Numbers
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.network import Network
from engine.training.run import Setup

_MULTIPLICATIONS = 200_000_000


@dataclass(frozen=True, eq=False)
class Surface:
    """Pictures are indexed [up, across], from low to high. With one axis they are one row high."""

    answers: Numbers  # [up, across, class or target]
    winners: NDArray[np.intp]  # the likeliest class
    leads: Numbers  # its probability less the next one's
    boundary: Numbers  # the points of lines between classes, with a row of NaN between lines

    @classmethod
    def of(cls, answers: Numbers, boundary: Numbers) -> "Surface":
        first, second = _two_largest(np.moveaxis(answers, -1, 0))
        return cls(answers, answers.argmax(axis=-1), first - second, boundary)


class Slicer:
    """Planned once for a network, and asked again whenever its weights have changed."""

    def __init__(self, setup: Setup, network: Network, plane: Plane, units: list[range]) -> None:
        self._setup, self._plane = setup, plane
        affordable = math.isqrt(_MULTIPLICATIONS // setup.architecture.work)
        self._fine = min(max(affordable, 24), 144) if len(plane.axes) == 2 else 400
        self._coarse = min(self._fine, 44)
        taps = {place: slice(shown.start, shown.stop) for place, shown in enumerate(units)}
        self._neurons = Probe(network, plane.grid(self._coarse), taps)
        self._outputs = Probe(network, plane.grid(self._fine), {-1: slice(None)})

    def kernels(self) -> set[Kernel]:
        return self._neurons.program.kernels() | self._outputs.program.kernels()

    def surface(self) -> Surface:
        """The boundary is traced on raw outputs, which stay smooth where probabilities jump."""
        objective, outputs = self._setup.objective, self._outputs.run()[-1]
        answers = objective.answers(outputs.T)
        scores = outputs.reshape(len(outputs), -1, self._fine).astype(float)
        boundary = trace_boundary(self._plane, scores, objective.threshold)
        return Surface.of(answers.reshape(-1, self._fine, answers.shape[1]), boundary)

    def neurons(self) -> list[Array]:
        """For the input and for each layer, [unit, up, across]."""
        return [
            values.reshape(len(values), -1, self._coarse) for values in self._neurons.run().values()
        ]


def trace_boundary(plane: Plane, scores: Numbers, threshold: float = 0.0) -> Numbers:
    """From a picture for each class, or from one that is above `threshold` for the second."""
    lines = [np.zeros((0, 2))]
    if not plane.dataset.has_classes or len(plane.axes) < 2:
        return lines[0]
    if len(scores) == 1:
        leads = [scores[0] - threshold]
    else:
        winner, runner_up = _two_largest(scores)
        winners = np.unique(scores.argmax(axis=0))
        leads = [scores[k] - np.where(scores[k] == winner, runner_up, winner) for k in winners]
    across, up = plane.ticks(scores.shape[-1])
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
