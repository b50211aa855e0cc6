"""The table that a preset's data settings stand for."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.common.progress import Progress, no_progress
from engine.data.builtin import BUILTIN
from engine.data.provenance import Provenance
from engine.data.reading import read_table
from engine.data.reading.arrays import table_of_arrays
from engine.data.reading.fingerprint import fingerprint
from engine.data.schema import Schema
from engine.data.settings import Data
from engine.data.table import Table


def load_table(data: Data, progress: Progress = no_progress) -> Table:
    if data.file:
        # Taken first, so that a file that is written meanwhile counts as changed.
        own, tests = (fingerprint(Path(f)) if f else None for f in (data.file, data.test_file))
        table = read_table(Path(data.file), data, progress)
        if data.test_file:
            test = read_table(Path(data.test_file), data, progress, like=Schema.of(table))
            table = table.with_test_rows(test)
        names = tuple(table.names)
        return replace(table, provenance=Provenance(columns=names, file=own, test_file=tests))
    if data.builtin:
        return BUILTIN[data.builtin].table(data.generator_settings)
    return table_of_arrays(np.array(data.x), np.array(data.y))
