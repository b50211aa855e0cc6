"""The edits that give one of a table's columns another role."""

from typing import Any

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.settings import Data, SplitBy
from engine.experiments.editing import Edit, for_other_target
from engine.experiments.experiment import Experiment


def use_as_input(experiment: Experiment, dataset: Dataset, name: str) -> Edit:
    data = _without_target(experiment.data, dataset, name)
    return _with_inputs(experiment, dataset, data, {*_inputs(dataset), name}, f"Input: {name}")


def leave_out(experiment: Experiment, dataset: Dataset, name: str) -> Edit:
    data, inputs = _without_target(experiment.data, dataset, name), _inputs(dataset) - {name}
    if not (inputs or dataset.problem.series):
        raise InputError(f"“{name}” is the only input. Make another column an input first.")
    return _with_inputs(experiment, dataset, data, inputs, f"Leave out {name}")


def use_as_target(experiment: Experiment, dataset: Dataset, name: str) -> Edit:
    """The inputs are chosen afresh, as others may give this target away."""
    data = experiment.data
    changes: dict[str, Any] = dict.fromkeys(("inputs", "features", "labels"))
    changes["task"] = dataset.task.name if dataset.task.shares_columns else None
    if name in (data.group, data.time):
        changes |= dict.fromkeys(("split_by", "group", "time"))
    changed = for_other_target(experiment).changed(data=data.changed(target=name, **changes))
    return Edit(changed, f"Target: {name}", adapts=True)


def split_by_column(experiment: Experiment, dataset: Dataset, name: str, by: SplitBy) -> Edit:
    """Make the column the group or the time. A group's name is no longer an input."""
    data = experiment.data
    changes: dict[str, Any] = {key: None for key in ("group", "time") if getattr(data, key) == name}
    changes |= {by: name, "target": dataset.problem.targets or None}
    if dataset.problem.series:
        changes["task"] = "forecast"
    else:
        changes["split_by"] = by
    if by == "group" and name in _inputs(dataset):
        others = _in_order(dataset, _inputs(dataset) - {name})
        changes["inputs"] = (data.inputs and others) or None
        changes["features"] = features_for(dataset, data, others)
    return Edit(experiment.changed(data=data.changed(**changes)), f"{by.capitalize()}: {name}")


def split_by_rows(experiment: Experiment) -> Edit:
    data = experiment.data.changed(split_by="rows", group=None, time=None)
    return Edit(experiment.changed(data=data), "Split by rows")


def features_for(dataset: Dataset, data: Data, inputs: tuple[str, ...]) -> tuple[str, ...] | None:
    """The formulas that can still be worked out from these inputs, and any new number as it is."""
    if not data.features:
        return None
    numeric = [name for name in inputs if dataset.source[name].labels is None]
    added = [f"x{n}" for n, name in enumerate(numeric, 1) if name not in dataset.input_names]
    kept = [formula.for_inputs(numeric) for formula in dataset.inputs.formulas]
    return (*filter(None, kept), *added) or None


def _inputs(dataset: Dataset) -> set[str]:
    return set(dataset.problem.series or dataset.input_names) - set(dataset.problem.targets)


def _in_order(dataset: Dataset, names: set[str]) -> tuple[str, ...]:
    return tuple(name for name in dataset.source.names if name in names)


def _without_target(data: Data, dataset: Dataset, name: str) -> Data:
    if name not in (targets := dataset.problem.targets):
        return data
    if len(targets) == 1:
        raise InputError(f"“{name}” is the only target. Make another column the target first.")
    others = tuple(each for each in targets if each != name)
    return data.changed(target=others, task=dataset.task.name)


def _with_inputs(
    experiment: Experiment, dataset: Dataset, data: Data, names: set[str], text: str
) -> Edit:
    inputs = _in_order(dataset, names)
    if data.targets != experiment.data.targets:
        experiment = for_other_target(experiment)
    if dataset.problem.series:  # With other inputs, the file might not be taken for a forecast.
        data = data.changed(task="forecast", target=data.target or dataset.problem.targets)
    data = data.changed(inputs=inputs or None, features=features_for(dataset, data, inputs))
    return Edit(experiment.changed(data=data), text)
