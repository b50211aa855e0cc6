"""Turning a SOURCE and the options beside it into the run to train."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from engine.common.progress import Progress
from engine.data.builtin import BUILTIN
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.data.tasks import TASKS
from engine.data.wild import shared_marker
from engine.experiments.completing import has_own_methods, with_junction
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.experiments.keys import Changes, with_changes
from engine.experiments.suggestion import (
    SUGGESTED_CODING,
    as_text_if_it_is,
    backbone_for,
    eased_for_layers,
    suggest,
)
from engine.files.preset import read_preset
from engine.files.saved_run import Work, read_work
from engine.files.suffixes import RUN_SUFFIX, is_data_file
from engine.files.tf_playground import experiment_of_link, is_link
from engine.teaching.lesson import check_steps
from engine.training.edits import apply_edit
from engine.training.run import Run
from engine.training.setup import Setup
from playground.cli.changed_data import notify_of_changed_data
from playground.cli.console import notify, progress_bar
from playground.cli.options import parse_assignments
from playground.files.sources import expand, locate, start_preset
from presets import FIRST, SHIPPED_PRESETS

_RUN_OPTIONS = (
    click.argument("source", required=False),
    click.option(
        "--data", metavar="FILE", help="A data file. With no SOURCE, a network is chosen."
    ),
    click.option("--target", metavar="COLUMN", multiple=True, help="The column to predict."),
    click.option("--test-data", metavar="FILE", help="A file of test rows."),
    click.option("--epochs", metavar="N", type=int, help="How many to train for."),
    click.option("--seed", metavar="N", type=int, help="Sets both seed and data.seed."),
    click.option(
        "--set", "assignments", metavar="KEY=VALUE", multiple=True, help="Any preset key."
    ),
)


@dataclass(frozen=True)
class Request:
    """The work that SOURCE and the options make."""

    work: Work
    changes: Changes
    saved_run: Path | None = None  # if SOURCE is one
    starts_again: bool = False  # The changes have discarded that run's training.


def takes_run(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command SOURCE and the data options, and call it with their `Request`."""

    @functools.wraps(command)
    def with_run(
        source: str | None,
        data: str | None,
        target: tuple[str, ...],
        test_data: str | None,
        epochs: int | None,
        seed: int | None,
        assignments: tuple[str, ...],
        **others: Any,
    ) -> None:
        options = {
            "data.file": data,
            "data.target": target[0] if len(target) == 1 else list(target) or None,
            "data.test_file": test_data,
            "data.seed": seed,
            "seed": seed,
            "training.epochs": epochs,
        }
        changes = {key: value for key, value in options.items() if value is not None}
        with progress_bar("Reading") as progress:
            request = build_request(source, changes | parse_assignments(assignments), progress)
        for notice in request.work.run.dataset.notices:
            notify(notice)
        command(request, **others)

    return functools.reduce(lambda inner, option: option(inner), _RUN_OPTIONS[::-1], with_run)


def build_request(source: str | None, changes: Changes, progress: Progress) -> Request:
    link = source if source and is_link(source) else None
    path = locate(source) if source and not link else None
    if path and is_data_file(path):
        path, changes = None, {"data.file": str(path), **changes}
    for key in ("data.file", "data.test_file"):
        if isinstance(changes.get(key), str):
            changes[key] = str(expand(changes[key]).absolute())
    if path and path.suffix.lower() == RUN_SUFFIX:
        work = read_work(path)
        if "data.file" not in changes:
            notify_of_changed_data(path)
        run = _edited(work.run, changes, progress) if changes else work.run
        if starts_again := work.run.has_trained and not run.has_trained:
            notify("These changes start training again from new weights.")
        request = Request(replace(work, run=run), changes, path, starts_again)
    else:
        request = Request(Work(_new_run(link, path, changes, progress)), changes)
    if any(key.startswith("steps") for key in changes):
        check_steps(request.work.run.experiment)
    return request


def _new_run(link: str | None, path: Path | None, changes: Changes, progress: Progress) -> Run:
    if link:
        return Run.start(Setup.load(with_changes(experiment_of_link(link), changes), progress))
    builtin = BUILTIN.get(str(changes.get("data.builtin")))
    suits_first = not builtin or (builtin.group == "points" and TASKS[builtin.task].is_supervised)
    if path is None and (changes.keys() & {"data.file", "data.environment"} or not suits_first):
        if "data.file" in changes:
            changes = {"data.coding": SUGGESTED_CODING} | changes
        data = with_changes(
            Experiment(), {k: v for k, v in changes.items() if k.startswith("data.")}
        ).data
        data = as_text_if_it_is(data)
        data = data if "layers" in changes else _with_suggested_backbone(data)
        changes = changes | {"data.pretrained": data.pretrained}
        table = load_table(data, progress)
        if (
            data.coding != "plain"
            and "data.missing" not in changes
            and (gap := shared_marker(table))
        ):
            notify(
                f"Took {gap} for a gap, as several columns have it far below their other values."
            )
            table = load_table(data := data.changed(missing=gap), progress)
        dataset = Dataset.prepare(table, data)
        first = suggest(data, dataset)
        if has_own_methods(dataset):  # The method's own layers are what the other keys change.
            early = {k: v for k, v in changes.items() if k.startswith(("method.", "training."))}
            first = Setup(with_changes(first, early), dataset).experiment
            changed = with_junction(with_changes(first, changes), dataset)
            return Run.start(Setup(changed, dataset))
        eased = eased_for_layers(first, with_changes(first, changes), dataset).training
        return Run.start(Setup(with_changes(first.changed(training=eased), changes), dataset))
    if path is None:
        return Run.start(Setup.load(with_changes(read_preset(SHIPPED_PRESETS[FIRST]), changes)))
    given = {key: changes[f"data.{key}"] for key in ("file", "target") if f"data.{key}" in changes}
    experiment = read_preset(path, given if "file" in given else None)
    return start_preset(with_changes(experiment, changes), path, progress)


def _with_suggested_backbone(data: Data) -> Data:
    """Photos go through a pretrained network once the user has downloaded it."""
    if not (backbone := backbone_for(data)):
        return data
    if backbone.is_downloaded:
        notify(
            f"These are photos, so they go through {backbone.title}. "
            "To learn from the pixels instead, set data.shape."
        )
        return data.changed(pretrained=backbone.name)
    notify(
        f"These are photos, which are learnt far better with {backbone.title} in front. Fetch its "
        f"{backbone.size / 1e6:.0f} MB with: playground download {backbone.name}"
    )
    return data


def _edited(opened: Run, changes: Changes, progress: Progress) -> Run:
    text = ", ".join(f"{key} = {value}" for key, value in changes.items())
    edit = Edit(with_changes(opened.experiment, changes), text)
    if changes.keys() & {"data.file", "data.test_file"}:
        table = load_table(edit.experiment.data, progress)
        edit = edit if table.holds(opened.dataset.source) else replace(edit, table=table)
    return apply_edit(opened, edit, progress)
