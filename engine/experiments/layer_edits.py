"""The edits to layers and blocks. An edit inside a block holds for each of its repeats."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from engine.common.errors import InputError
from engine.common.shapes import Shape
from engine.experiments.editing import Edit, describe_changes
from engine.experiments.experiment import Experiment
from engine.experiments.rewiring import CROSSING, Draft, Node
from engine.networks.blocks import Block, Occurrence, Path, Unrolled, key_of, unroll, written_layers
from engine.networks.layers import Attention, Dropout, Layer, Transformer
from engine.networks.layers.activated import main_activations
from engine.networks.layers.add import Add
from engine.networks.layers.fuzzy import Fuzzy

At = int | Path  # A number n stands for the path (n,).

_TOO_SHORT = "A skip must go round one layer at least."
_LEAST_BRANCH_WIDTH = 8


def change_layer(experiment: Experiment, at: At, **changes: Any) -> Edit:
    """A new width also goes to the layers whose outputs are added to this one's."""
    draft, path = Draft(experiment.layers), _path(at)
    node = draft.find(path)[1]
    layer, unrolled = node.layer, experiment.unrolled
    node.layer = layer.changed(**changes)
    if layer.edges and layer.main_setting in changes:
        depth = next(leaf.indices.stop for leaf in unrolled.leaves if leaf.path == path)
        _set_widths(draft, unrolled.as_wide_as(depth), changes[layer.main_setting])
    edit = _edit(experiment, draft, f"{layer.title}: {describe_changes(layer, changes)}")
    return replace(edit, gesture=f"{key_of(path)}.{'+'.join(changes)}")


def insert_layer(experiment: Experiment, at: At, layer: Layer) -> Edit:
    draft = Draft(experiment.layers)
    scope, before = draft.gap(_path(at))
    scope.insert_after(before, Node(layer))
    if isinstance(layer, Fuzzy) and experiment.data.coding == "rich":
        # With several inputs for each number, a membership would not be one readable curve.
        experiment = experiment.changed(data=experiment.data.changed(coding="careful"))
    return _edit(experiment, draft, f"Add {layer.heading}")


def add_skip(
    experiment: Experiment, source: int, target: int, join: Layer, projection: Layer | None = None
) -> Edit:
    """Join the output at the depth `source`, perhaps through a projection, to that at `target`."""
    draft = Draft(experiment.layers)
    (_, start), (scope, end) = map(draft.gap, skip_gaps(experiment, source, target))
    _join(scope, start, end, join, projection)
    return _edit(experiment, draft, f"Skip: {join.title}")


def skip_gaps(experiment: Experiment, source: int, target: int) -> tuple[Path, Path]:
    """The gaps at two depths, in the outermost network or repeat of a block that has them both."""
    if source >= target:
        raise InputError(_TOO_SHORT)
    starts, ends = (dict(_gaps_at(experiment.unrolled, depth)) for depth in (source, target))
    if not (shared := sorted(starts.keys() & ends.keys(), key=lambda scope: len(scope[0]))):
        raise InputError(CROSSING)
    return starts[shared[0]], ends[shared[0]]


def duplicate_layer(experiment: Experiment, at: At) -> Edit:
    """A join's copy has the same skips."""
    draft = Draft(experiment.layers)
    scope, original = draft.find(_path(at))
    scope.insert_after(original, Node(original.layer.changed(name=None)), *original.sources[1:])
    return _edit(experiment, draft, f"Duplicate {original.layer.heading}")


def move_layer(experiment: Experiment, at: At, to: At) -> Edit:
    """`to` is its path afterwards. A join takes its skips along, and other layers leave them."""
    draft = Draft(experiment.layers)
    home, node = draft.find(_path(at))
    home.remove(node)
    (scope, before), skips = draft.gap(_path(to)), node.sources[1:]
    if scope is not home:
        if skips:
            raise InputError(CROSSING)
        node.layer = node.layer.changed(name=None)
    if any(scope.nodes.index(skip) >= scope.nodes.index(before) for skip in skips):
        raise InputError(_TOO_SHORT)
    scope.insert_after(before, node, *skips)
    draft.prune()
    return _edit(experiment, draft, f"Move {node.layer.heading}")


