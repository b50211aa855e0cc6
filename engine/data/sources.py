"""The table that a preset's data settings stand for."""

from pathlib import Path

import numpy as np

from engine.common.progress import Progress, no_progress
from engine.data.builtin import BUILTIN
from engine.data.reading import read_table
from engine.data.reading.arrays import table_of_arrays
from engine.data.schema import Schema
from engine.data.settings import Data
from engine.data.table import Table


def load_table(data: Data, progress: Progress = no_progress) -> Table:
    if data.file:
        table = read_table(Path(data.file), data, progress)
        if data.test_file:
            test = read_table(Path(data.test_file), data, progress, like=Schema.of(table))
            table = table.with_test_rows(test)
        return table
    if data.builtin:
        return BUILTIN[data.builtin].table(data.generator_settings)
    return table_of_arrays(np.array(data.x), np.array(data.y))
