import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from engine.common.atomic import write_atomically
from engine.common.errors import InputError, naming
from engine.files.outputs import Kind
from engine.files.saved_model import is_model_file, read_model
from engine.files.saved_run import read_run
from engine.predicting.files import PredictedFile
from engine.predicting.future_file import future_file
from engine.predicting.outlook import MAX_STEPS, Outlook
from playground.cli.changed_data import notify_of_changed_data
from playground.cli.console import notify, progress_bar
from playground.cli.options import check_outputs, force_option, json_option
from playground.files.exporting import data_files


@click.command()
@click.argument("run_file", metavar="RUN.nnp", type=Path)
@click.option(
    "--steps",
    metavar="N",
    type=click.IntRange(1, MAX_STEPS),
    help="How many steps to forecast. By default, the run's horizon.",
)
@click.option(
    "--interval",
    "share",
    metavar="P",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Add lower and upper, between which each value lies with this probability.",
)
@click.option("-o", "--output", metavar="OUT.csv", type=Path, help="By default, standard output.")
@force_option
@json_option
def forecast(
    run_file: Path,
    steps: int | None,
    share: float | None,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Continue each series from the end of the run's data."""
    if share != share:
        raise InputError("--interval must be a number between 0 and 1, such as 0.95.")
    outlook = Outlook(read_model(run_file) if is_model_file(run_file) else read_run(run_file))
    notify_of_changed_data(run_file)
    signature = outlook.model.signature
    if output:
        sources = [run_file, *data_files(outlook.model)]
        check_outputs({output: Kind.PREDICTIONS}, sources, force=force)
    steps = steps or signature.problem.horizon or 1
    with progress_bar("Fitting to all the data") as progress:
        future = outlook.future(steps, share or 0, progress)
    table = future_file(signature, future)
    for notice in future.notices:
        notify(notice)
    if output:
        with naming(output):
            write_atomically(output, table.csv())
    if as_json:
        report = {"steps": steps, "interval": share, "forecast": list(_records(table))}
        click.echo(json.dumps(report, allow_nan=False))
    elif not output:
        for piece in table.csv():
            click.echo(piece, nl=False)


def _records(table: PredictedFile) -> Iterator[dict[str, Any]]:
    figures = table.prediction.figures()
    for cells, numbers in zip(
        table.cells.rows(), np.column_stack(list(figures.values())).tolist(), strict=True
    ):
        yield dict(zip([*table.names, *figures], [*cells, *numbers], strict=True))