def delete_layer(experiment: Experiment, at: At, count: int = 1) -> Edit:
    """A skip that no longer goes round anything, or a branch that leads nowhere, goes with it."""
    draft, path = Draft(experiment.layers), _path(at)
    is_implied = len(path) > 1 and path not in dict(written_layers(experiment.layers))
    if is_implied and not experiment.unrolled.transformer_of(path):  # a residual's add
        return change_layer(experiment, path[:-1], residual=False)
    scope, node = draft.find(path)
    for each in scope.nodes[:-1][path[-1] + 1 :][:count]:
        scope.remove(each)
    draft.prune()
    return _edit(experiment, draft, f"Delete {node.layer.heading if count == 1 else 'layers'}")


def group(experiment: Experiment, at: At, count: int) -> Edit:
    """Make a block of `count` neighbouring layers. The network stays exactly as it is."""
    draft, path = Draft(experiment.layers), _path(at)
    scope, _ = draft.find(path)
    scope.group(scope.nodes[:-1][path[-1] + 1 :][:count])
    return _regrouped(experiment, draft, "Group")


def ungroup(experiment: Experiment, at: At) -> Edit:
    draft = Draft(experiment.layers)
    scope, node = draft.find(_path(at))
    scope.ungroup(node)
    return _regrouped(experiment, draft, "Ungroup")


def unfold_transformer(experiment: Experiment, at: At, channels: int = 1) -> Edit:
    """Make an ordinary block of a transformer's parts. `channels` are the network's input's.

    A block's repeats share their settings, so a head stays silenced only if it is in all of them.
    """
    draft, unrolled = Draft(experiment.layers), unroll(experiment.layers, channels)
    node = draft.find(path := _path(at))[1]
    layer, source = node.layer, next(b.source for b in unrolled.blocks if b.path == path)
    assert isinstance(layer, Transformer)
    count = layer.heads * layer.repeat
    silenced = [
        h for h in range(layer.heads) if {*range(h, count, layer.heads)} <= {*layer.silenced}
    ]
    parts = layer.changed(silenced=silenced).parts(unrolled.widths[source], 0)
    settings = {"repeat": layer.repeat, "label": layer.heading, "name": layer.name}
    node.layer, node.inner = (
        Block.parse(settings | {"layers": parts, "folded": False}),
        Draft(parts),
    )
    return _regrouped(experiment, draft, "Unfold")


def make_residual(experiment: Experiment, at: At, projection: Layer | None = None) -> Edit:
    """Add a block's input to its output, through the projection if their shapes differ."""
    if not projection:
        return replace(change_layer(experiment, at, residual=True), text="Make residual")
    draft = Draft(experiment.layers)
    node = draft.find(_path(at))[1]
    inner, node.layer = (
        node.inner,
        node.layer.changed(label=getattr(node.layer, "label", "") or "With skip"),
    )
    assert inner
    _join(inner, inner.nodes[0], inner.nodes[-2], Add(), projection)
    return _edit(experiment, draft, "Make residual")


def residual_block(layer: Layer, shape: Shape) -> Block:
    """Two such layers on a branch. The second is linear, so that it can add or take away."""
    first = layer.changed(**{layer.main_setting: max(shape[0], _LEAST_BRANCH_WIDTH)})
    last = layer.changed(**{layer.main_setting: shape[0]}, activation="linear")
    return Block.parse({"layers": [first, last], "residual": True, "folded": False})


def with_tied_widths(experiment: Experiment, keys: Collection[str]) -> Experiment:
    """The widths with these keys passed on to the layers whose outputs are added to theirs."""
    draft, unrolled = Draft(experiment.layers), experiment.unrolled
    given = [e for e in unrolled.leaves if f"{key_of(e.path)}.{e.layer.main_setting}" in keys]
    for leaf in (each for each in given if each.layer.edges):
        tied = unrolled.as_wide_as(leaf.indices.stop) - {each.path for each in given}
        _set_widths(draft, tied, getattr(leaf.layer, leaf.layer.main_setting))
    return experiment.changed(layers=draft.layers()) if given else experiment


def fitted(block: Layer, shape: Shape) -> Layer:
    """The block with every layer whose output is added to its input made as wide as this shape."""
    draft = Draft((block.changed(name=None, inputs=None),))
    _set_widths(draft, Unrolled(draft.layers()).as_wide_as(0), shape[0])
    return draft.layers()[0]


def set_activations(experiment: Experiment, name: str) -> Edit:
    draft, unrolled = Draft(experiment.layers), experiment.unrolled
    for index in main_activations(unrolled.layers):
        path = unrolled.leaves[index].path
        node = draft.find(path[:-1] if unrolled.transformer_of(path) else path)[1]
        node.layer = node.layer.changed(activation=name)
    return _edit(experiment, draft, f"Activation {name}")


