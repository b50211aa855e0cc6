"""What the user should know of how their columns were turned into inputs."""

from collections.abc import Iterator

import numpy as np

from engine.common.words import counted, listed
from engine.data.encoding import InputEncoding
from engine.data.inputs import Input
from engine.data.problem import Problem
from engine.data.table import Table
from engine.data.times import order_notices
from engine.data.wild import tamed
from engine.kernels.rows import Rows

_MOST_NAMED = 5  # columns with wild cells


def coding_notices(
    inputs: InputEncoding, problem: Problem, source: Table, rows: Rows
) -> Iterator[str]:
    """`rows` are those of the source that are in use."""
    if (wild := np.flatnonzero(problem.has_wild_target(source))).size:
        values = listed(
            [source[name].text(source[name].values[wild[0]]) for name in problem.targets]
        )
        yield (
            f"Left out {counted(len(wild), 'row')} with a target far beyond all the others: "
            f"{values} in {_place(source, wild[0])}. Correct the file if that is a slip."
        )
    used = [(each, source[each.name]) for each in inputs.inputs if each.name in source]
    if inputs.coding != "plain":
        yield from [text for each in used for text in _wild_cells(each[0], source, rows)][
            :_MOST_NAMED
        ]
    for each, column in used:
        if each.port == "times":
            yield f"Used “{each.name}” as {each.describe()}."
            yield from order_notices(column)
    if problem.task in ("generation", "clustering"):
        if gapped := int(np.sum(~source.has_values(inputs.names)[rows])):
            yield f"{counted(gapped, 'row')} with a gap will not be learnt, if enough have none."
        return
    gaps = {True: 0, False: 0}
    for each, column in used:
        gaps[each.marks_gaps] += 0 if column.is_tick else column.take(rows).missing
    if gaps[True]:
        yield f"Marked {counted(gaps[True], 'gap')} as such, since a gap can mean something."
    if gaps[False]:
        yield f"Filled {counted(gaps[False], 'gap')} with typical values of the training rows."


def _wild_cells(each: Input, source: Table, rows: Rows) -> Iterator[str]:
    if each.port != "numbers":
        return
    column, limits = source[each.name], each.limits
    values = column.values[rows]
    if (wild := np.sort(rows[(values < limits.tame[0]) | (values > limits.tame[1])])).size:
        first = f"{column.text(column.values[wild[0]])} in {_place(source, wild[0])}"
        more = f", and {len(wild) - 1:,} more like it" if len(wild) > 1 else ""
        used = column.text(tamed(column.values[wild[:1]], limits.numbers)[0]) or "a gap"
        if limits.usual[0] == limits.usual[1]:
            yield f"“{each.name}” never varies in the training rows, so ignored its {first}{more}."
        else:
            yield f"“{each.name}” is {first}, far beyond the others. Took it as {used}{more}."


def _place(source: Table, row: int) -> str:
    start = len(source) - source.test_rows
    return f"row {row + 1:,}" if row < start else f"test row {row - start + 1:,}"
