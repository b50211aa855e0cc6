from pathlib import Path

import click

from engine.files.saved_run import read_run
from playground.commands.console import notify
from playground.exporting import export_run


@click.command()
@click.argument("run_file", metavar="RUN.nnp", type=Path)
@click.option("-o", "--output", required=True, type=Path, help="Its ending chooses the form.")
def export(run_file: Path, output: Path) -> None:
    """Export a saved run: .npz (weights) or .toml (preset)."""
    run = read_run(run_file)
    export_run(run, output)
    notify(f"Wrote {output}.")
