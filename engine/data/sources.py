"""The table that a preset's data settings stand for."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.common.progress import Progress, no_progress
from engine.data.builtin import BUILTIN
from engine.data.provenance import Provenance
from engine.data.reading import read_table
from engine.data.reading.arrays import table_of_arrays, table_of_inputs
from engine.data.reading.fingerprint import fingerprint
from engine.data.schema import Schema
from engine.data.settings import Data
from engine.data.table import Column, Table
from engine.worlds import World, world_named

_STATES = 700


def load_table(data: Data, progress: Progress = no_progress) -> Table:
    if data.file:
        # Taken first, so that a file that is written meanwhile counts as changed.
        own, tests = (fingerprint(Path(f)) if f else None for f in (data.file, data.test_file))
        table = _read_texts(data, progress) if data.read_as != "table" else _read(data, progress)
        names = tuple(table.names)
        return replace(table, provenance=Provenance(columns=names, file=own, test_file=tests))
    if data.builtin:
        return BUILTIN[data.builtin].table(data.generator_settings)
    if data.environment:
        return _typical_states(world_named(data.environment, data.map))
    if data.y is None:
        return table_of_inputs(np.array(data.x))
    return table_of_arrays(np.array(data.x), np.array(data.y))


def _typical_states(world: World) -> Table:
    """An agent learns from no rows. These only show what is usual, as when a layer is added."""
    states = zip(world.state, world.typical_states(_STATES).T, strict=True)
    return Table(tuple(Column(each.name, "number", values) for each, values in states))


def _read(data: Data, progress: Progress) -> Table:
    table = read_table(Path(data.file or ""), data, progress)
    if not data.test_file:
        return table
    return table.with_test_rows(read_table(Path(data.test_file), data, progress, Schema.of(table)))


def _read_texts(data: Data, progress: Progress) -> Table:
    from engine.data.reading import verbatim

    def read(file: str) -> Table:
        if data.read_as == "lines":
            return verbatim.read_lines(Path(file), data)
        return verbatim.read_cells(Path(file), data, progress)

    table = read(data.file or "")
    return verbatim.with_test_texts(table, read(data.test_file)) if data.test_file else table
