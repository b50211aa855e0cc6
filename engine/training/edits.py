"""Carrying a run over an edit: what is kept, what is forgotten, and when training starts again."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.classical.method import LayerlessMethod, MethodSettings
from engine.common.progress import Progress, no_progress
from engine.data.dataset import Dataset
from engine.data.selection import Selection
from engine.data.sources import load_table
from engine.data.split import TRAIN
from engine.data.splitting.dealing import repeats_earlier
from engine.experiments.completing import completed, left_open
from engine.experiments.editing import Edit, WeightAddress
from engine.experiments.experiment import Experiment
from engine.experiments.methods import Backpropagation
from engine.experiments.suggestion import eased_for_layers, suited
from engine.networks.architecture import Weights
from engine.networks.blocks import each_changed
from engine.networks.graph import ShapeError
from engine.networks.layers import Layer
from engine.training.growing import grown
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.state import Mark, State
from engine.training.transplant import transplant

# These settings pick among a row's values. Every row keeps its part, so training may go on.
_INPUT_KEYS = {"features", "inputs"}
# These change nothing about what is learnt, so they leave no mark.
_BOOKKEEPING_KEYS = {"epochs", "keep", "patience", "target_loss", "min_gradient", "min_change"}
# No fit depends on these.
_NOT_FITTED: Any = {
    **dict.fromkeys(
        ("title", "description", "topic", "speed", "decision", "controls", "steps"), True
    ),
    "data": {"horizon"},
    "method": {"all_rows"},
}


def apply_edit(run: Run, edit: Edit, progress: Progress = no_progress) -> Run:
    """The run after the edit. A fit that no longer holds is dropped, for `fitted` to replace."""
    edited = _edit_network(replace(run, fit=None, final_fit=None), edit, progress)
    if not keeps_fit(run.experiment, edit):
        return edited
    is_final = getattr(edited.experiment.method, "all_rows", False)
    return replace(edited, fit=run.fit, final_fit=run.final_fit if is_final else None)


def keeps_fit(old: Experiment, edit: Edit) -> bool:
    """Whether a model that was fitted for the old experiment still holds."""
    before, after = (each.model_dump(exclude=_NOT_FITTED) for each in (old, edit.experiment))
    return before == after and not (edit.restart or edit.table)


def _edit_network(run: Run, edit: Edit, progress: Progress) -> Run:
    run = _with_horizon(run, edit.experiment.data.horizon)
    old, new = run.experiment, eased_for_layers(run.experiment, edit.experiment, run.dataset)
    starts_again = restarts(old, edit) or not (run.has_trained or edit.weight)
    starts_again |= new.data != old.data and run.dataset.needs_plain_inputs and not edit.keeps_parts
    starts_again = starts_again or (new.data.inputs != old.data.inputs and _makes_copies(run, new))
    dataset = _dataset_for(run, edit, starts_again, progress)
    if new.method == old.method and new.method.refusal(dataset):  # It gives way to other data.
        new = new.changed(method=Backpropagation())
    setup = Setup(new, dataset)
    if edit.adapts and (not _suits(setup, run.setup) or _is_suggested_for_text(run.setup)):
        setup = Setup(suited(new, setup.dataset), setup.dataset)
    if new != old:
        setup = _without_outgrown_weights(setup, run.setup)
    if edit.inherits:
        return _inheriting(setup, run, edit)
    if starts_again:
        return Run.start(setup)

    state, rewired = run.state, _is_rewired(run.setup, setup, edit)
    if rewired:
        origins = range(len(new.unrolled.layers)) if edit.origins is None else edit.origins
        means_the_same = run.setup.ends.layout == setup.ends.layout
        indices = [*origins, len(old.unrolled.layers) if means_the_same else None]
        weights = (*state.weights[:-1], setup.ends.inherit(run.setup.ends, state.weights[-1]))
        moved = transplant(run.setup, weights, setup, indices)
        if edit.origins is not None and not keeps_weights(run, edit):
            moved = grown(run.setup, weights, setup, moved, indices)
        state = replace(state, weights=moved)
    if edit.weight:
        state = replace(state, weights=_with_weight(state.weights, *edit.weight), best=None)
    if rewired or _meaning(setup) != _meaning(run.setup):
        state = replace(state, keyframes=())
    if rewired or _yardstick(setup) != _yardstick(run.setup):
        state = replace(state, best=None)
    if rewired or _optimizer(new) != _optimizer(old) or _has_new_aim(old, new):
        state = replace(state, slots=(), damping=None, counters=state.counters.changed(updates=0))
    if state.counters.position >= setup.epoch_rows:
        state = replace(state, counters=state.counters.changed(position=0))
    if new.data != old.data or not new.training.hardest_first:
        state = replace(state, order=None, last_row=None)
    if rewired or edit.weight or _learning_settings(new) != _learning_settings(old):
        mark = Mark(step=state.counters.step, epoch=run.epochs_done, text=edit.text)
        state = replace(state, marks=(*state.marks, mark))
    return Run(setup, state, run.shown if new.training.keep == old.training.keep else None)


def restarts(old: Experiment, edit: Edit) -> bool:
    """Whether training starts again, as it must if a row could move to another part."""
    new = edit.experiment
    changed = {key for key, value in new.data if value != getattr(old.data, key)} - {"horizon"}
    return (
        edit.restart
        or edit.table is not None
        or (edit.origins is None and len(new.unrolled.layers) != len(old.unrolled.layers))
        or (new.method.kind != old.method.kind and old.method.brings_network)
        or (isinstance(new.method, LayerlessMethod) and new.method != old.method)
        or (new.seed, new.training.init) != (old.seed, old.training.init)
        or (bool(changed - _INPUT_KEYS) and not edit.keeps_parts)
    )


def keeps_weights(run: Run, edit: Edit) -> bool:
    """Whether every weight stays as and where it is, so that undoing need not bring any back."""
    old, new = run.experiment, edit.experiment
    if restarts(old, edit) or new.data.changed(horizon=old.data.horizon) != old.data or edit.weight:
        return False
    if old.method != new.method or (run.fit and not keeps_fit(old, edit)):
        return False
    origins = [
        *(range(len(new.unrolled.layers)) if edit.origins is None else edit.origins),
        len(old.unrolled.layers),
    ]
    added = (
        layer for layer, origin in zip(new.unrolled.layers, origins, strict=False) if origin is None
    )
    if any(layer.joins or layer.only_bends for layer in added):  # The next layer is fitted again.
        return False
    blocks = zip(origins, Setup(new, run.dataset).architecture.parameter_shapes, strict=True)
    before = enumerate(run.setup.architecture.parameter_shapes)
    return [each for each in blocks if each[1]] == [each for each in before if each[1]]


def _makes_copies(run: Run, new: Experiment) -> bool:
    """Whether, with the new inputs, enough held-out rows repeat others to flatter the score."""
    known = run.dataset
    if not new.data.file:
        return False
    selection = Selection.pose(known.source, new.data, known.parts, known.split)
    if (copies := selection.find_copies(selection.table)) is None:
        return False
    return bool(repeats_earlier(copies, known.parts).sum() > 0.05 * np.sum(known.parts != TRAIN))


def _with_horizon(run: Run, horizon: int | None) -> Run:
    """The run with another horizon. That changes only the scoring, so the weights stay."""
    experiment, dataset = run.experiment, run.dataset
    if horizon == experiment.data.horizon or not dataset.problem.series:
        return run
    problem = dataset.problem.changed(horizon=horizon or (1 if dataset.problem.framing else None))
    experiment = experiment.changed(data=experiment.data.changed(horizon=horizon))
    return replace(run, setup=Setup(experiment, replace(dataset, problem=problem)))


def _dataset_for(run: Run, edit: Edit, starts_again: bool, progress: Progress) -> Dataset:
    """The data after the edit. A file is not read again: it may have changed or gone."""
    old, data, known = run.experiment.data, edit.experiment.data, run.dataset
    if data == old and not edit.table and not (starts_again and data.parts):
        return known
    source = edit.table or (
        known.source if data.source == old.source else load_table(data, progress)
    )
    if starts_again:
        return Dataset.prepare(source, data, known.parts if edit.inherits else None, known.split)
    # The weights have seen these parts, and rely on this scaling.
    dataset = Dataset.prepare(source, data, None if edit.keeps_parts else known.parts, known.split)
    targets = dataset.targets.changed(scaler=known.targets.scaler)
    inputs = known.inputs if edit.keeps_parts else dataset.inputs.scaled_like(known.inputs)
    return replace(dataset, inputs=inputs, targets=targets)


def _suits(setup: Setup, before: Setup) -> bool:
    """Whether layers that were made for the old data can stay."""
    method, old = setup.experiment.method, before.dataset
    if method.brings_network:  # Its usual settings depend on the data's size.
        usual = [
            completed(left_open(setup.experiment, type(method)()), each)
            for each in (setup.dataset, old)
        ]
        return usual[0] == usual[1]
    if before.experiment.method.brings_network:
        return False
    kinds = [
        (len(each.shape), each.inputs.pretrained, each.task if each.needs_plain_inputs else None)
        for each in (setup.dataset, old)
    ]
    try:
        return kinds[0] == kinds[1] and bool(setup.architecture)
    except ShapeError:
        return False


def _is_suggested_for_text(setup: Setup) -> bool:
    """Whether the user has left the suggestion as it is. Another text needs other epochs."""
    experiment = setup.experiment
    return bool(setup.dataset.problem.text) and suited(experiment, setup.dataset) == experiment


def _inheriting(setup: Setup, run: Run, edit: Edit) -> Run:
    kept = run.state.weights[: edit.inherits]
    weights = setup.starting_weights(
        lambda index, fresh: kept[index] if index < len(kept) else fresh
    )
    return Run(setup, State(weights, marks=(Mark(step=0, epoch=0, text=edit.text),)))


def _is_rewired(old: Setup, new: Setup, edit: Edit) -> bool:
    return (
        edit.moves_layers(old.experiment)
        or new.ends.layout != old.ends.layout
        or new.architecture.graph != old.architecture.graph
        or new.architecture.shapes != old.architecture.shapes
        or new.architecture.parameter_shapes != old.architecture.parameter_shapes
        or new.dataset.inputs.labels != old.dataset.inputs.labels
    )


def _meaning(setup: Setup) -> object:
    """What, beside their shape, decides the answers that some weights give."""
    activations = [getattr(layer, "activation", None) for layer in setup.architecture.layers]
    windows = [
        getattr(layer, key, None)
        for layer in setup.architecture.layers
        for key in ("mode", "stride", "padding", "heads", "positions", "side")
    ]
    aim = setup.head.loss if setup.predicts else _learnt(setup.experiment.method)
    return activations, windows, aim


def _yardstick(setup: Setup) -> object:
    """What must stay the same for two validation losses to be comparable."""
    if not setup.predicts:
        return setup.architecture.layers, setup.experiment.method, setup.experiment.data
    objective = setup.objective
    return (
        setup.architecture.layers,
        objective.head.loss,
        objective.class_weights,
        setup.experiment.data,
    )


def _optimizer(experiment: Experiment) -> object:
    return experiment.training.optimizer, experiment.training.train_biases


def _has_new_aim(old: Experiment, new: Experiment) -> bool:
    """Whether a self-contained method has something new to learn, and restarts its schedule."""
    is_other = (new.data, _learnt(new.method)) != (old.data, _learnt(old.method))
    return new.method.brings_network and is_other


def _learnt(method: MethodSettings) -> object:
    """Those of a method's settings that its own network's training depends on."""
    return method.model_dump(exclude=set(method.unlearnt)) if method.brings_network else None


def _learning_settings(experiment: Experiment) -> object:
    training = experiment.training.model_dump(exclude=_BOOKKEEPING_KEYS)
    return (
        experiment.data,
        experiment.unrolled.layers,
        experiment.output,
        training,
        _learnt(experiment.method),
    )


def _without_outgrown_weights(setup: Setup, old: Setup) -> Setup:
    """Starting weights that a preset spelled out are let go when their layer changes shape."""
    architecture, experiment = setup.architecture, setup.experiment
    given = [layer.given_weights for layer in old.architecture.layers]
    outgrown = [
        layer.given_weights
        for layer, shape in zip(architecture.layers, architecture.input_shapes, strict=True)
        if layer.weights_refusal(shape) and layer.given_weights in given
    ]
    if not outgrown:
        return setup

    def let_go(layer: Layer) -> dict[str, None]:
        return dict.fromkeys(layer.given_weights if layer.given_weights in outgrown else ())

    output = experiment.output.changed(**let_go(architecture.layers[-1]))
    layers = each_changed(experiment.layers, let_go)
    return Setup(experiment.changed(layers=layers, output=output), setup.dataset)


def _with_weight(weights: Weights, address: WeightAddress, value: float) -> Weights:
    values = weights[address.layer][address.name].copy()
    values[address.index] = value
    return tuple(
        each | {address.name: values} if n == address.layer else each
        for n, each in enumerate(weights)
    )
