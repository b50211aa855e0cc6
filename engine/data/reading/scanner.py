"""The fast way through the regular middle of a long text file.

A compiled loop turns plain numbers into floats and notes where every other cell lies. At anything
irregular it gives up, and that piece is read cell by cell instead.
"""

import math

import numpy as np

from engine.data.reading.pattern import SUBTOTAL
from engine.data.reading.records import Expectation, ScannedColumn
from engine.kernels.compiler import Kernel, inline
from engine.kernels.program import Program
from engine.kernels.vector import Bytes, Doubles, Ints, mix, offset

_NEWLINE, _RETURN, _TAB, _SPACE, _QUOTE, _HASH, _PLUS, _MINUS, _ZERO, _E = b'\n\r\t "#+-0e'
_POWERS_OF_TEN = np.array([float(f"1e{n}") for n in range(200)])
_TEXT, _WHOLE = -2, -1  # in place of a column's decimal mark
_FULL_MANTISSA = 10**17

# The note on a cell that is not a plain number.
_COLUMN, _ROW, _START, _END, _DIGEST = range(5)
_NOTE_SIZE = 5


@inline
def _is_blank(byte: int, separator: int) -> bool:
    return byte in (_SPACE, _RETURN) or (byte == _TAB and separator != _TAB)


@inline
def _number(text: Bytes, at: int, mark: int, powers: Doubles) -> tuple[float, int]:
    """The number that starts here, or NaN, and where it ends. Exact up to 15 digits."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    at += text[at] in (_MINUS, _PLUS)
    if mark == _WHOLE and text[at] == _ZERO and _ZERO <= text[at + 1] <= _ZERO + 9:
        return math.nan, at  # 007 may be a label.
    mantissa = exponent = digits = in_fraction = 0
    while True:
        digit = text[at] - _ZERO
        if 0 <= digit <= 9:
            digits += 1
            if mantissa < _FULL_MANTISSA:
                mantissa, exponent = 10 * mantissa + digit, exponent - in_fraction
            else:
                exponent += 1 - in_fraction
        elif text[at] == mark and not in_fraction:
            in_fraction = 1
        else:
            break
        at += 1
    if digits and text[at] | 32 == _E:
        direction, written = -1 if text[at + 1] == _MINUS else 1, 0
        at += 1 + (text[at + 1] in (_MINUS, _PLUS))
        digits = 0
        while _ZERO <= text[at] <= _ZERO + 9 and written < 1000:
            written, at, digits = 10 * written + text[at] - _ZERO, at + 1, 1
        exponent += direction * written
    if not digits or abs(exponent) >= 200:
        return math.nan, at
    size = mantissa * powers[exponent] if exponent > 0 else mantissa / powers[-exponent]
    return sign * size, at


@Kernel
def _scan(
    text: Bytes,
    length: int,
    separator: int,
    marks: Ints,
    width: int,
    numbers: Doubles,
    rows: int,
    powers: Doubles,
    notes: Ints,
    note_count: Ints,
) -> None:
    """The text has `rows` lines, each with its line break. `note_count` stays -1 on failure."""
    at = noted = 0
    for row in range(rows):
        filled = 0
        for column in range(width):
            while _is_blank(text[at], separator):
                at += 1
            is_quoted = text[at] == _QUOTE
            start = at = at + is_quoted
            value = math.nan
            if marks[column] != _TEXT:
                value, at = _number(text, at, marks[column], powers)
            number_end = at
            while text[at] != _NEWLINE and text[at] != (_QUOTE if is_quoted else separator):
                if separator == _SPACE and not is_quoted and _is_blank(text[at], separator):
                    break
                at += 1
            end = at
            if is_quoted and text[at] != _QUOTE:
                return
            at += is_quoted
            while _is_blank(text[at], separator):
                at += 1
            while end > start and _is_blank(text[end - 1], separator):
                end -= 1
            if column == width - 1 or separator != _SPACE:
                if text[at] != (_NEWLINE if column == width - 1 else separator):
                    return
                at += 1
            if (separator == _SPACE and end == start) or (not column and text[start] == _HASH):
                return
            filled += end > start
            if end > start and (end != number_end or math.isnan(value)):
                note, digest, value = offset(notes, noted * _NOTE_SIZE), 0, math.nan
                for place in range(start, end):
                    digest = mix(digest + text[place], 0)
                note[_COLUMN], note[_ROW], note[_START], note[_END] = column, row, start, end
                note[_DIGEST] = digest
                noted += 1
            numbers[column * rows + row] = value
        if not filled:
            return
    if at == length:
        note_count[0] = noted


def count_lines(text: bytes) -> int:
    """Several times faster than `bytes.count`."""
    pieces = np.array_split(np.frombuffer(text, np.uint8), len(text) // 2**18 + 1)
    return sum(int(np.count_nonzero(piece == _NEWLINE)) for piece in pieces)


def scan(piece: bytes, separator: str, expected: Expectation) -> list[ScannedColumn] | None:
    """`piece` is whole lines of UTF-8."""
    rows, width = count_lines(piece), len(expected.marks)
    if not piece.endswith(b"\n") or rows * width > len(piece):
        return None
    numbers, notes = np.empty((width, rows)), np.empty((width * rows, _NOTE_SIZE), np.int64)
    text, count = np.frombuffer(piece, np.uint8), np.array([-1])
    marks = np.array([_TEXT if m is None else ord(m) if m else _WHOLE for m in expected.marks])
    Program(
        [
            _scan(
                text,
                len(text),
                ord(separator),
                marks,
                width,
                numbers,
                rows,
                _POWERS_OF_TEN,
                notes,
                count,
            )
        ]
    ).run()
    if count[0] < 0:
        return None
    notes = notes[: count[0]][np.argsort(notes[: count[0], _COLUMN], kind="stable")]
    columns = []
    for place, own in enumerate(
        np.split(notes, np.searchsorted(notes[:, _COLUMN], range(1, width)))
    ):
        codes, spellings = np.zeros(0, np.intp), []
        if len(own):
            _, firsts, codes = np.unique(own[:, _DIGEST], return_index=True, return_inverse=True)
            spans = own[firsts, _START : _END + 1].tolist()
            spellings = [piece[start:end].decode().strip() for start, end in spans]
        values = None if expected.marks[place] is None else numbers[place]
        columns.append(ScannedColumn(rows, values, own[:, _ROW].copy(), codes, spellings))
    has_header = expected.header and all(
        name in c.spellings for name, c in zip(expected.header, columns, strict=False) if name
    )
    has_totals = any(SUBTOTAL.search("\n".join(each.spellings)) for each in columns)
    return None if has_header or has_totals else columns
