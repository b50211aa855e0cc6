"""Whether a change touches a locked control, by whichever way it was made."""

from collections.abc import Callable, Iterator

from engine.common.errors import InputError
from engine.experiments.controls import CONTROLS
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.experiments.keys import by_key
from engine.networks.layers import Layer

_SHARED = {  # the control of each key that has none of its own name
    "training.l2": "training.weight_decay",
    "training.schedule_epochs": "training.schedule",
    "training.schedule_factor": "training.schedule",
    "training.schedule_by": "training.schedule",
    "data.map": "data.source",
    "data.coding": "data.scaling",
    **dict.fromkeys(("data.split_by", "data.group", "data.time", "data.copies"), "data.split"),
    "seed": "new_seed",
}
_OF_LAYERS = {  # the control of each of a layer's keys
    "units": "layers.width",
    "filters": "layers.width",
    "activation": "layers.activation",
    "silenced": "layers.weights",
    "drop_connect": "layers.dropout",
}
_UNGUARDED = {"keep", "weights", "biases"}  # Resizing a layer also drops its weights and biases.


def check_locks(old: Experiment, new: Experiment, *, sets_weight: bool = False) -> None:
    touched = [*_touched(old, new), *(["layers.weights"] if sets_weight else [])]
    if name := next(filter(old.controls.locks, touched), None):
        title = CONTROLS[name]
        title = title if title[1].isdigit() else title[0].lower() + title[1:]
        raise InputError(f"This preset has locked that: {title}.")


def is_allowed(experiment: Experiment, make_edit: Callable[[Experiment], Edit]) -> bool:
    try:
        check_locks(experiment, make_edit(experiment).experiment)
    except InputError:
        return False
    return True


def _touched(old: Experiment, new: Experiment) -> Iterator[str]:
    if old.data.subject != new.data.subject or old.data.x != new.data.x:
        yield "data.source"
    if old.method.kind != new.method.kind:
        yield "layers.structure"
    if old.method.brings_network and old.method != new.method:
        yield "method"
    dropouts = [
        [(n, each) for n, each in enumerate(e.unrolled.layers) if each.drops] for e in (old, new)
    ]
    others = [
        e.changed(layers=[_unwired(each) for each in e.unrolled.layers if not each.drops])
        for e in (old, new)
    ]
    is_rebuilt = len({tuple(layer.kind for layer in each.layers) for each in others}) > 1
    if is_rebuilt:
        yield "layers.structure"
    elif dropouts[0] != dropouts[1]:
        yield "layers.dropout"
    before, after = map(by_key, others)
    for key in (key for key in before if before[key] != after.get(key, before[key])):
        section, name = key.partition(".")[0], key.rpartition(".")[2]
        if name in _UNGUARDED or section == "method" or (section == "layers" and is_rebuilt):
            continue
        if section in ("layers", "output"):
            yield _OF_LAYERS.get(name, "layers")
        else:
            yield _SHARED.get(key) or (key if key in CONTROLS else section)


def _unwired(layer: Layer) -> Layer:
    """The layer without the names that wire it, which shift when dropout is added."""
    return layer.changed(name=None, inputs=None)
