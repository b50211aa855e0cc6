"""What a table's columns hold, without its rows. A later file is read to match it."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from numpy.typing import NDArray
from pydantic import Field

from engine.common.settings import Settings
from engine.data.table import Column, Kind, Table

Size = Annotated[int, Field(ge=0, le=2**56)]


class ColumnSchema(Settings):
    name: str
    kind: Kind
    unit: str | None = ""
    labels: tuple[str, ...] | None = None  # None for numbers. Ids, dates and prose list none.
    span: tuple[float, float] | None = None  # its lowest and highest number, if it has any
    spread: float = 0.0  # their standard deviation

    @classmethod
    def of(cls, column: Column, rows: NDArray[Any] | slice) -> Self:
        described = {"name": column.name, "kind": column.kind, "unit": column.unit}
        if column.labels is not None:
            labels = tuple(column.labels) if column.kind == "category" else ()
            return cls.parse(described | {"labels": labels})
        if column.refusal or not (numbers := column.take(rows).present).size:
            return cls.parse(described)
        span = float(numbers.min()), float(numbers.max())
        return cls.parse(described | {"span": span, "spread": float(numbers.std(dtype=float))})


class Schema(Settings):
    columns: tuple[ColumnSchema, ...]
    width: Size = 0  # the file's number of columns, the unused ones included
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    shape: tuple[Size, ...] | None = None
    levels: tuple[float, float] | None = None

    @classmethod
    def of(cls, table: Table, rows: NDArray[Any] | slice = slice(None)) -> Self:
        """The table's schema, with the range and spread of its numbers taken from `rows` alone."""
        format = table.format
        return cls(
            columns=tuple(ColumnSchema.of(column, rows) for column in table.columns),
            width=format.width,
            decimal=format.decimal,
            encoding=format.encoding,
            shape=table.shape,
            levels=format.levels,
        )

    @cached_property
    def by_name(self) -> dict[str, ColumnSchema]:
        return {column.name: column for column in self.columns}
