"""Blocks: groups of layers that are written once, and unrolled into the flat graph that runs.

A block has one way in and one way out. Its layers' names are its own, and "input" is what it gets.
A *path* finds a layer as it is written: (2, 0) is the first layer of the block `layers[2]`.
"""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from engine.networks.graph import INPUT, Graph, LayerShapeError, ShapeError
from engine.networks.layers import AnyLayer, Layer, Transformer
from engine.networks.layers.add import Add
from engine.networks.layers.junctions import Code, Sample

MAX_LAYERS, MAX_LABEL = 200, 60

Path = tuple[int, ...]

_SEALED = "Names inside a block are its own: no skip crosses its edge."


class Block(Layer):
    title = "Block"
    formula = "y = f(x), or x + f(x) if residual"
    help = "A group of layers that folds into one card. Each repeat has weights of its own."
    main_setting, is_pictured = "repeat", True

    kind: Literal["block"] = "block"
    layers: tuple["LayerOrBlock", ...] = Field(
        min_length=1,
        max_length=MAX_LAYERS,
        description='Its layers, which may be blocks. They read only each other, and "input" is '
        "what the block is given.",
    )
    repeat: int = Field(
        1,
        ge=1,
        le=MAX_LAYERS,
        title="Repeat",
        description="How many times its layers follow one another.",
    )
    residual: bool = Field(
        False, title="Residual", description="Whether each repeat adds its input to its output."
    )
    label: str = Field(
        "", max_length=MAX_LABEL, description="What its card and the palette call it."
    )
    folded: bool = Field(True, description="Whether the window shows it as one card.")

    @property
    def heading(self) -> str:
        return self.label or ("Residual" if self.residual else self.title)

    @property
    def caption(self) -> str:
        return f"× {self.repeat}"

    def parts(self, width: int, repeat: int) -> tuple[Layer, ...]:
        return self.layers


Group = Block | Transformer  # what unrolls into other layers

LayerOrBlock = Annotated[AnyLayer | Block | Code | Sample, Field(discriminator="kind")]


@dataclass(frozen=True)
class Occurrence:
    """One of the times that a written layer or block occurs in the unrolled network."""

    layer: Layer = field(compare=False)
    path: Path  # The add of a residual block has the path that follows the block's last layer.
    repeats: tuple[int, ...]  # which repeat it is in, of each block round it
    indices: range  # of the unrolled layers that it became
    source: int  # the depth of its main input

    @property
    def title(self) -> str:
        """Its place in words, such as "Layer 3" or "Layers 3–8"."""
        first, last = self.indices.start + 1, self.indices.stop
        return f"Layer {first}" if first == last else f"Layers {first}–{last}"

    @property
    def next_path(self) -> Path:
        return *self.path[:-1], self.path[-1] + 1


