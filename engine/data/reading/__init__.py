"""Reading tables as people really save them.

bytes → records of text (`delimited`, `workbook`) → the table among them (`layout`, `body`) →
typed columns (`cells`, `columns`).
"""

from pathlib import Path

from engine.data.reading import arrays, delimited, idx, images, workbook
from engine.data.reading.columns import type_columns
from engine.data.reading.content import read_content
from engine.data.reading.layout import find_table
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import Sheet
from engine.data.table import Table
from engine.errors import MissingFile, naming
from engine.progress import Progress, no_progress

DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".gz", ".xlsx", ".xls", ".ods", ".npz", "-ubyte")


def read_table(
    path: Path, reading: Reading, progress: Progress = no_progress, like: Table | None = None
) -> Table:
    """With `like`, a column of the same name is read as the same kind of thing."""
    with naming(path):
        if has_cells(path):
            return type_columns(read_sheet(path, reading, progress), reading, like)
        if not path.exists():
            raise MissingFile(path)
        if path.suffix.lower() == ".npz":
            return arrays.read_arrays(read_content(path), needs_targets=like is None)
        if path.is_file() and idx.is_idx(path):
            return idx.read_idx(path, needs_targets=like is None)
        if path.is_dir() and (
            files := [p for p in path.iterdir() if p.is_file() and idx.is_idx(p)]
        ):
            return idx.read_idx_folder(files)
        shape = reading.shape or (like and like.shape) or None
        return images.read_images(path, shape, progress, needs_targets=like is None)


def has_cells(path: Path) -> bool:
    """Whether it is text or a workbook, rather than arrays or images."""
    is_arrays = path.suffix.lower() == ".npz" or idx.is_idx(path)
    return not (is_arrays or path.is_dir() or images.is_image_file(path))


def read_sheet(
    path: Path, reading: Reading, progress: Progress = no_progress, *, as_text: bool = False
) -> Sheet:
    """The table's cells, not yet typed. `as_text` keeps even plain numbers as they were written."""
    content = read_content(path)
    reader = workbook.Workbook if workbook.is_workbook(content) else delimited.Delimited
    records = reader(content, reading)
    del content
    return find_table(records, reading, progress, as_text=as_text)
