import json
from pathlib import Path

import click

from engine.analysis.association import USUAL_CONFIDENCE, Rules, association_rules
from engine.common.errors import InputError
from engine.common.words import counted
from engine.data.reading.baskets import Form, read_baskets
from engine.files.outputs import Kind
from engine.files.rules import HEADINGS, rule_cells, rules_csv
from engine.files.suffixes import is_data_file
from playground.cli.console import notify, progress_bar
from playground.cli.options import (
    check_outputs,
    force_option,
    json_option,
    parse_reading,
    reading_option,
    write_output,
)

_MOST_PRINTED = 40


@click.command()
@click.argument("file", type=Path)
@click.option(
    "--support",
    type=float,
    help="The least share of the baskets that have all of a rule's items. By default, the highest "
    "that gives a page of rules.",
)
@click.option(
    "--confidence",
    type=float,
    default=USUAL_CONFIDENCE,
    show_default=True,
    help="The least share of the baskets with a rule's “if” that also have its “then”.",
)
@click.option(
    "--form",
    type=click.Choice(["lines", "table"]),
    help="Whether each line lists a basket's items, or the file is a table. By default it decides.",
)
@click.option("-o", "--output", type=Path, help="Write all the rules to this CSV file.")
@reading_option
@force_option
@json_option
def rules(
    file: Path,
    support: float | None,
    confidence: float,
    form: Form | None,
    output: Path | None,
    assignments: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Find association rules in baskets, or among a table's categories."""
    if not is_data_file(file):
        raise InputError(f"{file.name} is a preset or a run, and `rules` takes a data file.")
    if not ((support is None or 0 < support <= 1) and 0 <= confidence <= 1):
        raise InputError("--support must be above 0, and both it and --confidence at most 1.")
    check_outputs({output: Kind.RULES} if output else {}, [file], force=force)
    with progress_bar("Reading") as progress:
        baskets = read_baskets(file, parse_reading(assignments), form, progress)
    for notice in baskets.notices:
        notify(notice)
    found = association_rules(baskets, support, confidence)
    if output:
        write_output(output, [rules_csv(found.rules)])
    if as_json:
        listed = [dict(zip(HEADINGS, rule, strict=True)) for rule in found.rules]
        click.echo(json.dumps(vars(found) | {"baskets": baskets.count, "rules": listed}))
    else:
        _print(found, baskets.count)


def _print(found: Rules, baskets: int) -> None:
    click.echo(
        f"{counted(len(found.rules), 'rule')} in {counted(baskets, 'basket')}, with a support of "
        f"{found.support:g} and a confidence of {found.confidence:g} or more."
    )
    if found.rules:
        click.echo(f"\n{'support':>8} {'confidence':>11} {'lift':>8}  rule")
    for given, then, support, confidence, lift in map(rule_cells, found.rules[:_MOST_PRINTED]):
        click.echo(f"{support:>8} {confidence:>11} {lift:>8}  {given} → {then}")
    if len(found.rules) > _MOST_PRINTED:
        click.echo("\nThese have the highest lift. For all of them, add -o FILE.csv or --json.")
