"""Saved runs: one zip file of TOML, JSON and plain arrays that opens with no other file."""

import functools
import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.atomic import Stamp, stamp_of, write_atomically
from engine.common.errors import InputError, naming
from engine.data.dataset import Dataset
from engine.data.reading.content import MAX_ROWS
from engine.data.split import TEST, TRAIN
from engine.data.splitting.choosing import rule_of_forecast
from engine.data.splitting.copies import find_identical
from engine.data.splitting.dealing import Split
from engine.data.table import Column, Format, Table
from engine.data.tasks import TASKS
from engine.files.fits import fit_arrays
from engine.files.manifest import Manifest
from engine.files.members import Members, named_arrays, opened, require, write_arrays
from engine.files.preset import parse_preset, preset_text
from engine.files.saved_photos import photo_arrays, saved_photos
from engine.networks.architecture import Weights
from engine.teaching.bookmark import Bookmark
from engine.teaching.lesson import last_set_up
from engine.training.history import History
from engine.training.keyframes import Keyframe
from engine.training.run import MAX_PINS, Run
from engine.training.setup import Setup
from engine.training.state import Best, State

MODEL_MEMBER = "model.json"  # Only a model that was exported without its data has it.
HAND_IN_MEMBER = "hand-in.json"
FITS = "fit", "final_fit"  # the fields of a run and of its manifest, and their folders

_LESSON_FOLDER, _STEP_MEMBER = "lesson/", "lesson/step.json"
_SPLIT_ARRAYS = "units", "copies", "kept"


@dataclass(frozen=True)
class Work:
    """What one file holds: a run, and those that were pinned beside it."""

    run: Run
    pins: tuple[Run, ...] = ()
    bookmark: Bookmark | None = None  # if the run is from a later step of a lesson
    stamp: Stamp | None = None  # of the file, when this was read from it


def save_run(
    run: Run, path: Path, pins: Sequence[Run] = (), bookmark: Bookmark | None = None
) -> None:
    runs = {_folder(number): each for number, each in enumerate([run, *pins])}
    if bookmark:
        runs[_LESSON_FOLDER] = Run.start(bookmark.start)
    datasets = [each.dataset for each in runs.values()]
    content = io.BytesIO(pack_data(Work(run, tuple(pins), bookmark)))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if bookmark:
            archive.writestr(_STEP_MEMBER, json.dumps(bookmark.step))
        for folder, each in runs.items():
            manifest = Manifest.of(each, datasets.index(each.dataset)).model_dump()
            archive.writestr(f"{folder}preset.toml", preset_text(each.setup, path.parent))
            archive.writestr(f"{folder}run.json", json.dumps(manifest))
            write_arrays(archive, folder, _state_arrays(each.state))
            for name in FITS:
                if fit := getattr(each, name):
                    write_arrays(archive, folder, dict(fit_arrays(fit, f"{name}/")))
    with naming(path):
        write_atomically(path, content.getvalue())


def pack_data(work: Work) -> bytes:
    """A zip file of the rows alone. It is remembered, as they stay the same from save to save."""
    folders: dict[Dataset, str] = {}
    for number, run in enumerate([work.run, *work.pins]):
        folders.setdefault(run.dataset, _folder(number))
    if work.bookmark:
        folders.setdefault(work.bookmark.start.dataset, _LESSON_FOLDER)
    return _packed(tuple(folders.items()))


