from pathlib import Path

import click

from engine.common.errors import InputError
from engine.common.words import counted
from engine.files.marks import mark_folder
from engine.files.outputs import Kind
from engine.files.preset import read_preset
from playground.cli.console import notify, progress_bar
from playground.cli.options import check_outputs, force_option, write_output
from playground.files.sources import locate, start_preset


@click.command()
@click.argument("lesson")
@click.argument("folder", type=Path)
@click.option("-o", "--output", metavar="OUT.csv", type=Path, help="By default, standard output.")
@force_option
def mark(lesson: str, folder: Path, output: Path | None, force: bool) -> None:
    """Mark a folder of hand-ins against your own copy of their lesson, and write a table."""
    path = locate(lesson)
    if not (experiment := read_preset(path)).steps:
        raise InputError(f"{lesson} has no steps, so it is not a lesson.")
    check_outputs({output: Kind.MARKS} if output else {}, [path], force=force)
    with progress_bar("Marking") as progress:
        marks = mark_folder(start_preset(experiment, path).setup, folder, progress)
    for failure in marks.failures:
        notify(f"Not marked: {failure}")
    if not marks.students:
        raise InputError(f"{folder} has no hand-in for this lesson.")
    notify(f"Marked {counted(len(marks.students), 'hand-in')}.")
    write_output(output, [marks.csv()])
