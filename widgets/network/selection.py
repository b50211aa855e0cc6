"""Which layers are selected: some neighbours in the network or in one block, or the output."""

from PySide6.QtCore import QObject, Signal

from engine.experiments.experiment import Experiment
from engine.networks.blocks import Block, Group, Occurrence, Path


class Selection(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, experiment: Experiment) -> None:
        super().__init__(parent)
        self._experiment = experiment
        self._is_output = False
        self._ends: tuple[Occurrence, Occurrence] | None = None  # where it began, and has got to

    @property
    def parts(self) -> list[Occurrence]:
        if not self._ends:
            return []
        first, last = sorted(end.path for end in self._ends)
        return [part for part in self._beside(self._ends[0]) if first <= part.path <= last]

    @property
    def path(self) -> Path | None:
        """That of the one layer or block that is selected, with the output layer last."""
        if self._is_output:
            return (len(self._experiment.layers),)
        return self.parts[0].path if len(self.parts) == 1 else None

    @property
    def block(self) -> Block | None:
        """The block that is selected, if nothing else is."""
        layer = self.parts[0].layer if len(self.parts) == 1 else None
        return layer if isinstance(layer, Block) else None

    @property
    def indices(self) -> range:
        """Of the unrolled layers."""
        if parts := self.parts:
            return range(parts[0].indices.start, parts[-1].indices.stop)
        count = len(self._experiment.unrolled.layers)
        return range(count, count + self._is_output)

    @property
    def active_index(self) -> int:
        """The first unrolled layer of what was selected last."""
        return self._ends[1].indices.start if self._ends else self.indices.start * self._is_output

    def siblings(self) -> list[Occurrence]:
        """All that is written beside the selected layers, and they themselves."""
        beside = self._beside(self._ends[0]) if self._ends else []
        return [part for part in beside if not self._experiment.unrolled.is_implied(part)]

    def show_experiment(self, experiment: Experiment) -> None:
        if experiment.layers == self._experiment.layers or not self._ends:
            self._experiment = experiment
            self.changed.emit()
        else:
            self._experiment = experiment
            self.select(self._ends[0].path, self._ends[0].repeats)

    def select(self, path: Path | None, repeats: Path = ()) -> None:
        """Select what is at the path, in these repeats if it can, or else the block round it."""
        around = [part for part in self._shown() if path and path[: len(part.path)] == part.path]
        part = max(
            around,
            key=lambda each: (len(each.path), each.repeats == repeats[: len(each.repeats)]),
            default=None,
        )
        self._is_output = path == (len(self._experiment.layers),)
        self._ends = (part, part) if part else None
        self.changed.emit()

    def select_output(self) -> None:
        self.select((len(self._experiment.layers),))

    def extend_to(self, part: Occurrence) -> None:
        """Select everything up to this. A block with only one end inside is taken whole."""
        start = self._ends[0] if self._ends else part
        pairs = (
            (first, last)
            for first in self._outwards(start)
            for last in self._outwards(part)
            if last in self._beside(first)
        )
        self._is_output, self._ends = False, next(pairs)
        self.changed.emit()

    def step(self, step: int) -> None:
        """Select the next or the previous card or block instead."""
        stops = self._shown()
        if self._ends:
            now = stops.index(self._ends[1])
        else:
            now = len(stops) if self._is_output else -1 if step > 0 else 0
        if (number := (now + step) % (len(stops) + 1)) == len(stops):
            self.select_output()
        else:
            self.select(stops[number].path, stops[number].repeats)

    def stretch(self, step: int) -> None:
        """Move the end of the selection by one layer or block."""
        if not self._ends:
            self.step(step)
        elif 0 <= (number := self._ends[1].path[-1] + step) < len(self.siblings()):
            self.extend_to(self.siblings()[number])

    def _shown(self) -> list[Occurrence]:
        """All that is not folded away, from left to right, with each block before its layers."""
        unrolled = self._experiment.unrolled
        folded = {b.path for b in unrolled.blocks if isinstance(b.layer, Group) and b.layer.folded}
        shown = (
            part
            for part in (*unrolled.leaves, *unrolled.blocks)
            if not any(part.path[:n] in folded for n in range(len(part.path)))
        )
        return sorted(shown, key=lambda part: (part.indices.start, len(part.path)))

    def _beside(self, part: Occurrence) -> list[Occurrence]:
        place = part.path[:-1], part.repeats
        return [each for each in self._shown() if (each.path[:-1], each.repeats) == place]

    def _outwards(self, part: Occurrence) -> list[Occurrence]:
        around = self._experiment.unrolled.around(part.indices.start)
        return [part, *reversed(around[: len(part.path) - 1])]
