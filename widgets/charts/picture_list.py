"""A scrolling list of pictures with captions, which asks only for those that are in sight."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from widgets.charts import maps
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.text_table import Index
from widgets.toolkit.theme import enlarged, theme

_SMALLEST, _LINE, _GAP = 44, 15, 4


@dataclass(frozen=True)
class Caption:
    verdict: str
    name: str
    correction: str = ""  # the truth, if the verdict is a mistake

    @property
    def whole_verdict(self) -> str:
        return f"{self.verdict} ({self.correction})" if self.correction else self.verdict

    @property
    def small_print(self) -> str:
        """The line below the verdict. The truth comes first, as the line may be cut short."""
        name = self.name.rpartition("/")[2]
        return f"({self.correction}) {name}" if self.correction else name


class _Model(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        self.picture: Callable[[int], QImage] = lambda _: QImage()
        self.caption: Callable[[int], Caption] = lambda _: Caption("", "")

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        caption = self.caption(index.row())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(caption.whole_verdict, caption.name)
        return f"{caption.whole_verdict}, {caption.name}"


class _Cells(QStyledItemDelegate):
    def __init__(self, view: QListView, model: _Model) -> None:
        super().__init__(view)
        self._view, self._model = view, model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        picture, caption = self._model.picture(index.row()), self._model.caption(index.row())
        style, line = theme(), enlarged(_LINE)
        area = QRectF(option.rect).adjusted(_GAP, _GAP, -_GAP, 0)
        frame = maps.fitted(
            area.adjusted(0, 0, 0, -2 * line - 2), picture.width(), picture.height()
        )
        painter.save()
        maps.draw_map(painter, frame, picture)
        has_focus = bool(option.state & QStyle.StateFlag.State_HasFocus)
        if has_focus or caption.correction:
            painter.setPen(QPen(QColor(style.accent if has_focus else style.warning), 2))
            painter.drawRect(frame)
        set_type(painter, enlarged(11))
        below = QRectF(area.left() - 2, area.bottom() - 2 * line, area.width() + 4, line)
        draw_text(
            painter, below, caption.verdict, style.warning if caption.correction else style.text
        )
        draw_text(painter, below.translated(0, line), caption.small_print, style.muted)
        painter.restore()


class PictureList(QListView):
    sight_changed = Signal()

    def __init__(self, name: str, width: int, aspect: float = 4 / 3) -> None:
        """A picture gets a box of these proportions, and at least this width."""
        super().__init__()
        self._model, self._width, self._aspect = _Model(), width, aspect
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self, self._model))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().valueChanged.connect(self.sight_changed)
        self._fit_cells()

    @property
    def in_sight(self) -> range:
        cell, top = self.gridSize(), self.verticalScrollBar().value()
        across = max(self.viewport().width() // cell.width(), 1)
        first, last = top // cell.height(), (top + self.viewport().height() - 1) // cell.height()
        return range(self._model.count)[first * across : (last + 1) * across]

    def show_pictures(
        self, count: int, picture: Callable[[int], QImage], caption: Callable[[int], Caption]
    ) -> None:
        model = self._model
        model.picture, model.caption = picture, caption
        if count != model.count:  # Otherwise, keep the scroll position.
            model.beginResetModel()
            model.count = count
            model.endResetModel()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_cells()
        super().resizeEvent(event)
        self.sight_changed.emit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._fit_cells()

    def _fit_cells(self) -> None:
        """Fill the width with whole cells, which are never too tall to be seen whole."""
        room, captions = self.viewport().size(), 2 * enlarged(_LINE) + _GAP
        across = max(room.width() // enlarged(self._width), 1)
        width = max((room.width() - 2) // across, _SMALLEST)
        height = min(
            round(width / self._aspect) + captions, max(room.height(), _SMALLEST + captions)
        )
        self.setGridSize(QSize(width, height))
        self.verticalScrollBar().setSingleStep(height // 3)
