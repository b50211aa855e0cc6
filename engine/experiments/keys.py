"""An experiment's settings by dotted key, such as `training.learning_rate` or `layers.0.units`."""

import copy
from collections.abc import Mapping
from typing import Any

from engine.classical.method import LayerlessMethod, SelfContainedMethod
from engine.common.errors import InputError
from engine.common.settings import Settings
from engine.data.builtin import BUILTIN
from engine.data.settings import SOURCES
from engine.experiments.completing import left_open
from engine.experiments.editing import for_other_target
from engine.experiments.experiment import Experiment
from engine.experiments.layer_edits import with_tied_widths
from engine.experiments.methods import METHODS, Backpropagation
from engine.networks.blocks import key_of, written_layers

Changes = dict[str, Any]  # by dotted key

_SOURCE_KEYS = {f"data.{key}" for key in SOURCES}
_KEPT_FOR_OTHER_DATA = {"seed", "split", "scaling", "points", "noise", "classes", "length"}
_EVERY_LAYER = "layers.*."


def with_changes(experiment: Experiment, changes: Mapping[str, Any]) -> Experiment:
    """The experiment with these keys set. `layers.*.KEY` sets every layer that has the key."""
    changes = {key: None if value == {} else value for key, value in changes.items()}  # TOML's None
    has_other_target = changes.get("data.target", experiment.data.target) != experiment.data.target
    # A loss that a preset chose for a task it does not name is the user's to keep.
    if experiment.data.task and (has_other_target or "data.task" in changes):
        experiment = for_other_target(experiment)
    if _needs_other_network(experiment, changes):
        stays = experiment.data.environment and "data.environment" in changes
        experiment = left_open(
            experiment, type(experiment.method)() if stays else Backpropagation()
        )
    values: dict[str, Any] = experiment.model_dump(exclude={"steps"}) | {"steps": experiment.steps}
    values["layers"] = list(values["layers"])
    for name in ("training", "method"):  # What was left open stays so.
        section = getattr(experiment, name)
        values[name] = {k: v for k, v in values[name].items() if section.has(k) or k == "kind"}
    if changes.keys() & _SOURCE_KEYS and not (experiment.data.file and "data.file" in changes):
        values["data"] = experiment.data.model_dump(include=_KEPT_FOR_OTHER_DATA)
    if has_other_target:
        values["data"] |= {"inputs": None, "task": None}
    if changes.get("method.kind", experiment.method.kind) != experiment.method.kind:
        values["method"] = {}
    if "data.split" in changes:
        values["data"]["parts"] = None
    if "layers" in changes and len(changes) > 1:  # Other keys may be about the new layers.
        layers = with_changes(experiment, {"layers": changes["layers"]}).layers
        experiment = experiment.changed(layers=layers)
    for key, value in sorted(changes.items(), key=lambda item: item[0] != "layers"):
        for each in _spread(key, experiment):
            _assign(values, each, copy.deepcopy(value))
    if not (experiment.has("layers") or any(key.startswith("layers") for key in changes)):
        del values["layers"]
    return with_tied_widths(Experiment.parse(values), changes)


def changes_between(old: Experiment, new: Experiment) -> Changes:
    """The keys to set for one to become the other, as TOML can hold them.

    Setting one key may reset others, so it compares again until nothing is left.
    """
    changes: Changes = {}
    wanted = _as_keys(new)
    for _ in range(4):
        reached = _as_keys(with_changes(old, changes))
        lacking = {key: value for key, value in wanted.items() if reached.get(key) != value}
        if changes.keys() & _SOURCE_KEYS or any(lacking.get(key) for key in _SOURCE_KEYS):
            lacking = {k: v for k, v in lacking.items() if v != {} or k not in _SOURCE_KEYS}
        changes |= lacking
    return changes


