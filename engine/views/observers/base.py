"""What the snapshots of every kind of run have in common."""

from abc import ABC, abstractmethod
from dataclasses import replace

from engine.analysis.diagnosis import diagnose
from engine.analysis.plane import Plane, make_plane
from engine.data.split import TEST
from engine.kernels.compiler import Kernel
from engine.networks.network import Network
from engine.training.run import Run
from engine.training.setup import Setup
from engine.views.queries import QueryContext
from engine.views.snapshot import PICTURED_UNITS, Snapshot, Viewpoint


class Observer(ABC):
    """Takes snapshots of runs that share a setup, on a network of its own."""

    def __init__(self, setup: Setup, viewpoint: Viewpoint, previous: "Observer | None") -> None:
        self.setup, self.viewpoint, dataset = setup, viewpoint, setup.dataset
        is_same = previous and previous.setup.dataset is dataset
        if previous and is_same and previous.viewpoint.axes == viewpoint.axes:
            self.plane: Plane = previous.plane
        else:
            self.plane = make_plane(dataset, viewpoint.axes, setup.experiment.data.extent)
        self._network = Network(setup.architecture)
        sizes = self._count_units()
        firsts = [*viewpoint.first_units, *[0] * len(sizes)]
        self._units = [
            range(size)[first if first < size else 0 :][:PICTURED_UNITS]
            for size, first in zip(sizes, firsts, strict=False)
        ]
        parts = [dataset.judged_part, *([TEST] if viewpoint.show_test else [])]
        self._parts = [part for part in parts if len(dataset.rows(part))]  # that are scored
        self._plan()

    @abstractmethod
    def kernels(self) -> set[Kernel]: ...

    def _count_units(self) -> list[int]:
        """How many units the canvas has for the input and for each layer."""
        architecture = self.setup.architecture
        grouped = self.setup.ends.grouped_units(architecture)
        return [len(grouped.get(n, ())) or shape[0] for n, shape in enumerate(architecture.shapes)]

    @abstractmethod
    def _plan(self) -> None: ...

    @abstractmethod
    def _filled(self, bare: Snapshot, *, in_haste: bool) -> Snapshot:
        """The snapshot with its picture and its scores."""

    def turned_to(self, viewpoint: Viewpoint) -> "Observer":
        """An observer for the viewpoint: this one, if only the query, example or goal differs."""
        light = {
            key: getattr(viewpoint, key) for key in ("query", "example", "series", "challenge")
        }
        if replace(self.viewpoint, **light) != viewpoint:
            return type(self)(self.setup, viewpoint, self)
        self.viewpoint = viewpoint
        return self

    def observe(self, run: Run, *, thorough: bool = False, in_haste: bool = False) -> Snapshot:
        """Take a snapshot. Only a thorough one has the slow parts: the finding and diagnosis."""
        self._network.load(weights := run.weights())
        bare = Snapshot(
            run=run,
            viewpoint=self.viewpoint,
            plane=self.plane,
            weights=weights,
            units=self._units,
            is_thorough=thorough,
        )
        snapshot = self._filled(bare, in_haste=in_haste)
        if not thorough:
            return snapshot
        query, challenge = self.viewpoint.query, self.viewpoint.challenge
        context = QueryContext(run, self._network, self.plane, snapshot.showcase)
        return replace(
            snapshot,
            finding=query.take(context) if query else None,
            diagnosis=diagnose(run),
            goal=challenge.findings(run) if challenge and not snapshot.is_estimate else None,
        )
