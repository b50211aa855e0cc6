"""One head's attention: as arcs over the text, and as a matrix that hangs from the same text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy

from engine.common.numerics import Numbers
from widgets.charts import colours, maps
from widgets.charts.passages import text_font
from widgets.charts.token_strip import draw_on_end
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, tip
from widgets.toolkit.theme import enlarged, faded, theme

_MOST_ARCS, _FAINTEST, _WIDEST_CELL, _SMALLEST_TYPE = 60, 0.02, 64, 9


@dataclass(frozen=True, eq=False)
class Matrix:
    """Shares, each row of which adds up to 1 at most."""

    shares: Numbers
    rows: Sequence[str]
    columns: Sequence[str]
    is_square: bool = False  # Its rows and columns are the same steps, so arcs can join them.
    strip: QImage | None = None  # a picture of those steps, in place of their names
    image: QImage | None = None  # whose patches they are
    patches: tuple[int, int] = (1, 1)  # down and across the image
    patched: tuple[float, float] = (1, 1)  # the share of each side that they cover


def share_picture(shares: Numbers) -> QImage:
    """The square root keeps small shares in sight."""
    return maps.upright(colours.shade_pixels(np.sqrt(shares.clip(min=0))))


class AttentionMap(Pictured):
    pointed = Signal()

    def __init__(self, name: str, help: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(name, help))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.matrix: Matrix | None = None
        self.cell: tuple[int, int] | None = None  # that is pointed at

    def show_matrix(self, matrix: Matrix | None) -> None:
        if not (matrix and self.matrix and matrix.shares.shape == self.matrix.shares.shape):
            self.cell = None
        self.matrix = matrix
        self.update()

    def areas(self) -> tuple[QRectF, QRectF]:
        """Those of the columns' names, and of the matrix under them."""
        assert self.matrix
        matrix, (rows, columns) = self.matrix, self.matrix.shares.shape
        letter = enlarged(8)
        left = letter * min(max(map(len, matrix.rows)), 9) + 8.0
        left += 0.4 * self.width() if matrix.image else 0
        width = min(self.width() - left - 1, columns * enlarged(_WIDEST_CELL))
        longest = letter * min(max(map(len, matrix.columns)), 7)
        names = enlarged(18) if self._are_upright(width) else longest + 4
        names = enlarged(30) if matrix.strip else names
        top = min(0.22 * self.height(), 90) if matrix.is_square and not matrix.image else 0
        height = min(self.height() - top - names - 1, rows * enlarged(_WIDEST_CELL))
        return QRectF(left, top, width, names), QRectF(left, top + names, width, height)

    def _are_upright(self, width: float) -> bool:
        assert self.matrix
        longest = max(map(len, self.matrix.columns))
        return longest <= 2 or longest * enlarged(8) < width / len(self.matrix.columns)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (matrix := self.matrix) is None:
            return
        names, area = self.areas()
        with QPainter(self) as painter:
            maps.draw_map(painter, area, share_picture(matrix.shares))
            self._draw_names(painter, matrix, names, area)
            if self.cell:
                down, across = np.array([area.height(), area.width()]) / matrix.shares.shape
                line = QRectF(area.left(), area.top() + self.cell[0] * down, area.width(), down)
                painter.setPen(QPen(QColor(theme().muted), 1))
                painter.drawRect(line)
                painter.setPen(QPen(QColor(theme().text), 2))
                painter.drawRect(
                    QRectF(line.left() + self.cell[1] * across, line.top(), across, down)
                )
            if matrix.image:
                self._draw_patches(painter, matrix, matrix.image)
            elif matrix.is_square:
                self._draw_arcs(painter, matrix, names)

    def _draw_names(self, painter: QPainter, matrix: Matrix, names: QRectF, area: QRectF) -> None:
        """Of a great many, every second or third is named, and the one that is pointed at."""
        style, (row, column) = theme(), self.cell or (None, None)
        down, across = np.array([area.height(), area.width()]) / matrix.shares.shape
        painter.setFont(text_font(int(np.clip(down + 1, _SMALLEST_TYPE, enlarged(13)))))
        every = int(np.ceil((_SMALLEST_TYPE - 2) / down))
        for n, name in enumerate(matrix.rows):
            if n == row or (n % every == 0 and (row is None or abs(n - row) >= every)):
                box = QRectF(0, area.top() + (n + 0.5) * down - 10, area.left() - 5, 20)
                ink = style.accent if n == row else style.text
                draw_text(painter, box, name, ink, Qt.AlignmentFlag.AlignRight)
        if matrix.strip:
            maps.draw_map(painter, names.adjusted(0, 0, 0, -3), matrix.strip)
            return
        is_upright = self._are_upright(area.width())
        letters = max(map(len, matrix.columns)) if is_upright else 1.6
        size = int(np.clip(across / letters / 0.62, _SMALLEST_TYPE, enlarged(13)))
        painter.setFont(text_font(size))
        every = int(np.ceil((0.6 * letters * size + 4 * (letters > 1)) / across))
        for n, name in list(enumerate(matrix.columns))[::every]:
            box = QRectF(names.left() + n * across, names.top(), across, names.height() - 1)
            if row is not None:
                painter.fillRect(box, faded(style.accent, 0.6 * np.sqrt(matrix.shares[row, n])))
            ink = style.accent if n == column and matrix.shares[row, n] < 0.1 else style.text
            if is_upright:
                draw_text(painter, box.adjusted(-12, 0, 12, 0), name, ink)
            else:
                draw_on_end(painter, box, name, ink, Qt.AlignmentFlag.AlignLeft)

    def _draw_arcs(self, painter: QPainter, matrix: Matrix, names: QRectF) -> None:
        """The strongest, or those of the step that is pointed at. A dot is where each arrives."""
        shares, count = matrix.shares.copy(), len(matrix.shares)
        if self.cell:
            shares[np.arange(count) != self.cell[0]] = 0
        across, foot = names.width() / count, names.top() - 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for flat in np.argsort(shares, axis=None)[-_MOST_ARCS:].tolist():
            (query, key), share = divmod(flat, count), float(shares.flat[flat])
            if share < _FAINTEST:
                continue
            start, end = (names.left() + (n + 0.5) * across for n in (query, key))
            rise = 1.3 * (foot - 2) * max(np.sqrt(abs(query - key) / max(count - 1, 1)), 0.2)
            bulge = 7 if query == key else 0  # A step that looks at itself has a loop.
            arc = QPainterPath(QPointF(start, foot))
            arc.cubicTo(start + bulge, foot - rise, end - bulge, foot - rise, end, foot)
            colour = faded(theme().accent, min(share + (0.3 if self.cell else 0.05), 0.9))
            painter.strokePath(arc, QPen(colour, 0.8 + (3.5 if self.cell else 1.8) * share))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(end, foot), 1.2 + 2 * share, 1.2 + 2 * share)

    def _image_area(self, image: QImage) -> QRectF:
        room = QRectF(0, 0, 0.4 * self.width() - 4, self.height() - 1)
        return maps.fitted(room, image.width(), image.height())

    def _patch(self, matrix: Matrix, image: QImage, step: int) -> QRectF:
        area, (down, across) = self._image_area(image), divmod(step, matrix.patches[1])
        height = area.height() * matrix.patched[0] / matrix.patches[0]
        width = area.width() * matrix.patched[1] / matrix.patches[1]
        return QRectF(area.left() + across * width, area.top() + down * height, width, height)

    def _draw_patches(self, painter: QPainter, matrix: Matrix, image: QImage) -> None:
        """Tint the patches that one looks at, or else that all look at on average."""
        maps.draw_map(painter, self._image_area(image), image)
        shares = matrix.shares[self.cell[0]] if self.cell else matrix.shares.mean(axis=0)
        for step, share in enumerate((shares / (shares.max() or 1)).tolist()):
            painter.fillRect(self._patch(matrix, image, step), faded(theme().accent, 0.7 * share))
        if self.cell:
            painter.setPen(QPen(QColor(theme().validation), 2))
            painter.drawRect(self._patch(matrix, image, self.cell[0]))

    def event(self, event: QEvent) -> bool:
        is_in_the_way = event.type() == QEvent.Type.ToolTip and self.cell is not None
        return is_in_the_way or super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (matrix := self.matrix) is None:
            return
        point, (names, area), (rows, columns) = event.position(), self.areas(), matrix.shares.shape
        row = int((point.y() - area.top()) // (area.height() / rows))
        column = int((point.x() - area.left()) // (area.width() / columns))
        if matrix.image and column < 0:
            patches = (self._patch(matrix, matrix.image, n) for n in range(rows))
            row = next((n for n, each in enumerate(patches) if each.contains(point)), -1)
        elif matrix.is_square and point.y() < names.bottom():
            row, column = column, -1
        self._point_at(row if 0 <= row < rows else None, column if 0 <= column < columns else None)

    def leaveEvent(self, event: object) -> None:
        self._point_at(None, None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step and self.matrix:
            self._point_at((self.cell[0] + step) % len(self.matrix.rows) if self.cell else 0, None)
        else:
            super().keyPressEvent(event)

    def _point_at(self, row: int | None, column: int | None) -> None:
        """With no column, the row's strongest is taken."""
        cell = None
        if row is not None and self.matrix:
            cell = row, int(self.matrix.shares[row].argmax()) if column is None else column
        if cell != self.cell:
            self.cell = cell
            self.update()
            self.pointed.emit()
