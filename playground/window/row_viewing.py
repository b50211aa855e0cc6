"""Opens the view of a table's rows, for the data panel and for the confusion matrix."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.kernels.rows import Rows
from playground.document.document import Document
from playground.document.jobs import Jobs
from widgets.dialogs.rows import RowsDialog


def view_rows(
    window: QWidget, document: Document, jobs: Jobs, rows: Rows | None = None, title: str = ""
) -> None:
    """Show some of the dataset's rows under a title, or else all of the file's."""
    experiment = document.run.experiment
    title = title or f"Rows of {Path(experiment.data.file or '').name or experiment.title}"
    dialog = RowsDialog(window, document.run.dataset, title, rows)
    jobs.serve(dialog)
    dialog.exec()
    jobs.forget(dialog)
    dialog.deleteLater()
