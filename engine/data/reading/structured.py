"""Formats that name their own columns: JSON, JSON Lines, Parquet and ARFF."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from engine.common.errors import InputError
from engine.common.words import listed
from engine.data.reading.content import DAMAGED, MAX_BYTES, check_shape, check_size
from engine.data.reading.sheet import Declared, Sheet, frame_of
from engine.data.table import check_values

_SPACE = re.compile(r"\s*")
# Numbers and dates are fetched as text, and typed like those of any other file.
_ARFF_TYPE = re.compile(
    r"""(?im)^([ \t]*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(?:numeric|real|integer|date)\b.*"""
)
_NO_TABLE = (
    "this JSON holds no table. It must be a list of objects, one object a line, or an object of "
    "equally long columns."
)


def read_parquet(content: bytes) -> Sheet:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        rows, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        check_shape(rows, width)
        check_size(rows * width, MAX_BYTES // 4)  # A tiny file can unpack to a huge one.
        found = [each for column in scan.collect() for each in _flat_columns(column)]
        columns = [each for each in found if not each.dtype.is_nested() and each.dtype != pl.Binary]
        texts = [_as_text(column).rename(str(index)) for index, column in enumerate(columns)]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(DAMAGED) from None
    # pandas stores its row labels under such a name.
    names = [re.sub(r"^__index_level_\d+__$", "index", column.name) for column in columns]
    coded = tuple(c.name for c in columns if c.dtype in (pl.Categorical, pl.Enum))
    sheet = Sheet.of_typed_file(names, pl.DataFrame(texts))
    if unread := [f"“{each.name}”" for each in found if not any(each is c for c in columns)]:
        sheet.notices.append(f"Left out {listed(unread)}: lists and raw bytes cannot be read.")
    return replace(sheet, declared=Declared((), coded))


def _flat_columns(column: pl.Series) -> Iterator[pl.Series]:
    if column.dtype == pl.Struct:
        for field in column.struct.unnest():
            yield from _flat_columns(field.rename(f"{column.name}.{field.name}"))
    elif isinstance(column.dtype, pl.BaseExtension):
        yield from _flat_columns(column.ext.storage())
    else:
        yield column


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 1e6
    elif column.dtype == pl.Datetime:
        column = column.dt.to_string("%Y-%m-%d %H:%M:%S%.f")
    return column.cast(pl.String).str.strip_chars()


def read_json(text: str) -> Sheet:
    """Read JSON text: one document, or one on each line."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    documents, at = [], 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
        rows = _rows(documents[0] if len(documents) == 1 else documents)
        rows = [dict(_flat_cells(row)) for row in rows]
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno:,} is not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise InputError("its lists or objects are nested too deeply.") from None
    names = list(dict.fromkeys(name for row in rows for name in row))
    check_shape(len(rows), len(names))
    check_values(len(rows), len(names))
    return Sheet.of_typed_file(names, frame_of((row.get(n) for row in rows) for n in names))


def _rows(document: Any) -> list[dict[str, Any]]:
    """The rows as objects, from any layout that pandas writes or under a key such as `data`."""
    if isinstance(document, list):
        if all(isinstance(row, dict) for row in document):
            return document
        if all(isinstance(row, list) for row in document):
            first, *others = document
            has_header = (
                others and not any(map(_is_number, first)) and any(map(_is_number, others[0]))
            )
            names = first if has_header else [f"column{n + 1}" for n in range(len(first))]
            return _named(names, others if has_header else document)
    if not isinstance(document, dict) or not document:
        raise InputError(_NO_TABLE)
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _named(document["columns"], document["data"])
    if tables := [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]:
        return _rows(max(tables, key=len))
    if all(isinstance(value, dict) for value in values):
        # Rows are numbered where only one side is, and otherwise they are the longer side.
        outer, inner = (all(map(str.isdecimal, keys)) for keys in (document, values[0]))
        if outer if outer != inner else len(document) > len(values[0]):
            return values
        keys = dict.fromkeys(key for column in values for key in column)
        check_values(len(keys), len(values))
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    if all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1:
        return _named(list(document), list(map(list, zip(*values, strict=True))))
    if not any(isinstance(value, list) for value in values):
        return [document]  # JSON Lines of one line
    raise InputError(_NO_TABLE)


def _is_number(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"-?\d[\d.eE+-]*", value) is not None


def _named(names: list[Any], rows: list[Any]) -> list[dict[str, Any]]:
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        raise InputError(_NO_TABLE)
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def _flat_cells(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    """A row's cells by name. An object or list of numbers gives names such as `address.town`."""
    for key, value in row.items():
        name = _encodable(prefix + key)
        if isinstance(value, str):
            yield name, _encodable(value.strip())
        elif isinstance(value, dict):
            yield from _flat_cells(value, f"{name}.")
        elif isinstance(value, list) and value and all(map(_is_number, value)):
            yield from ((f"{name}.{number}", each) for number, each in enumerate(value, 1))
        elif isinstance(value, list):
            yield name, _encodable("; ".join(map(str, value)))
        else:
            yield name, None if value is None else json.dumps(value)


def _encodable(text: str) -> str:
    """The text with any half of a surrogate pair replaced: JSON can spell one, UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def read_arff(text: str) -> Sheet:
    # This is liac-arff, which has no wheel of its own. SciPy's reader fails on quotes and accents.
    from sklearn.externals import _arff

    try:
        found = _arff.loads(_ARFF_TYPE.sub(r"\1string", text))
    except (_arff.ArffException, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"this is not valid ARFF. {error}") from None
    names = [name for name, _ in found["attributes"]]
    # What a sparse row omits comes as the number 0.
    rows = (["0" if cell == 0 else cell for cell in row] for row in found["data"])
    cells = frame_of(zip(*rows, strict=True))
    coded = tuple(name for name, kind in found["attributes"] if isinstance(kind, list))
    return replace(Sheet.of_typed_file(names, cells), declared=Declared((), coded))