@functools.lru_cache(maxsize=1)
def _packed(folders: tuple[tuple[Dataset, str], ...]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for dataset, folder in folders:
            write_arrays(archive, folder, _data_arrays(dataset))
    return content.getvalue()


def read_work(path: Path) -> Work:
    stamp, runs = stamp_of(path), list[Run]()
    with opened(path) as members:
        if MODEL_MEMBER in members:
            raise InputError(
                "this model was exported without its data, so it can predict, but not be trained "
                "or judged. Use the saved run that it came from."
            )
        if HAND_IN_MEMBER in members:
            raise InputError(
                "this is a student's hand-in. Open its lesson, and choose Lesson › Mark Homework."
            )
        while not runs or (len(runs) <= MAX_PINS and f"{_folder(len(runs))}run.json" in members):
            runs.append(_read_next(members.within(_folder(len(runs))), runs, path.parent))
        require(all(run.setup.is_live or run.fit for run in runs))
        bookmark = _read_bookmark(members, runs, path.parent) if _STEP_MEMBER in members else None
    return Work(runs[0], tuple(runs[1:]), bookmark, stamp)


def read_run(path: Path) -> Run:
    return read_work(path).run


def _read_bookmark(members: Members, runs: list[Run], folder: Path) -> Bookmark:
    start = _read_next(members.within(_LESSON_FOLDER), runs, folder).setup
    steps, step = start.experiment.steps, json.loads(members.content(_STEP_MEMBER))
    if steps != runs[0].experiment.steps or step not in range(len(steps)):
        raise ValueError("The run is not from this lesson.")
    return Bookmark(start, int(step), last_set_up(start.experiment, int(step)))


def _folder(number: int) -> str:
    return f"pin{number}/" if number else ""


def _data_arrays(dataset: Dataset) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {"parts": dataset.parts}
    for name in _SPLIT_ARRAYS:
        numbers = getattr(dataset.split, name)
        arrays[f"split/{name}"] = np.zeros(0, np.int64) if numbers is None else numbers
    for index, column in enumerate((*dataset.used_source.columns, *dataset.aside_source.columns)):
        arrays[f"columns/{index}"] = np.nan_to_num(column.values)
        arrays[f"gaps/{index}"] = np.flatnonzero(np.isnan(column.values))
    return arrays | photo_arrays(dataset.source.photos)


def _state_arrays(state: State) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {"history/epochs": state.history.epochs}
    arrays |= {f"history/{name}": curve for name, curve in state.history.curves.items()}
    arrays |= {f"experience/{name}": values for name, values in state.experience.items()}
    arrays["order"] = np.zeros(0, np.int64) if state.order is None else state.order
    arrays.update(named_arrays(state.weights, "last/"))
    arrays.update(named_arrays(state.best.weights if state.best else (), "best/"))
    for number, keyframe in enumerate(state.keyframes):
        arrays.update(named_arrays(keyframe.weights, f"still{number}/"))
    for number, slot in enumerate(state.slots):
        arrays.update(named_arrays(slot, f"slot{number}/"))
    return arrays


def _read_next(members: Members, earlier: Sequence[Run], home: Path) -> Run:
    manifest = Manifest.read(json.loads(members.content("run.json")))
    experiment = parse_preset(members.content("preset.toml"), home)
    training = experiment.training.changed(**dict.fromkeys(manifest.left_open))
    has_own = manifest.data_of == len(earlier)
    dataset = _read_dataset(members, manifest) if has_own else earlier[manifest.data_of].dataset
    setup = Setup(experiment.changed(training=training), dataset)
    fit, final_fit = (
        entry.read(members, f"{name}/", setup.experiment, dataset.signature) if entry else None
        for name, entry in zip(FITS, (manifest.fit, manifest.final_fit), strict=True)
    )
    require(not (setup.is_live and (fit or final_fit)))
    return Run(setup, _read_state(members, manifest, setup), manifest.shown, fit, final_fit)


def _read_dataset(members: Members, manifest: Manifest) -> Dataset:
    parts = members.array("parts", np.uint8)
    schema, columns = manifest.table, []
    aside = manifest.split_table.columns if manifest.split_table else ()
    for index, entry in enumerate((*schema.columns, *aside)):
        values = members.array(f"columns/{index}", (np.float64, np.float32, np.uint8))
        if len(gaps := members.array(f"gaps/{index}", np.int64)):
            values[gaps] = np.nan
        labels = (
            tuple(manifest.labels[entry.name]) if entry.name in manifest.labels else entry.labels
        )
        columns.append(Column(entry.name, entry.kind, values, labels, entry.unit))
    source = Table(
        tuple(columns),
        manifest.test_rows,
        manifest.problem.targets,
        manifest.targets.are_alike and TASKS[manifest.problem.task].is_supervised,
        schema.shape,
        format=Format(
            decimal=schema.decimal,
            encoding=schema.encoding,
            width=schema.width,
            levels=schema.levels,
        ),
        validation_rows=manifest.validation_rows,
        provenance=manifest.provenance,
        photos=saved_photos(members, len(columns[0].values)) if manifest.inputs.pretrained else (),
    )
    table, rows = manifest.problem.usable(source)
    split = _read_split(members, manifest, table)
    if split.kept is not None:
        table, rows = table.keep(split.kept), rows[split.kept]
    require(
        len(parts) == len(table)
        and table.open_rows > 0
        and parts.min() == TRAIN
        and parts.max() <= TEST
    )
    dataset = Dataset(
        source,
        manifest.problem,
        table,
        rows,
        parts,
        manifest.inputs,
        manifest.targets,
        manifest.notices,
        split,
    )
    require(bool(np.isfinite(dataset.x).all() and np.isfinite(dataset.y).all()))
    require(dataset.y.shape[1] == len(dataset.signature.targets.names))
    require(not dataset.has_classes or dataset.y.min() >= 0)
    return dataset


def _read_split(members: Members, manifest: Manifest, table: Table) -> Split:
    if manifest.split is None:  # Format 1 did not record it.
        if manifest.problem.series:
            return Split(rule_of_forecast(table, manifest.problem))
        return Split().with_copies(find_identical(table) if manifest.table.width else None)
    arrays = [members.array(f"split/{name}", np.int64) for name in _SPLIT_ARRAYS]
    require(all(a.ndim == 1 and np.all((a >= -1) & (a < MAX_ROWS)) for a in arrays))
    units, copies, kept = (each if len(each) else None for each in arrays)
    require(kept is None or (kept.min() >= 0 and kept.max() < len(table)))
    count = len(table) if kept is None else len(kept)
    require(all(each is None or len(each) == count for each in (units, copies)))
    require(copies is None or copies.min() >= 0)
    return Split(manifest.split, units, copies, kept)


def _read_state(members: Members, manifest: Manifest, setup: Setup) -> State:
    def weights(prefix: str) -> Weights:
        return members.weights(prefix, setup.architecture)

    epochs = members.array("history/epochs", np.int64)
    curves = {n: members.array(f"history/{n}", np.float64, epochs.shape) for n in manifest.curves}
    require(manifest.counters.position < setup.epoch_rows)
    require(not len(epochs) or "train_loss" in curves)
    best, order = manifest.best, members.array("order", np.int64)
    require(not len(order) or np.array_equal(np.sort(order), setup.dataset.rows(TRAIN)))
    return State(
        weights=weights("last/"),
        slots=tuple(weights(f"slot{number}/") for number in range(manifest.slots)),
        counters=manifest.counters,
        epochs_asked=manifest.epochs_asked,
        damping=manifest.damping,
        order=order if len(order) else None,
        best=Best(weights("best/"), best.epoch, best.loss) if best else None,
        history=History(epochs, curves, manifest.curve_starts),
        experience={
            name: members.any_shape(f"experience/{name}", (np.float32, np.float64, np.int64))
            for name in manifest.experience
        },
        marks=manifest.marks,
        keyframes=tuple(
            Keyframe(epoch, weights(f"still{n}/")) for n, epoch in enumerate(manifest.keyframes)
        ),
    )
