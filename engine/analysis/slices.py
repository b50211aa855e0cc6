"""The network over the plane: its answer at every point, its boundary, and each neuron's
picture."""

import math
from dataclasses import dataclass, replace

import contourpy
import numpy as np
from numpy.typing import NDArray

from engine.analysis.plane import Plane
from engine.common.numerics import Numbers
from engine.heads.gaussians import Gaussians
from engine.heads.objective import Objective
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.models.predictor import Predictor
from engine.networks.network import Network
from engine.networks.probe import Probe, outputs
from engine.training.run import Run
from engine.training.setup import Setup

_MULTIPLICATIONS, _PATIENCE = 200_000_000, 20


@dataclass(frozen=True, eq=False)
class Surface:
    """Pictures are indexed [up, across], from low to high. With one axis they are one row high.

    The winners, their leads and the boundary are those of one target.
    """

    answers: Numbers  # [up, across, class or target]
    winners: NDArray[np.intp]  # the likeliest class
    leads: Numbers  # its probability less the next one's
    boundary: Numbers  # the points of lines between classes, with a row of NaN between lines
    gaussians: Gaussians | None = None  # of a mixture along one axis

    @classmethod
    def of(cls, answers: Numbers, chances: Numbers, boundary: Numbers) -> "Surface":
        return cls(answers, *winners_and_leads(chances), boundary)

    def of_target(self, plane: Plane, target: int) -> "Surface":
        """From the first target's surface, that of any target."""
        if not (target and plane.dataset.has_classes):
            return self
        return surface_of_answers(plane, self.answers, self.answers.shape[1], target)


class Slicer:
    """Draws a network over a plane. It is planned once, and run as the weights change."""

    def __init__(self, setup: Setup, network: Network, plane: Plane, units: list[range]) -> None:
        self._setup, self._plane = setup, plane
        self._fine = resolution_for(plane, 144, setup.architecture.work)
        self._coarse = min(self._fine, 44)
        taps = {index: slice(shown.start, shown.stop) for index, shown in enumerate(units)}
        grid, columns = plane.grid(self._coarse), list(setup.dataset.inputs.by_column.values())
        firsts = [places[0] for places in columns] or list(range(grid.shape[1]))
        self._inputs = grid[:, firsts[taps.pop(0)]].T  # A column is pictured by its first input.
        self._neurons = Probe(network, grid, taps)
        self._outputs = Probe(network, plane.grid(self._fine))

    def kernels(self) -> set[Kernel]:
        return self._neurons.program.kernels() | self._outputs.program.kernels()

    def surface(self) -> Surface:
        return _surface(self._setup.objective, self._plane, self._outputs.run()[-1], self._fine)

    def neurons(self) -> list[Array]:
        """Pictures of the input and of each layer, as [unit, up, across]."""
        return [
            values.reshape(len(values), -1, self._coarse)
            for values in (self._inputs, *self._neurons.run().values())
        ]


def resolution_for(plane: Plane, most: int, work: int = 1) -> int:
    """The cells along each axis, where each takes so many multiplications."""
    affordable = math.isqrt(_MULTIPLICATIONS // work)
    return min(max(affordable, 24), most) if len(plane.axes) == 2 else 400


def small_surface(objective: Objective, network: Network, plane: Plane, most: int = 64) -> Surface:
    resolution = resolution_for(plane, most, network.architecture.work)
    return _surface(objective, plane, outputs(network, plane.grid(resolution)).T, resolution)


def run_surface(run: Run, plane: Plane, most: int) -> Surface:
    if run.fit:
        return model_surface(run.fit, plane, most)
    return small_surface(run.setup.objective, run.network(), plane, most)


def model_surface(model: Predictor, plane: Plane, most: int) -> Surface:
    """A model that is not live is drawn only once, so it may take longer."""
    resolution = resolution_for(plane, most, model.work // _PATIENCE + 1)
    return surface_of_answers(plane, model.answers(plane.grid(resolution)), resolution)


def _surface(objective: Objective, plane: Plane, values: Array, resolution: int) -> Surface:
    """A surface from raw outputs, which stay smooth where probabilities jump."""
    answers = objective.head.answers(values.T)
    scores = values.reshape(len(values), -1, resolution)[objective.head.outputs_of(0)]
    boundary = trace_boundary(plane, scores.astype(float), objective.head.threshold)
    pictures = answers.reshape(-1, resolution, answers.shape[1])
    surface = Surface.of(pictures, plane.dataset.targets.chances(pictures, 0), boundary)
    if len(plane.axes) == 1 and objective.head.gives_distribution:
        return replace(surface, gaussians=objective.head.distribution(values.T))
    return surface


def surface_of_answers(plane: Plane, answers: Numbers, resolution: int, target: int = 0) -> Surface:
    """A surface from a row of probabilities or values for each cell of the grid."""
    pictures = answers.reshape(-1, resolution, answers.shape[-1])
    chances = plane.dataset.targets.chances(pictures, target)
    logs = np.log(np.moveaxis(chances, -1, 0).clip(min=1e-9))  # smooth where probabilities jump
    return Surface.of(pictures, chances, trace_boundary(plane, logs))


def winners_and_leads(chances: Numbers) -> tuple[NDArray[np.intp], Numbers]:
    """Along the last axis: the likeliest class, and its probability less the next one's."""
    first, second = _two_largest(np.moveaxis(chances, -1, 0))
    return chances.argmax(axis=-1), first - second


def trace_boundary(plane: Plane, scores: Numbers, threshold: float = 0.0) -> Numbers:
    """The boundary, from a picture for each class or from one with a `threshold`."""
    has_boundary = plane.dataset.has_classes and len(plane.axes) == 2
    return trace_borders(plane, scores, threshold) if has_boundary else np.zeros((0, 2))


def trace_borders(plane: Plane, scores: Numbers, threshold: float = 0.0) -> Numbers:
    """The lines at which another picture becomes the largest."""
    lines = [np.zeros((0, 2))]
    if len(scores) == 2:
        scores = scores[1:] - scores[:1]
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
