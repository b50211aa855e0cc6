"""Which layers read which. A depth counts the input as 0 and the first layer's output as 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from engine.common.errors import InputError
from engine.common.words import listed
from engine.networks.layers.base import Layer

INPUT = "input"  # the name of the data


class ShapeError(InputError):
    """The error raised when a layer cannot take what reaches it."""


class LayerShapeError(ShapeError):
    def __init__(self, index: int, reason: str) -> None:
        super().__init__(index, reason)
        self.index, self.reason = index, reason

    def __str__(self) -> str:
        return f"Layer {self.index + 1}: {self.reason}"


@dataclass(frozen=True)
class Graph:
    sources: tuple[tuple[int, ...], ...]  # for each layer, the depths that it reads

    @classmethod
    def of(cls, layers: Sequence[Layer]) -> Self:
        depths, sources = {INPUT: 0}, []
        for index, layer in enumerate(layers):
            if unknown := [name for name in layer.inputs or () if name not in depths]:
                raise ShapeError(
                    f"Layer {index + 1}: its input “{unknown[0]}” is not the name of an earlier "
                    f"layer. It can read {listed([f'“{name}”' for name in depths])}."
                )
            sources.append(tuple(map(depths.__getitem__, layer.inputs or ())) or (index,))
            if layer.name in depths:
                raise ShapeError(f"Layer {index + 1}: the name “{layer.name}” is already taken.")
            if layer.name:
                depths[layer.name] = index + 1
        return cls(tuple(sources))

    @cached_property
    def readers(self) -> list[list[int]]:
        """For each depth, the indices of the layers that read it, once for each time they do."""
        readers: list[list[int]] = [[] for _ in range(len(self.sources) + 1)]
        for index, sources in enumerate(self.sources):
            for depth in sources:
                readers[depth].append(index)
        return readers

    def is_link(self, index: int) -> bool:
        """Whether, as in a chain, the layer reads just the one before, and nothing else does."""
        return self.sources[index] == (index,) and self.readers[index] == [index]

    def is_cut(self, depth: int) -> bool:
        """Whether everything that the later layers get has passed through this depth."""
        return all(min(sources) >= depth for sources in self.sources[depth:])

    def downstream(self, depth: int) -> list[int]:
        """The indices of the layers whose output depends on this depth."""
        reached = {depth}
        for index, sources in enumerate(self.sources):
            if reached.intersection(sources):
                reached.add(index + 1)
        return sorted(each - 1 for each in reached - {depth})

    def check_all_read(self) -> None:
        for depth, readers in enumerate(self.readers[:-1]):
            if not readers:
                raise ShapeError(
                    f"No layer reads layer {depth}. Give it a name, and list that among the "
                    "inputs of a later add or concatenate."
                )
