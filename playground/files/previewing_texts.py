"""Letting the user check how a file is read as text."""

from PySide6.QtWidgets import QWidget

from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.table import Table
from engine.experiments.suggestion import SUGGESTED_CODING
from playground.common.tasks import run_task
from playground.files.preview_reader import PreviewReader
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
    reader = PreviewReader(window, dialog, data, table)

    def refresh() -> None:
        with reader.showing_failure():
            dialog.show_table(table := reader.read(dialog.data))
            data, title = dialog.data, "Cutting it into tokens"
            dialog.show_dataset(
                run_task(reader.parent, title, lambda _: Dataset.prepare(table, data))
            )

    try:
        refresh()
        return reader.ask(refresh)
    finally:
        dialog.deleteLater()