class Unrolled:
    """The layers with every block replaced by its repeats, and where each one came from.

    `channels` are the data's. They matter only to a transformer with no units before it.
    """

    def __init__(self, written: Sequence[Layer], channels: int = 1) -> None:
        self.widths = [channels]  # by depth
        self.blocks: list[Occurrence] = []  # each after the blocks inside it
        self.leaves: list[Occurrence] = []  # one for each unrolled layer
        self._sources: list[tuple[int, ...]] = []
        self._unroll(written, (), (), 0)
        self.layers = _named([leaf.layer for leaf in self.leaves], self._sources)

    def around(self, index: int) -> list[Occurrence]:
        """The blocks that hold the layer, the outermost first."""
        return [block for block in reversed(self.blocks) if index in block.indices]

    def explain(self, error: LayerShapeError) -> ShapeError:
        """The error, with the block that its layer is in."""
        if not (around := self.around(error.index)):
            return error
        leaf, reason = self.leaves[error.index], error.reason
        repeat = f"repeat {leaf.repeats[-1] + 1} of " if leaf.repeats[-1] else ""
        if self.is_implied(leaf):
            reason += " A residual block must give out the shape that it takes in."
        return ShapeError(f"{leaf.title}, in {repeat}“{around[-1].layer.heading}”: {reason}")

    def is_implied(self, part: Occurrence) -> bool:
        """Whether it is the add that ends a residual block, and so is written nowhere."""
        blocks = (each.layer for each in self.blocks if each.path == part.path[:-1])
        return any(isinstance(b, Block) and len(b.layers) == part.path[-1] for b in blocks)

    def transformer_of(self, path: Path) -> Occurrence | None:
        """The transformer that the path leads into. Its parts are written nowhere."""
        holders = (each for each in self.blocks if each.path == path[:-1])
        return next((each for each in holders if isinstance(each.layer, Transformer)), None)

    def as_wide_as(self, depth: int) -> set[Path]:
        """The layers with units that must all be as wide as this depth, as their outputs are added.

        Repeats of a block share their settings, so what holds for one holds for all.
        """
        links = [
            (index + 1, source)
            for index, (layer, read) in enumerate(zip(self.layers, self._sources, strict=True))
            if not layer.edges and layer.joined_shape([(1,)] * len(read)) == (1,)
            for source in read
        ]
        units = {n: leaf.path for n, leaf in enumerate(self.leaves, 1) if leaf.layer.edges}
        firsts = {path: n for n, path in reversed(units.items())}
        links += [(n, firsts[path]) for n, path in units.items()]
        tied = {depth}
        while more := {n for link in links if tied.intersection(link) for n in link} - tied:
            tied |= more
        return {units[n] for n in tied if n in units and not self.transformer_of(units[n])}

    def _unroll(
        self, written: Sequence[Layer], within: Path, repeats: tuple[int, ...], start: int
    ) -> None:
        depths = [start]
        for number, sources in enumerate(_graph(written, within).sources):
            layer, path, first = written[number], (*within, number), len(self.leaves)
            read = tuple(depths[source] for source in sources)
            if isinstance(layer, Group):
                if reason := layer.joining_refusal([()] * len(read)):
                    raise ShapeError(f"{key_of(path)}: {reason}")
                self._repeat(layer, path, repeats, read[0])
                indices = range(first, len(self.leaves))
                self.blocks.append(Occurrence(layer, path, repeats, indices, read[0]))
            else:
                self._append(layer, path, repeats, read)
            depths.append(len(self.leaves))

    def _repeat(self, block: Group, path: Path, repeats: tuple[int, ...], start: int) -> None:
        for repeat in range(block.repeat):
            parts = block.parts(self.widths[start], repeat)
            self._unroll(parts, path, (*repeats, repeat), start)
            if block.residual:
                ends = len(self.leaves), start
                self._append(Add(), (*path, len(parts)), (*repeats, repeat), ends)
            start = len(self.leaves)

    def _append(
        self, layer: Layer, path: Path, repeats: tuple[int, ...], read: tuple[int, ...]
    ) -> None:
        if (index := len(self.leaves)) == MAX_LAYERS:
            raise ShapeError(
                f"A network may have {MAX_LAYERS} layers, counting every repeat of a block."
            )
        self.leaves.append(Occurrence(layer, path, repeats, range(index, index + 1), read[0]))
        self._sources.append(read)
        (joined,) = layer.joined_shape([(self.widths[depth],) for depth in read])
        self.widths.append(getattr(layer, layer.main_setting, 1) if layer.edges else joined)


unroll = functools.lru_cache(maxsize=64)(Unrolled)


def written_layers(layers: Sequence[Layer], within: Path = ()) -> Iterator[tuple[Path, Layer]]:
    """Every layer and block once, as it is written."""
    for number, layer in enumerate(layers):
        yield (*within, number), layer
        if isinstance(layer, Block):
            yield from written_layers(layer.layers, (*within, number))


def each_changed(
    layers: Sequence[Layer], changes: Callable[[Layer], Mapping[str, object]]
) -> tuple[Layer, ...]:
    """The written layers, each with the changes that the function gives for it, in blocks too."""
    return tuple(
        layer.changed(layers=each_changed(layer.layers, changes))
        if isinstance(layer, Block)
        else layer.changed(**changes(layer))
        for layer in layers
    )


def key_of(path: Path) -> str:
    """The dotted key of what is written at the path, such as `layers.2.layers.0`."""
    return ".".join(f"layers.{number}" for number in path)


def _graph(written: Sequence[Layer], within: Path) -> Graph:
    try:
        return Graph.of(written)
    except ShapeError as error:
        raise ShapeError(
            f"In the block {key_of(within)}: {error} {_SEALED}" if within else error
        ) from None


def _named(layers: Sequence[Layer], sources: Sequence[tuple[int, ...]]) -> tuple[Layer, ...]:
    """The layers wired by names of their depths, so that equal graphs are equal however written."""
    wired = {index: read for index, read in enumerate(sources) if read != (index,)}
    names = {
        depth: f"layer{depth}" if depth else INPUT for each in wired.values() for depth in each
    }
    return tuple(
        layer.model_copy(
            update={
                "name": names.get(index + 1),
                "inputs": tuple(names[depth] for depth in wired.get(index, ())) or None,
            }
        )
        for index, layer in enumerate(layers)
    )
