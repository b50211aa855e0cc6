"""Inserting and removing layers so that the wires between the others stay where they are."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from engine.common.errors import InputError
from engine.common.shapes import FLAT, Shape
from engine.networks.blocks import Block, Path
from engine.networks.graph import INPUT, Graph
from engine.networks.layers import Conv, Dense, Layer, Upsample
from engine.networks.layers.add import Add

CROSSING = "A skip cannot cross the edge of a block. Ungroup the block, or take in both its ends."


@dataclass(eq=False)
class Node:
    layer: Layer
    origin: Path | None = None  # where it was written before the edit, unless it is new
    sources: list["Node"] = field(default_factory=list)  # The first is the main path.
    inner: "Draft | None" = None  # a block's layers

    def __post_init__(self) -> None:
        if isinstance(self.layer, Block):
            self.inner = self.inner or Draft(self.layer.layers, self.origin)


class Draft:
    """A network or a block while it is being edited. Its nodes go from the input to the output."""

    def __init__(self, layers: tuple[Layer, ...], origin: Path | None = ()) -> None:
        paths = (None if origin is None else (*origin, n) for n in count())
        ends = Layer(name=INPUT), Layer()
        self.nodes = [Node(ends[0]), *map(Node, layers, paths), Node(ends[1])]
        for node, depths in zip(self.nodes[1:], Graph.of([*layers, ends[1]]).sources, strict=True):
            node.sources = [self.nodes[depth] for depth in depths]

    def gap(self, path: Path) -> tuple["Draft", Node]:
        """The draft that the path leads into, and the node that a new layer there would follow."""
        if len(path) == 1:
            return self, self.nodes[min(path[0], len(self.nodes) - 2)]
        if not (inner := self.nodes[path[0] + 1].inner):
            raise InputError("Unfold the transformer to change its layers.")
        return inner.gap(path[1:])

    def find(self, path: Path) -> tuple["Draft", Node]:
        draft, before = self.gap(path)
        if before is draft.nodes[-2]:
            raise InputError("This Add is what makes its block residual, and stays at its end.")
        return draft, draft.nodes[path[-1] + 1]

    def walk(self, within: Path = ()) -> Iterator[tuple[Path, "Draft", Node]]:
        """Every layer and block, with its path and the draft that holds it."""
        for number, node in enumerate(self.nodes[1:-1]):
            yield (*within, number), self, node
            if node.inner:
                yield from node.inner.walk((*within, number))

    def insert_after(self, before: Node, node: Node, *skips: Node) -> None:
        """Put the node on the path out of `before`, with any further inputs."""
        depth = self.nodes.index(before) + 1
        readers = [each for each in self.nodes[depth:] if before in each.sources]
        # Skips that leave `before` stay on it, unless there is no other path.
        for reader in [each for each in readers if each.sources[0] is before][:1] or readers:
            reader.sources[reader.sources.index(before)] = node
        node.sources = [before, *skips]
        self.nodes.insert(depth, node)

    def branch_from(self, source: Node, node: Node, reader: Node) -> None:
        """Put the node on the skip from `source` into `reader`."""
        node.sources, reader.sources[-1] = [source], node
        self.nodes.insert(self.nodes.index(reader), node)

    def remove(self, node: Node) -> None:
        """Its readers get its main input instead."""
        self.nodes.remove(node)
        _redirect(self.nodes, node, node.sources[0])

    def group(self, members: list[Node]) -> None:
        """Put a block in the place of some neighbouring nodes."""
        start, inner = members[0].sources[0], Draft(())
        outside = [each for each in self.nodes if each not in members]
        read = {source for each in members for source in each.sources}
        if read - {start, *members} or any(set(members[:-1]) & {*n.sources} for n in outside):
            raise InputError(CROSSING)
        layer = Block.parse({"layers": [Dense()], "name": members[-1].layer.name, "folded": False})
        block = Node(layer, sources=[start], inner=inner)
        _redirect(outside, members[-1], block)
        _redirect(members, start, inner.nodes[0])
        inner.nodes[1:1], inner.nodes[-1].sources = members, members[-1:]
        first = self.nodes.index(members[0])
        self.nodes[first : first + len(members)] = [block]

    def ungroup(self, node: Node) -> None:
        """Put a block's layers in its place, with every repeat and skip written out."""
        block, members, start = node.layer, [], node.sources[0]
        assert isinstance(block, Block)
        for _ in range(block.repeat):
            entrance, *inner, _ = Draft(block.layers, None).nodes
            _redirect(inner, entrance, start)
            members += inner
            if block.residual:
                members.append(Node(Add(), sources=[members[-1], start]))
            start = members[-1]
        for member in members:  # Their names were the block's own, and may be taken out here.
            member.layer = member.layer.changed(name=block.name if member is start else None)
        _redirect(self.nodes, node, start)
        first = self.nodes.index(node)
        self.nodes[first : first + 1] = members

    def prune(self) -> None:
        """Remove empty blocks, joins that have one input left, and branches that lead nowhere."""
        for node in list(self.nodes):
            if node.inner:
                node.inner.prune()
            is_empty = node.inner is not None and len(node.inner.nodes) == 2
            if is_empty or (len(node.sources) > 1 and len(set(node.sources)) == 1):
                self.remove(node)
        for node in self.nodes[-2:0:-1]:
            if not any(node in other.sources for other in self.nodes):
                self.remove(node)

    def layers(self) -> tuple[Layer, ...]:
        """The layers, with names made up for those that are read from afar."""
        taken = {node.layer.name for node in self.nodes}
        names = {node: node.layer.name for node in self.nodes}
        inputs: dict[Node, tuple[str | None, ...]] = {}
        for before, node in zip(self.nodes, self.nodes[1:-1], strict=False):
            if node.sources != [before]:
                for source in node.sources:
                    free = (f"{source.layer.kind}{n}" for n in count(1))
                    names[source] = names[source] or next(n for n in free if n not in taken)
                    taken.add(names[source])
                inputs[node] = tuple(names[source] for source in node.sources)
        return tuple(
            node.layer.changed(
                name=names[node],
                inputs=inputs.get(node),
                **({"layers": node.inner.layers()} if node.inner else {}),
            )
            for node in self.nodes[1:-1]
        )


def _redirect(readers: list[Node], old: Node, new: Node) -> None:
    for reader in readers:
        reader.sources = [new if each is old else each for each in reader.sources]


def projection(join: Layer, main: Shape, skip: Shape) -> Layer | None:
    """A linear layer that gives the skip a shape that can be joined to the main path's, if any."""
    options: list[tuple[type[Layer], dict[str, object]]] = []
    if len(main) == FLAT:
        options = [(Dense, {"units": main[0], "activation": "linear"})]
    elif len(main) == len(skip):
        stride = max(skip[1] // main[1], 1)
        conv = {"filters": main[0], "stride": stride, "activation": "linear"}
        options = [
            (Conv, conv | {"size": 1}),
            (Conv, conv | {"size": skip[1] - (main[1] - 1) * stride, "padding": "valid"}),
            (Upsample, {"size": main[1] // skip[1]}),
        ]
    for kind, settings in options:
        with suppress(InputError):  # A size may be out of range.
            layer = kind.parse(settings)
            if not join.joining_refusal([main, layer.output_shape(skip)]):
                return layer
    return None
