from pathlib import Path

import click

from engine.files.saved_run import read_run
from playground.commands.console import notify, progress_bar
from playground.exporting import export_content, write_output


@click.command()
@click.argument("run_file", metavar="RUN.nnp", type=Path)
@click.option("-o", "--output", required=True, type=Path, help="Its ending chooses the form.")
def export(run_file: Path, output: Path) -> None:
    """Export a saved run.

    \b
    .onnx  a model that takes raw values    .csv   the learning curves
    .py    a PyTorch script                 .png   the network, result and curves
    .npz   the weights                      .svg   the same, as vectors
    .toml  the preset                       .gif   the run over time
    """
    run = read_run(run_file)
    with progress_bar("Exporting") as progress:
        write_output(run, output, export_content(run, output, progress))
    notify(f"Wrote {output}.")
