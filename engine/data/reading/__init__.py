"""Reading tables as people really save them.

bytes → a format (`formats`) → records of text (`delimited`, `workbook`) → the table among them
(`layout`, `body`) → typed columns (`columns`).
"""

from pathlib import Path

from engine.common.errors import naming
from engine.common.progress import Progress, no_progress
from engine.data.reading.settings import Reading
from engine.data.schema import Schema
from engine.data.table import Table


def read_table(
    path: Path, reading: Reading, progress: Progress = no_progress, like: Schema | None = None
) -> Table:
    """Read a file as a table. With `like`, it is read to match a network's training file."""
    # These load Polars, which the first screen does without.
    from engine.data.reading.columns import type_columns
    from engine.data.reading.formats import FileReader

    with naming(path):
        found = FileReader(reading, progress, like).read(path)
        return found if isinstance(found, Table) else type_columns(found, reading, like)
