"""Letting one panel fill the window, and bringing the others back."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QSplitter, QWidget


class Filling(QObject):
    """Hides what shares a splitter with one panel. The splitters keep their sizes meanwhile."""

    changed = Signal()

    def __init__(self, window: QWidget, panels: Sequence[QWidget]) -> None:
        """The first of the panels is the one that fills if the user attends to none of them."""
        super().__init__(window)
        self.panel: QWidget | None = None
        self._window, self._panels = window, panels
        self._put_away: list[QWidget] = []
        self._focused: QWidget | None = None  # before the panel filled the window
        self._pointer_at_focus = QCursor.pos()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._note_pointer)

    def toggle(self) -> None:
        if self.panel:
            self.end()
            return
        self._focused, self.panel = self._window.focusWidget(), self._attended()
        if not (self._focused and self.panel.isAncestorOf(self._focused)):
            self.panel.setFocus()  # Or Qt would pass it on to Reset, which Enter then presses.
        self.changed.emit()

    def end(self) -> None:
        if self.panel is None:
            return
        self.panel = None
        while self._put_away:
            self._put_away.pop().show()
        self.changed.emit()
        if self._focused and self._focused.isVisible():
            self._focused.setFocus()

    def impose(self) -> None:
        """Hide the other panels, also any shown since. It ends if a preset has hidden this one."""
        if self.panel and self.panel.isHidden():
            self.end()
        for other in _neighbours(self.panel) if self.panel else ():
            if not other.isHidden():
                self._put_away.append(other)
                other.hide()

    def _attended(self) -> QWidget:
        """The panel under the pointer or the one with the focus, by which of them moved last."""
        focus = self._window.focusWidget()
        pointed = [panel for panel in self._panels if panel.underMouse()]
        focused = [panel for panel in self._panels if focus and panel.isAncestorOf(focus)]
        has_moved = QCursor.pos() != self._pointer_at_focus
        return [*(pointed + focused if has_moved else focused + pointed), *self._panels][0]

    def _note_pointer(self) -> None:
        self._pointer_at_focus = QCursor.pos()


def _neighbours(widget: QWidget) -> Iterator[QWidget]:
    """The other parts of each splitter that the widget lies in."""
    while isinstance(splitter := widget.parentWidget(), QSplitter):
        parts = map(splitter.widget, range(splitter.count()))
        yield from (part for part in parts if part and part is not widget)
        widget = splitter
