"""Finding the table among a file's records: the titles above it, and its header."""

from dataclasses import replace
from itertools import pairwise

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.common.words import counted
from engine.data.reading import cells
from engine.data.reading.body import Body
from engine.data.reading.content import check_shape
from engine.data.reading.headers import without_extra_headers
from engine.data.reading.pattern import (
    LOOK_AT,
    Pattern,
    filled_cells,
    is_comment,
    is_rule,
    uncommented,
)
from engine.data.reading.records import Batch, Record, Records
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import Declared, Sheet


def find_table(records: Records, reading: Reading, progress: Progress) -> Sheet:
    batches = records.batches()
    first = next(batches, None)
    rows = [] if first is None else zip(first.lines, first.records, strict=True)
    top = {int(line): record for line, record in rows if not is_rule(record)}
    if first is None or not any(map(any, top.values())):
        raise InputError("it is empty.")
    declared = Declared()
    if reading.header is not False:
        top, declared = without_extra_headers(top)
    lines, head = list(top), list(top.values())
    check_shape(0, max(map(len, head[:LOOK_AT])))
    pattern = Pattern.of([record for record in head if any(record)][:LOOK_AT])
    has_header = True if declared.rows else reading.header
    header_at, start = find_top(head[: 5 * LOOK_AT], pattern, has_header)
    body = Body([] if header_at is None else head[header_at], pattern, records)
    if above := sum(map(any, head[:start])) - (header_at is not None) + declared.rows:
        body.notices.append(f"Skipped {counted(above, 'line')} of titles or units above the data.")
    batch: Batch | None = Batch(lines[start:], first.done, head[start:])
    while batch is not None:
        body.add(batch)
        progress(batch.done)
        records.width = body.widest
        batch = next(batches, None)
    return replace(body.sheet(), declared=declared)


def find_top(
    records: list[Record], pattern: Pattern, has_header: bool | None
) -> tuple[int | None, int]:
    """The index of the header, if there is one, and of the first row of data."""
    used = [index for index, record in enumerate(records) if any(record)]
    first_data = next((index for index in used if pattern.is_data(records[index])), None)
    if first_data is None:  # A header and nothing else, or one column of prose.
        first_data = used[-1] + 1
    above = [p for p in used if p < first_data and pattern.is_wide(records[p])]
    usual = records[first_data : first_data + LOOK_AT]
    while len(above) > 1 and _has_usual_labels(records[above[-1]], usual, pattern):
        first_data = above.pop()  # It has a word for a number, but is no row of units.
    # Rows with many gaps come after the header, but before the first row that is clearly data.
    sparse = [p for p in used if above and above[-1] < p < first_data]
    start = next((p for p in sparse if not pattern.is_remark(records[p])), first_data)
    if above:
        # Of several wide lines, such as names over units, the header is the first of the fullest.
        block = [p for p in above if all(map(any, records[p : above[-1]]))]
        plain = [p for p in block if not is_comment(records[p])] or block[-1:]
        width = max(map(len, usual), default=0)
        fitting = [p for p in plain if len(uncommented(records[p])) <= width + 1] or plain
        header = max(fitting, key=lambda index: filled_cells(records[index]))
        is_prose = is_comment(records[header]) and len(uncommented(records[header])) != width
        if not is_prose:
            return (None, header) if has_header is False else (header, start)
    below = [record for record in records[first_data + 1 :] if any(record)]
    if first_data < len(records) and has_header is None:
        has_header = _looks_like_names(records[first_data], below, pattern)
    if first_data < len(records) and has_header:
        return first_data, first_data + 1
    while first_data > 0 and pattern.words_and_values(records[first_data - 1])[1]:
        if pattern.is_remark(records[first_data - 1]):
            break
        first_data -= 1
    return None, first_data


def _has_usual_labels(record: Record, below: list[Record], pattern: Pattern) -> bool:
    labels = [
        (index, cell)
        for index, cell in enumerate(record)
        if index not in pattern.value_columns and not cells.is_gap_among_numbers(cell)
    ]
    rows = filter(pattern.is_data, below)
    return bool(labels) and set(labels) <= {each for row in rows for each in enumerate(row)}


def _looks_like_names(record: Record, below: list[Record], pattern: Pattern) -> bool:
    """Whether a row that could pass for data is a header: text over text, years or numbers."""
    labels = [
        (cell.casefold(), [row[index].casefold() for row in below if index < len(row)])
        for index, cell in enumerate(record)
        if index not in pattern.value_columns
    ]
    if any(cell and cell in column for cell, column in labels):
        return False  # A name would not turn up again among its column's values.
    words, values = pattern.words_and_values(record)
    if words or not values:
        return bool(words) or not pattern.value_columns
    numbers = [cells.parse_number(cell, ".") for cell in record if cells.is_number(cell)]
    steps = {b - a for a, b in pairwise(numbers) if a is not None and b is not None}
    if not all(cell.isdecimal() for cell in record if cells.is_number(cell)) or len(steps) != 1:
        return False
    # Years or wavelengths in even steps, or pandas's 0, 1, 2 over quite unlike rows.
    are_years = 1500 < (numbers[0] or 0) < 2200 and values > 2 and steps <= {1, 5, 10}
    stands_out = not record[0] or any("." in row[0] for row in below[:20])
    firsts = [cells.parse_number(row[0], ".") for row in below[:50]]
    is_ruler = (
        values > 3
        and steps != {0}
        and len(firsts) > 9
        and not any(n is None or abs(n) * 5 > (numbers[0] or 0) for n in firsts)
    )
    return are_years or is_ruler or (numbers[0] == 0 and steps == {1} and not labels and stands_out)
