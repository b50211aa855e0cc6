import json
from pathlib import Path
from typing import Any

import click

from engine.common.errors import InputError
from engine.common.words import counted
from engine.data.reading import read_table
from engine.data.roles import advise_alone
from engine.data.table import Column
from engine.files.suffixes import is_data_file
from playground.cli.console import notify, progress_bar
from playground.cli.options import parse_reading, reading_option


@click.command()
@click.argument("file", type=Path)
@reading_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def inspect(file: Path, assignments: tuple[str, ...], as_json: bool) -> None:
    """Show how a data file is read."""
    if not is_data_file(file):
        raise InputError(f"{file.name} is a preset or a run, and `inspect` takes a data file.")
    with progress_bar("Reading") as progress:
        table = read_table(file, parse_reading(assignments), progress)
    for notice in table.notices:
        notify(notice)
    columns = list(map(_describe, table.columns))
    if as_json:
        table.check_usable(table.names)  # What can be read in two ways is an error, not a guess.
        click.echo(json.dumps({"rows": len(table), "columns": columns}, allow_nan=False))
        return
    width = max(len(name) for name in [*table.names, "column"])
    click.echo(counted(len(table), "row") + "\n")
    click.echo(f"{'column':{width}}  {'kind':8} {'missing':>8} {'mean':>12}")
    for column, entry in zip(table.columns, columns, strict=True):
        mean = "" if entry.get("mean") is None else f"{entry['mean']:.6g}"
        note = (reason := advise_alone(column).reason) and f"  not an input: {reason}"
        click.echo(
            f"{column.name:{width}}  {column.kind:8} {column.missing:8,} {mean:>12}{note}".rstrip()
        )
    table.check_usable(table.names)


def _describe(column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": column.missing}
    if column.kind == "number":
        entry["mean"] = float(column.present.mean()) if column.present.size else None
    return entry
