from pathlib import Path

import click

from engine.files.saved_model import is_model_file, read_model
from engine.files.saved_run import read_run
from playground.cli.changed_data import notify_of_changed_data
from playground.cli.console import notify, progress_bar
from playground.cli.options import check_outputs, force_option
from playground.files.exporting import (
    data_files,
    describe_export,
    export_files,
    export_for,
    write_files,
)


@click.command()
@click.argument("run_file", metavar="RUN.nnp", type=Path)
@click.option("-o", "--output", required=True, type=Path, help="Its ending chooses the form.")
@force_option
def export(run_file: Path, output: Path, force: bool) -> None:
    """Export a saved run.

    \b
    .nnp   the model without its data       .toml  the preset
    .onnx  a model that takes raw values    .csv   the learning curves
    .py    a PyTorch script, and its data   .png   the network, result and curves
           in a second file                 .svg   the same, as vectors
    .npz   the weights                      .gif   the run over time
    .html  a report to send or print
    """
    form = export_for(output)
    source = (
        read_model(run_file) if form.of_model or is_model_file(run_file) else read_run(run_file)
    )
    notify_of_changed_data(run_file)
    check_outputs(form.files(output), [run_file, *data_files(source)], force=force)
    with progress_bar("Exporting") as progress:
        write_files(files := export_files(source, output, progress))
    notify(f"Wrote {describe_export(source, files)}")
