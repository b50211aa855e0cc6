"""Turning a SOURCE and the options beside it into the run to train."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from engine.data.builtin import BUILTIN
from engine.data.dataset import Dataset
from engine.data.reading.settings import Reading
from engine.data.settings import SOURCES
from engine.data.sources import load_table
from engine.editing import Edit, for_other_target
from engine.errors import InputError
from engine.experiment import Experiment
from engine.files.preset import read_preset
from engine.progress import Progress
from engine.suggestion import suggest
from engine.training.carry import apply_edit, restarts
from engine.training.run import Run, Setup
from playground.commands.console import notify
from playground.sources import expand, is_data_file, locate, read_source, start_preset
from presets import FIRST, SHIPPED_PRESETS

Changes = dict[str, Any]  # by dotted key

_SOURCE_KEYS = {f"data.{key}" for key in SOURCES}
_KEPT_FOR_OTHER_DATA = {"seed", "split", "scaling", "points", "noise", "classes", "length"}


reading_option = click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    help=f"How to read the file: {', '.join(f'data.{key}' for key in Reading.model_fields)}.",
)


def parse_assignments(assignments: Sequence[str]) -> Changes:
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(
                f"--set takes KEY=VALUE, such as training.epochs=50, not “{assignment}”."
            )
        try:
            changes[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            changes[key.strip()] = text.strip()
    return changes


def parse_reading(assignments: Sequence[str]) -> Reading:
    changes = parse_assignments(assignments)
    return Reading.parse({key.removeprefix("data."): value for key, value in changes.items()})


def build_run(source: str | None, changes: Changes, progress: Progress) -> Run:
    path = locate(source) if source else None
    if path and is_data_file(path):
        path, changes = None, {"data.file": str(path), **changes}
    builtin = BUILTIN.get(str(changes.get("data.builtin")))
    if path is None and ("data.file" in changes or (builtin and builtin.group != "points")):
        data = _changed(
            Experiment(), {k: v for k, v in changes.items() if k.startswith("data.")}
        ).data
        dataset = Dataset.prepare(load_table(data, progress), data)
        return Setup(_changed(suggest(data, dataset), changes), dataset).start()
    if path is None:
        return Setup.load(_changed(read_preset(SHIPPED_PRESETS[FIRST]), changes)).start()
    given = {key: changes[f"data.{key}"] for key in ("file", "target") if f"data.{key}" in changes}
    opened = read_source(path, given if "file" in given else None)
    if isinstance(opened, Experiment):
        return start_preset(_changed(opened, changes), path, progress)
    text = ", ".join(f"{key} = {value}" for key, value in changes.items())
    edit = Edit(_changed(opened.experiment, changes), text)
    if changes.keys() & {"data.file", "data.test_file"}:
        table = load_table(edit.experiment.data, progress)
        edit = edit if table.holds(opened.dataset.source) else replace(edit, table=table)
    if opened.has_trained and restarts(opened.experiment, edit):
        notify("These changes start training again from new weights.")
    return apply_edit(opened, edit, progress) if changes else opened


def _changed(experiment: Experiment, changes: Changes) -> Experiment:
    has_other_target = changes.get("data.target", experiment.data.target) != experiment.data.target
    # A loss that a preset chose for a task it does not name is the user's to keep.
    if experiment.data.task and (has_other_target or "data.task" in changes):
        experiment = for_other_target(experiment)
    values = experiment.model_dump()
    values["layers"] = list(values["layers"])
    if changes.keys() & _SOURCE_KEYS and not (experiment.data.file and "data.file" in changes):
        values["data"] = experiment.data.model_dump(include=_KEPT_FOR_OTHER_DATA)
    if has_other_target:
        values["data"] |= {"inputs": None, "task": None}
    if "data.split" in changes:
        values["data"]["parts"] = None
    for key, value in changes.items():
        if key in ("data.file", "data.test_file") and isinstance(value, str):
            value = str(expand(value).absolute())
        _assign(values, key, value)
    return Experiment.parse(values)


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
