"""Letting the user check how a file is read as text."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from engine.common.progress import Cancelled
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.data.table import Table
from engine.experiments.suggestion import SUGGESTED_CODING
from playground.common.tasks import run_task
from widgets.dialogs.preview.dialog import OTHER_WAY
from widgets.dialogs.preview.text import TextDialog

_KEPT = {"file", "test_file", "seed", "split", "encoding", "sheet", "separator", "header"}


def read_the_other_way(data: Data) -> Data:
    """The settings for the same file as a table of texts if it was one of values, and back."""
    is_text = data.read_as != "table"
    other = {"coding": SUGGESTED_CODING} if is_text else {"task": "translation"}
    return Data.parse(data.model_dump(include=_KEPT) | other)


def preview_text(window: QWidget, data: Data, table: Table | None) -> tuple[Data, Dataset | None]:
    """With no dataset, the user wants an ordinary table. Raises Cancelled if they give up."""
    dialog = TextDialog(window, data)
    tables = {data.source: table} if table else {}

    def refresh() -> None:
        data, parent = dialog.data, dialog if dialog.isVisible() else window
        try:
            if data.source not in tables:
                tables.clear()
                title = f"Reading {Path(data.file or '').name}"
                tables[data.source] = run_task(parent, title, lambda p: load_table(data, p))
            dialog.show_table(table := tables[data.source])
            data = dialog.data
            dialog.show_dataset(
                run_task(parent, "Cutting it into tokens", lambda _: Dataset.prepare(table, data))
            )
        except InputError as error:
            dialog.show_failure(str(error))
        except Cancelled:
            if not dialog.isVisible():
                raise
            dialog.reject()

    try:
        refresh()
        dialog.changed.connect(refresh)
        if (answer := dialog.exec()) == OTHER_WAY:
            return dialog.data, None
        if not answer or dialog.dataset is None:
            raise Cancelled
        return dialog.data, dialog.dataset
    finally:
        dialog.deleteLater()
