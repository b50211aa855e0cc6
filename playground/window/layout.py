"""Where the window's panels go, and how much room each gets."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from playground.common.preferences import Preferences
from playground.document.document import Document
from playground.window.filling import Filling
from playground.window.panels import Panels
from widgets.toolkit.layout import column, grow, holder, row, scrolled
from widgets.toolkit.theme import enlarged

_SIDE_WIDTH, _LESSON_WIDTH, _LEAST_WIDTH = 246, 268, 1140
_RIGHT_WIDTH, _TIGHT_RIGHT_WIDTH = 350, 324
_ANY_HEIGHT = 1000
_LAYOUT_MILLISECONDS = 30  # for nested layouts to settle
_FRAME = QSize(4, 32)  # Its real size is not known until the window is shown.


class Layout:
    def __init__(
        self,
        window: QMainWindow,
        panels: Panels,
        toolbar: QWidget,
        document: Document,
        preferences: Preferences,
    ) -> None:
        self._panels, self._document, self._preferences = panels, document, preferences
        self._window, self._usual_size = window, QSize()
        self.filling = Filling(window, (panels.stage, panels.result, panels.curves))
        self._cards = cards = column(grow(panels.data), panels.palette, None, spacing=8)
        self.side_scroll = scrolled(holder(cards))
        self.side_scroll.setMinimumHeight(130)
        panels.palette.grown.connect(
            lambda: QTimer.singleShot(_LAYOUT_MILLISECONDS, window, self._show_palette)
        )
        stack = column(panels.lesson, grow(self.side_scroll), spacing=8)
        stack.addStretch(0)
        self._side = side = holder(stack)
        middle = _splitter(Qt.Orientation.Vertical, (panels.stage, 560, 7), (panels.curves, 210, 3))
        right = _splitter(
            Qt.Orientation.Vertical, (panels.result, 540, 7), (panels.training, 230, 3)
        )
        columns = _splitter(Qt.Orientation.Horizontal, (middle, 720, 2), (right, 410, 1))
        right.setMinimumWidth(_RIGHT_WIDTH)
        self._splitters = {"middle": middle, "right": right, "columns": columns}
        body = row(side, columns, spacing=8)
        body.setContentsMargins(10, 8, 10, 0)
        page = column(toolbar, grow(body), panels.status, spacing=0)
        window.setCentralWidget(holder(page))
        window.resize(QSize(1400, 900).boundedTo(window.screen().availableSize() - _FRAME))
        window.restoreGeometry(self._preferences.layout("window"))
        for name, splitter in self._splitters.items():
            splitter.restoreState(self._preferences.layout(name))

    def fit(self) -> None:
        """Size and show the panels. On a small projector, large type leaves no room for the menus,
        nor for the data and the palette unless a lesson's step needs them."""
        window, panels = self._window, self._panels
        self._splitters["right"].setMinimumWidth(max(_RIGHT_WIDTH, enlarged(_TIGHT_RIGHT_WIDTH)))
        is_cramped = (
            window.isFullScreen() and enlarged(_LEAST_WIDTH) > window.screen().size().width()
        )
        # At zero height its shortcuts still work, which they would not if it were hidden.
        window.menuBar().setMaximumHeight(0 if is_cramped else _ANY_HEIGHT)
        is_cramped &= not self._step_needs_side_panels()
        has_panels = not (is_cramped or (panels.data.isHidden() and panels.palette.isHidden()))
        has_lesson = not panels.lesson.isHidden()
        self.side_scroll.setVisible(has_panels)
        self._cards.setStretch(2, 1000 * bool(self._document.run.experiment.controls.hide))
        self.filling.impose()
        if not self.filling.panel:
            self._splitters["right"].setHidden(
                panels.result.isHidden() and panels.training.isHidden()
            )
        self._side.setVisible((has_panels or has_lesson) and not self.filling.panel)
        self._side.setFixedWidth(enlarged(_LESSON_WIDTH if has_lesson else _SIDE_WIDTH))

    def fill_screen(self, *, is_on: bool) -> None:
        window, full = self._window, Qt.WindowState.WindowFullScreen
        if is_on:
            self._usual_size = window.size()
        window.setWindowState(
            window.windowState() | full if is_on else window.windowState() & ~full
        )
        QTimer.singleShot(_LAYOUT_MILLISECONDS, window, self._shrink)

    def remember(self) -> None:
        window = self._window
        self._preferences.keep_layout("window", window.saveGeometry())
        for name, splitter in self._splitters.items():
            self._preferences.keep_layout(name, splitter.saveState())

    def _step_needs_side_panels(self) -> bool:
        """Whether a lesson points at the data or the palette, or its goal is reached there."""
        if (bookmark := self._document.bookmark) is None:
            return False
        step = bookmark.lesson.steps[bookmark.step]
        names = [step.point or "", *(step.goal.solution if step.goal else ())]
        return any(name.partition(".")[0] in ("data", "layers") for name in names)

    def _shrink(self) -> None:
        """Give the window its usual size back, as large type may have stretched it."""
        if not (self._window.isFullScreen() or self._window.isMaximized()):
            self._window.resize(self._usual_size)

    def _show_palette(self) -> None:
        self.side_scroll.ensureWidgetVisible(self._panels.palette, 0, 0)


def _splitter(direction: Qt.Orientation, *parts: tuple[QWidget, int, int]) -> QSplitter:
    """A splitter of parts: each a widget, its starting size and its share of any further room."""
    splitter = QSplitter(direction, childrenCollapsible=False, handleWidth=8)
    for index, (widget, _, stretch) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes([size for _, size, _ in parts])
    return splitter