def _as_keys(experiment: Experiment) -> Changes:
    values = experiment.model_dump(mode="json", exclude={"steps"})
    layers = [layer.model_dump(mode="json", exclude_defaults=True) for layer in experiment.layers]
    found = {"seed": experiment.seed, "layers": _with_kinds(layers, values["layers"])}
    for section in ("data", "output", "training", "method", "decision", "controls"):
        found |= {f"{section}.{k}": {} if v is None else v for k, v in values[section].items()}
    return found


def _with_kinds(layers: list[dict[str, Any]], whole: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A layer's kind is its own default, and would be left out with the others."""
    for layer, full in zip(layers, whole, strict=True):
        layer["kind"] = full["kind"]
        _with_kinds(layer.get("layers", []), full["layers"] if "layers" in layer else [])
    return layers


def _needs_other_network(experiment: Experiment, changes: Mapping[str, Any]) -> bool:
    """Whether its layers and training were made for a method that the changes leave behind."""
    method, data = experiment.method, experiment.data
    if not experiment.has("layers"):
        return False
    if changes.keys() & _SOURCE_KEYS and changes.get("data.environment") != data.environment:
        return True
    if isinstance(method, SelfContainedMethod):
        leaves_task = changes.get("data.task", method.task) != method.task
        return bool(leaves_task or changes.get("method.kind", method.kind) != method.kind)
    if isinstance(METHODS.get(str(changes.get("method.kind"))), LayerlessMethod):
        return True
    builtin = BUILTIN.get(str(changes.get("data.builtin")))
    task = changes.get("data.task", builtin and builtin.task)
    return task in ("generation", "clustering") and data.task != task


def sections(experiment: Experiment) -> dict[str, Settings]:
    """The experiment's groups of settings, by the prefix of their dotted keys."""
    layers = {key_of(path): layer for path, layer in written_layers(experiment.layers)}
    return {
        "data": experiment.data,
        **layers,
        "output": experiment.output,
        "training": experiment.training,
        "method": experiment.method,
    }


def by_key(experiment: Experiment) -> Changes:
    parts = sections(experiment).items()
    return {"seed": experiment.seed} | {
        f"{start}.{key}": value for start, section in parts for key, value in section
    }


def key_title(experiment: Experiment, key: str) -> str:
    """The title that the window gives to the setting with this key."""
    if key == "method.kind":
        return "Method"
    start, _, name = _spread(key, experiment)[0].rpartition(".")
    field = type(sections(experiment).get(start, experiment)).model_fields.get(name)
    title = (field and field.title) or name.replace("_", " ").capitalize()
    if key.startswith(_EVERY_LAYER):
        return f"All layers: {title.lower()}"
    if start.startswith("layers."):
        parts = *experiment.unrolled.leaves, *experiment.unrolled.blocks
        part = next(each for each in parts if key_of(each.path) == start)
        return f"{part.title}: {title.lower()}"
    return f"Output: {title.lower()}" if start == "output" else title


def _spread(key: str, experiment: Experiment) -> list[str]:
    if not key.startswith(_EVERY_LAYER):
        return [key]
    name = key.removeprefix(_EVERY_LAYER)
    layers = written_layers(experiment.layers)
    paths = [path for path, layer in layers if name in type(layer).model_fields]
    if not paths:
        raise InputError(f"{key} is not a setting: no hidden layer has {name}.")
    return [f"{key_of(path)}.{name}" for path in paths]


def _assign(values: dict[str, Any], key: str, value: Any) -> None:
    *path, last = key.split(".")
    holder: Any = values
    try:
        for part in path:
            inner = holder[int(part)] if isinstance(holder, list) else holder.setdefault(part, {})
            if isinstance(inner, tuple):
                inner = holder[int(part) if isinstance(holder, list) else part] = list(inner)
            holder = inner
        holder[int(last) if isinstance(holder, list) else last] = value
    except (IndexError, ValueError, TypeError, AttributeError):
        count = len(values["layers"]) if isinstance(values["layers"], list) else 0
        hint = f" There are {count} layers, counted from 0." if key.startswith("layers.") else ""
        raise InputError(f"{key} is not a setting.{hint}") from None
