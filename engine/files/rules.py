"""Association rules as rows of text."""

from collections.abc import Iterable

from engine.analysis.association import Rule

HEADINGS = ("if", "then", "support", "confidence", "lift")


def rule_cells(rule: Rule, digits: int = 3) -> list[str]:
    given, then, *figures = rule
    return [", ".join(given), ", ".join(then), *(f"{each:.{digits}f}" for each in figures)]


def rules_csv(rules: Iterable[Rule]) -> bytes:
    from engine.files.spreadsheet import csv_text  # It loads Polars.

    return csv_text([HEADINGS, *(rule_cells(rule, 6) for rule in rules)]).encode()
