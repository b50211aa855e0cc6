"""Noticing that a saved run's data files are no longer those that it was trained on."""

import json
from collections.abc import Collection
from pathlib import Path

from engine.data.provenance import Provenance
from engine.data.reading.fingerprint import fingerprint
from engine.experiments.experiment import Experiment
from engine.files.manifest import Manifest
from engine.files.members import opened
from engine.files.preset import outside_files, parse_preset
from engine.files.saved_run import MODEL_MEMBER


def changed_files(
    experiment: Experiment,
    provenance: Provenance,
    folders: Collection[Path],
    chosen: Collection[Path] = (),
) -> list[Path]:
    """The data files that are there, and differ from when they were read.

    A stranger's run may name any path. So a file is looked at only if it is inside one of
    `folders`, or is among those that the user has `chosen` before.
    """
    data, changed = experiment.data, []
    for file, then in ((data.file, provenance.file), (data.test_file, provenance.test_file)):
        if not (file and then):
            continue
        is_allowed = Path(file) in chosen or any(
            file not in outside_files(experiment, folder) for folder in folders
        )
        if is_allowed and fingerprint(Path(file)) not in (None, then):
            changed.append(Path(file))
    return changed


def changed_files_of(path: Path, folders: Collection[Path]) -> list[Path]:
    """`changed_files` for the saved run at this path, without loading its rows or weights."""
    with opened(path) as members:
        if MODEL_MEMBER in members:
            return []
        provenance = Manifest.read(json.loads(members.content("run.json"))).provenance
        experiment = parse_preset(members.content("preset.toml"), path.parent)
    return changed_files(experiment, provenance, folders)


def describe_change(files: list[Path]) -> str:
    names = " and ".join(file.name for file in files)
    return (
        f"{names} {'has' if len(files) == 1 else 'have'} changed since this run's data was read. "
        "The run still has the old rows."
    )
