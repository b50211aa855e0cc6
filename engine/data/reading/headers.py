"""The rows that some programs write between a header and its data."""

import re
from itertools import dropwhile, islice, zip_longest

from engine.data.reading import cells
from engine.data.reading.pattern import LOOK_AT, filled_cells
from engine.data.reading.records import Record
from engine.data.reading.sheet import Declared

_ORANGE_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|numeric")
_ORANGE_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S*)( +|$))*")
_ORANGE_PREFIX = re.compile(r"([cmiw]?)([CDST]?)#(\S.*)")
_QUESTION = re.compile(r"(?is).*\w.*[?:]( - .*)?|(open-ended )?response|other \(please specify\)")


def without_extra_headers(top: dict[int, Record]) -> tuple[dict[int, Record], Declared]:
    """The first records of a file, by their lines, less such rows; and what those rows said."""
    from_header = dropwhile(lambda line: filled_cells(top[line]) < 2, top)
    lines = list(islice((line for line in from_header if any(top[line])), LOOK_AT))
    if len(lines) < 3:
        return top, Declared()
    header, *below = (top[line] for line in lines)
    if declared := _orange_rows(header, below):
        extra = lines[1 : 1 + declared.rows]
    elif prefixed := _orange_prefixes(header):
        return top | {lines[0]: prefixed[0]}, prefixed[1]
    else:
        extra = lines[1 : 1 + _survey_rows(below)]
        declared = Declared(rows=len(extra))
    return {line: record for line, record in top.items() if line not in extra}, declared


def _orange_rows(header: Record, below: list[Record]) -> Declared | None:
    """What Orange's header rows declare: each column's type or values, and then its role."""
    types, flags, *data = below
    # A column that was added by hand has its ordinary cells here.
    typed = [n for n, cell in enumerate(types) if _ORANGE_TYPE.fullmatch(cell) or " " in cell]
    flags = [cell if n in typed else "" for n, cell in enumerate(flags)]
    flags = flags if all(map(_ORANGE_FLAGS.fullmatch, flags)) else []
    named = sum(bool(_ORANGE_TYPE.fullmatch(cell)) for cell in types if cell)
    if (
        len(typed) < 0.7 * len(types)
        or not (named > 1 or any(flags))
        or not data
        or _recurring([types[n] if n in typed else "" for n in range(len(types))], below[1:])
    ):
        return None
    kinds = ["d" if " " in cell else cell[:1] for cell in types]
    roles = ["".join(word[0] for word in cell.split() if "=" not in word) for cell in flags]
    return _declared(header, kinds, roles, rows=1 + any(flags))


def _orange_prefixes(header: Record) -> tuple[Record, Declared] | None:
    """The bare names, and the roles and types from Orange's prefixes, as in cD#species."""
    found = [_ORANGE_PREFIX.fullmatch(cell) for cell in header]
    if not any(each and each[1] and each[2] for each in found):
        return None
    parts = [e.groups() if e else ("", "", cell) for e, cell in zip(found, header, strict=True)]
    roles, kinds, names = map(list, zip(*parts, strict=True))
    return names, _declared(names, [kind.lower() for kind in kinds], roles, rows=0)


def _declared(names: Record, kinds: list[str], roles: list[str], rows: int) -> Declared:
    columns = list(zip_longest(names, kinds, roles, fillvalue=""))
    return Declared(
        targets=tuple(name for name, _, role in columns if "c" in role),
        categories=tuple(name for name, kind, _ in columns if kind == "d"),
        meta=tuple(name for name, _, role in columns if set(role) & set("miw")),
        rows=rows,
    )


def _survey_rows(below: list[Record]) -> int:
    """How many rows hold a survey's questions in full, Qualtrics's codes, or only dashes."""
    for count, record in enumerate(below[:2], 1):
        if any(cell.startswith('{"ImportId"') for cell in record):
            return count
    second, *data = below
    if set(second) <= {"", "-", "--", "–", "—"}:  # units, where no column has one
        return 1
    if any(map(cells.is_value, second[:LOOK_AT])) or _recurring(second, data):
        return 0
    columns = ([row[n] for row in data if n < len(row)] for n in range(LOOK_AT))
    questions = sum(
        bool(_QUESTION.fullmatch(cell)) and _are_answers(column)
        for cell, column in zip(second, columns, strict=False)
    )
    return int(questions >= max(filled_cells(second[:LOOK_AT]) / 3, 1) and len(data) > 2)


def _are_answers(column: list[str]) -> bool:
    """Whether the column holds numbers or a few choices, as opposed to more prose."""
    words = [cell for cell in column if not cells.is_value(cell)]
    return len(set(words)) <= len(column) / 2 and not any(map(_QUESTION.fullmatch, words))


def _recurring(record: Record, below: list[Record]) -> int:
    """How many of the record's cells come again further down their columns."""
    return sum(
        any(row[index : index + 1] == [cell] for row in below)
        for index, cell in enumerate(record[:LOOK_AT])
        if cell
    )
