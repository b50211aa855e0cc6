"""Inserting and removing layers so that the wires between the others stay where they are."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from engine.common.errors import InputError
from engine.common.shapes import FLAT, Shape
from engine.networks.graph import INPUT, Graph
from engine.networks.layers import Conv, Dense, Layer, Upsample

Tracked = tuple[Layer, int | None]  # a layer, and its index before the edit if it had one


@dataclass(eq=False)
class Node:
    layer: Layer
    origin: int | None = None
    sources: list["Node"] = field(default_factory=list)  # The first is the main path.


class Draft:
    """A network while it is being edited. Its nodes are listed by depth, and end in the output."""

    def __init__(self, layers: tuple[Layer, ...]) -> None:
        ends = Layer(name=INPUT), Layer()
        self.nodes = [Node(ends[0]), *map(Node, layers, count()), Node(ends[1])]
        for node, depths in zip(self.nodes[1:], Graph.of([*layers, ends[1]]).sources, strict=True):
            node.sources = [self.nodes[depth] for depth in depths]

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
        for other in self.nodes:
            other.sources = [node.sources[0] if each is node else each for each in other.sources]

    def prune(self) -> None:
        """Remove the joins that have one input left, and the branches that lead nowhere."""
        for node in list(self.nodes):
            if len(node.sources) > 1 and len(set(node.sources)) == 1:
                self.remove(node)
        for node in self.nodes[-2:0:-1]:
            if not any(node in other.sources for other in self.nodes):
                self.remove(node)

    def layers(self) -> list[Tracked]:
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
        return [
            (node.layer.changed(name=names[node], inputs=inputs.get(node)), node.origin)
            for node in self.nodes[1:-1]
        ]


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
