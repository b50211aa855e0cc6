"""The notice that a saved run's data has changed."""

from pathlib import Path

from engine.files.changed_data import changed_files_of, describe_change
from playground.cli.console import notify


def notify_of_changed_data(run_file: Path) -> None:
    if files := changed_files_of(run_file, [run_file.parent, Path.cwd()]):
        notify(
            f"{describe_change(files)} To train on the new ones, give `train` the run and --data."
        )
