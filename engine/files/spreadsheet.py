"""Writing CSV that a spreadsheet will never take for formulas."""

import io
from collections.abc import Iterable, Sequence

import polars as pl

from engine.data.reading.cells import is_number
from engine.data.reading.sheet import frame_of

_FORMULA = r"^ *[=+\-@\t\r＝＋－＠]"


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    return csv_rows(frame_of(zip(*rows, strict=True)), separator).decode()


def csv_rows(cells: pl.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """Columns of text are written as they are, and columns of numbers with this decimal mark."""
    content = io.BytesIO()
    _defused(cells).write_csv(
        content,
        include_header=False,
        separator=separator,
        line_terminator="\r\n",
        decimal_comma=decimal == ",",
    )
    return content.getvalue()


def _defused(cells: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe makes a cell text. Negative numbers stay numbers."""
    texts = cells.select(pl.col(pl.String))
    pairs = zip(texts, texts.cast(pl.Float64, strict=False), strict=True)
    worded = [text for text, numbers in pairs if numbers.null_count() > text.null_count()]
    found = pl.concat(worded) if worded else pl.Series(dtype=pl.String)
    risky = found.filter(found.str.contains(_FORMULA)).unique()
    safe = {cell: f"'{cell}" for cell in risky if not is_number(cell)}
    return cells.with_columns(column.replace(safe) for column in worded) if safe else cells
