"""Telling a table's rows from the other lines of its file."""

import re
import statistics
from dataclasses import dataclass

from engine.data.reading import cells
from engine.data.reading.records import Record

LOOK_AT = 200  # records
SUBTOTAL = re.compile(
    r"(?i)^(grand |sub-?|zwischen)?(totals?|summe|gesamt)\b.{0,24}$|^.{1,24} total$"
)
RULE = re.compile(r"^[+:|┼┬┴├┤ ]*[-=_~─━═]{2}[-=_~─━═+:|┼┬┴├┤ ]*$")


@dataclass(frozen=True)
class Pattern:
    """What an ordinary row of this table looks like."""

    filled: float
    value_columns: list[int]

    @classmethod
    def of(cls, records: list[Record]) -> "Pattern":
        filled = statistics.median_high(filled_cells(record) for record in records)
        body = [record for record in records if filled_cells(record) > filled / 2]
        body = body[len(body) // 4 + 1 :] or body
        value_columns = []
        for index in range(min(max(map(len, body)), 200)):
            column = [record[index] for record in body if index < len(record)]
            known = [cell for cell in column if not cells.is_gap_among_numbers(cell)]
            if known and sum(map(cells.is_value, known)) >= 0.7 * len(known):
                value_columns.append(index)
        return cls(filled, value_columns)

    def is_wide(self, record: Record) -> bool:
        return filled_cells(record) > self.filled / 2

    def words_and_values(self, record: Record) -> tuple[int, int]:
        """How many words and values the record has in the columns that hold numbers or dates."""
        found = [record[index] for index in self.value_columns if index < len(record)]
        values = sum(map(cells.is_value, found))
        return sum(not cells.is_gap_among_numbers(cell) for cell in found) - values, values

    def is_data(self, record: Record) -> bool:
        words, values = self.words_and_values(record)
        return self.is_wide(record) and values >= words and not is_comment(record)

    def is_subtotal(self, record: Record) -> bool:
        """Whether a record with a `total_name` is a subtotal. A row of a category called Total is
        as full as the others, and has that name among words."""
        index = record.index(total_name(record))
        words = [
            cell for n, cell in enumerate(record) if n != index and n not in self.value_columns
        ]
        is_bare = filled_cells(record) < self.filled and not any(words)
        return index in self.value_columns or (
            is_bare and (bool(words) or not self.is_wide(record))
        )

    def is_remark(self, record: Record) -> bool:
        """Whether the record is a line of prose, which cannot be a row with gaps in it."""
        if is_comment(record):
            return True
        words, values = self.words_and_values(record)
        if words > values:
            return True
        return not values and not self.is_wide(record) and (len(record) == 1 or " " in record[0])


def total_name(record: Record) -> str:
    """The record's first filled cell if it reads like a subtotal's label, and otherwise ""."""
    first = next(filter(None, record), "")
    return first if SUBTOTAL.match(first) else ""


def filled_cells(record: Record) -> int:
    return len(record) - record.count("")


def extent(record: Record) -> int:
    return max((index + 1 for index, cell in enumerate(record) if cell), default=0)


def is_comment(record: Record) -> bool:
    """Whether the record is a # comment. A colour such as #ff0000 is not, nor is #N/A."""
    first = record[0] if record else ""
    if not first.startswith("#") or cells.is_gap_among_numbers(first):
        return False
    return first.startswith("# ") or filled_cells(record) == 1


def is_rule(record: Record) -> bool:
    """Whether the record is a line of dashes, as under a header. Short dashes are gaps."""
    marks = list(filter(None, record))
    return all(map(RULE.match, marks)) and any(len(mark) > 2 for mark in marks)


def uncommented(header: Record) -> Record:
    """The header without its comment sign, as NumPy writes `# x y`."""
    if header and header[0].startswith("# "):
        return [header[0][2:].strip(), *header[1:]]
    return header
