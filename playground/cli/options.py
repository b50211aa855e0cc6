"""The options that several commands share."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from engine.common.atomic import write_atomically
from engine.common.errors import InputError, naming
from engine.common.values import parse_value
from engine.data.reading.settings import Reading
from engine.files.outputs import Kind, check_writable, objection_to_replacing

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
force_option = click.option(
    "--force", is_flag=True, help="Let -o replace more than an earlier output of the same kind."
)
reading_option = click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    help=f"How to read the file: {', '.join(f'data.{key}' for key in Reading.model_fields)}.",
)


def parse_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(
                f"--set takes KEY=VALUE, such as training.epochs=50, not “{assignment}”."
            )
        changes[key.strip()] = parse_value(text)
    return changes


def parse_reading(assignments: Sequence[str]) -> Reading:
    changes = parse_assignments(assignments)
    return Reading.parse({key.removeprefix("data."): value for key, value in changes.items()})


def check_outputs(outputs: Mapping[Path, Kind], sources: Iterable[Path], *, force: bool) -> None:
    sources = list(sources)
    for path, kind in outputs.items():
        check_writable(path, sources)
        if not force and (objection := objection_to_replacing(path, kind)):
            raise refusal_to_replace(path, objection)


def write_output(output: Path | None, pieces: Iterable[bytes]) -> None:
    """To the file, or else to standard output."""
    if output:
        with naming(output):
            write_atomically(output, pieces)
    else:
        for piece in pieces:
            click.echo(piece, nl=False)


def refusal_to_replace(path: Path, objection: str) -> InputError:
    return InputError(
        f"{path.name}: {objection} Choose another name, or add --force to replace it."
    )