def set_dropout(experiment: Experiment, rate: float) -> Edit:
    """Set all dropout, a transformer's too. If there is none, add it after each hidden layer."""
    has_dropout = any(layer.drops for layer in experiment.unrolled.layers)
    draft = Draft(experiment.layers)
    for _, scope, node in list(draft.walk()):
        if node.layer.drops:
            node.layer = node.layer.changed(rate=rate)
        elif isinstance(node.layer, Transformer):
            node.layer = node.layer.changed(dropout=rate)
        elif rate and not has_dropout and node.layer.edges and not node.layer.ends_network:
            scope.insert_after(node, Node(Dropout().changed(rate=rate)))
    return replace(_edit(experiment, draft, f"Dropout {rate:g}"), gesture="dropout")


def silence(experiment: Experiment, index: int, unit: int, *, silent: bool) -> Edit:
    """Silence or wake a neuron of the unrolled layer, or a head if that is attention."""
    part = leaf = experiment.unrolled.leaves[index]
    what = "head" if isinstance(leaf.layer, Attention) else "neuron"
    text = f"{'Silence' if silent else 'Wake'} {what} {unit + 1}"
    if transformer := experiment.unrolled.transformer_of(leaf.path):
        if not isinstance(leaf.layer, Attention):
            raise InputError("Unfold the transformer to silence one of its neurons.")
        part, unit = transformer, unit + leaf.repeats[-1] * leaf.layer.heads
    others = set(getattr(part.layer, "silenced", ())) - {unit}
    silenced = tuple(sorted(others | {unit} if silent else others))
    return replace(change_layer(experiment, part.path, silenced=silenced), text=text, gesture="")


def _path(at: At) -> Path:
    return (at,) if isinstance(at, int) else at


def _set_widths(draft: Draft, paths: set[Path], width: int) -> None:
    for path in paths:
        node = draft.find(path)[1]
        node.layer = node.layer.changed(**{node.layer.main_setting: width})


def _join(scope: Draft, start: Node, end: Node, join: Layer, projection: Layer | None) -> None:
    scope.insert_after(end, node := Node(join), start)
    if projection:
        scope.branch_from(start, Node(projection), node)


def _gaps_at(unrolled: Unrolled, depth: int) -> Iterator[tuple[tuple[Path, Path], Path]]:
    """The gaps at which this depth flows, each with its block's path and repeats."""
    if not depth:
        yield ((), ()), (0,)
    parts = *unrolled.leaves, *unrolled.blocks
    for part in parts:
        is_first = part.path[-1] == 0 and len(part.path) > 1
        if part.indices.stop == depth and not unrolled.is_implied(part):
            yield (part.path[:-1], part.repeats), part.next_path
        if is_first and part.source == depth:
            yield (part.path[:-1], part.repeats), part.path


def _regrouped(experiment: Experiment, draft: Draft, text: str) -> Edit:
    origins = tuple(range(len(experiment.unrolled.layers)))
    return Edit(experiment.changed(layers=draft.layers()), text, origins)


def _edit(experiment: Experiment, draft: Draft, text: str) -> Edit:
    """A layer keeps its weights in each repeat that it had before."""

    def repeats(leaf: Occurrence) -> Path:
        """Without the zeros at the end, which entering or leaving a block adds or drops."""
        last = max((n for n, repeat in enumerate(leaf.repeats, 1) if repeat), default=0)
        return leaf.repeats[:last]

    changed, old_paths = experiment.changed(layers=draft.layers()), {}
    written = dict(written_layers(experiment.layers))
    for path, _, node in draft.walk():
        old_paths[path] = node.origin
        if isinstance(node.layer, Transformer) and node.origin:
            was = written[node.origin]
            assert isinstance(was, Transformer)
            places = {role: (*node.origin, n) for n, role in enumerate(was.named_parts())}
            old_paths |= {(*path, n): places.get(r) for n, r in enumerate(node.layer.named_parts())}
        if isinstance(node.layer, Block) and node.inner and node.origin:  # for a residual's add
            old_paths[*path, len(node.inner.nodes) - 2] = *node.origin, len(node.layer.layers)
    old = {(leaf.path, repeats(leaf)): n for n, leaf in enumerate(experiment.unrolled.leaves)}
    origins = (
        old.get((old_paths.get(leaf.path) or (), repeats(leaf))) for leaf in changed.unrolled.leaves
    )
    return Edit(changed, text, tuple(origins))
