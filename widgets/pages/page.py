"""The base class of the pages that follow the run, and a helper that captions their charts."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from widgets.toolkit.layout import column, grow, holder
from widgets.toolkit.text import ElidedLabel, tip


class Page(QWidget):
    """A widget that shows snapshots, and may have a query answered along with each."""

    edited = Signal(object)
    query_changed = Signal()
    step_requested = Signal()  # of one batch
    table_saved = Signal(str, object)  # a name for it, and its content as CSV
    viewpoint_changed = Signal(object)  # the fields of the Viewpoint that are to change

    @property
    def query(self) -> Query | None:
        return None

    def pass_signals_to(self, holder: Any) -> None:
        """To a widget that has the same signals."""
        for name in (
            "edited",
            "query_changed",
            "step_requested",
            "table_saved",
            "viewpoint_changed",
        ):
            getattr(self, name).connect(getattr(holder, name))

    def show_run(self, run: Run) -> None:
        """Take note of the run after each edit, whether or not the page is visible."""

    def show_snapshot(self, snapshot: Snapshot) -> None:
        """Draw a snapshot. It is given only those whose finding answers this page's query."""
        raise NotImplementedError


def captioned(
    chart: QWidget, title: str, help: str, caption: QLabel | None = None, *, is_live: bool = False
) -> QWidget:
    caption = caption or ElidedLabel("muted")
    caption.setText(title)
    chart.setAccessibleName(title)
    layout = column(caption, grow(chart), spacing=2)
    widget = holder(layout)
    # A tooltip would lie in the way on a chart that follows the mouse.
    (caption if is_live else widget).setToolTip(tip(title, help))
    return widget
