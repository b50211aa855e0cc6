from pathlib import Path

import click

from engine.common.errors import InputError
from engine.files.outputs import Kind
from engine.files.saved_model import is_model_file
from engine.files.saved_run import read_run
from engine.predicting.explained_file import explain_file
from playground.cli.changed_data import notify_of_changed_data
from playground.cli.console import notify, progress_bar
from playground.cli.options import (
    check_outputs,
    force_option,
    parse_reading,
    reading_option,
    write_output,
)
from playground.files.exporting import data_files


@click.command()
@click.argument("run_file", metavar="RUN.nnp", type=Path)
@click.argument("file", type=Path)
@click.option("-o", "--output", metavar="OUT.csv", type=Path, help="By default, standard output.")
@click.option("--target", metavar="COLUMN", help="Which of several targets. By default, the first.")
@reading_option
@force_option
def explain(
    run_file: Path,
    file: Path,
    output: Path | None,
    target: str | None,
    assignments: tuple[str, ...],
    force: bool,
) -> None:
    """For each row of a file, say how much each column adds to its prediction."""
    if is_model_file(run_file):
        raise InputError(
            f"{run_file.name}: this is a model without its data, and a row is explained by "
            "comparing it with training rows. Give the saved run instead."
        )
    run = read_run(run_file)
    notify_of_changed_data(run_file)
    if output:
        check_outputs({output: Kind.EXPLANATIONS}, [file, run_file, *data_files(run)], force=force)
    with progress_bar("Explaining") as progress:
        explained = explain_file(run, file, target, parse_reading(assignments), progress)
    for notice in explained.notices:
        notify(notice)
    write_output(output, explained.csv())
