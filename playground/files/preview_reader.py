"""What the previews of a table and of a text share: reading the file, failing and closing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from engine.common.progress import Cancelled
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.data.table import Table
from playground.files.downloading import run_with_downloads
from widgets.dialogs.preview.dialog import OTHER_WAY, PreviewDialog
from widgets.dialogs.preview.text import TextDialog


class PreviewReader:
    """Holds a preview's table, and reads the file again only if the way to read it changes."""

    def __init__(
        self, window: QWidget, dialog: PreviewDialog | TextDialog, data: Data, table: Table | None
    ) -> None:
        self._window, self._dialog = window, dialog
        self.tables = {data.source: table} if table else {}

    @property
    def parent(self) -> QWidget:
        """What a progress dialog belongs to."""
        return self._dialog if self._dialog.isVisible() else self._window

    def read(self, data: Data) -> Table:
        if data.source not in self.tables:
            self.tables.clear()
            title = f"Reading {Path(data.file or '').name}"
            self.tables[data.source] = run_with_downloads(
                self.parent, title, lambda progress: load_table(data, progress)
            )
        return self.tables[data.source]

    @contextmanager
    def showing_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._dialog.show_failure(str(error))
        except Cancelled:
            if not self._dialog.isVisible():
                raise
            self._dialog.reject()

    def ask(self, refresh: Callable[[], None]) -> tuple[Data, Dataset | None]:
        """With no dataset, the user wants it read the other way. Giving up raises Cancelled."""
        dialog = self._dialog
        dialog.changed.connect(refresh)
        if (answer := dialog.exec()) == OTHER_WAY:
            return dialog.data, None
        if not answer or dialog.dataset is None:
            raise Cancelled
        return dialog.data, dialog.dataset
