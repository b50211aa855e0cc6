"""The confusion matrix, with recall down its side and precision along its foot."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from engine.analysis.judging import Judgement
from engine.data.table import counted
from widgets.pictured import Pictured
from widgets.text import tip
from widgets.theme import faded, theme

_MOST_CLASSES = 40
_LINE, _SIDE = 16, 40
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ConfusionMatrix(Pictured):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(190, 120)
        self._judgement: Judgement | None = None
        self._classes: tuple[str, ...] = ()
        self.cell: tuple[int, int] | None = None  # actual, predicted

    def show_judgement(self, judgement: Judgement) -> None:
        classes = judgement.dataset.targets.classes[:_MOST_CLASSES]
        self.cell = self.cell if classes == self._classes else None
        self._judgement, self._classes = judgement, classes
        self.update()

    def cell_area(self, actual: int, predicted: int) -> QRectF:
        widest = max(map(self.fontMetrics().horizontalAdvance, (*self._classes, "precision")))
        left, count = min(widest + 6, self.width() / 3.5), len(self._classes)
        width = (self.width() - left - _SIDE) / count
        height = min((self.height() - 3 * _LINE) / count, 1.2 * width)
        return QRectF(left + predicted * width, 2 * _LINE + actual * height, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (judgement := self._judgement) is None:
            return
        look, count, first = theme(), len(self._classes), self.cell_area(0, 0)
        whole = first.united(self.cell_area(count - 1, count - 1))
        with QPainter(self) as painter:
            font = self.font()
            font.setPixelSize(11 if first.width() > 34 else 9)
            painter.setFont(font)

            def write(
                area: QRectF,
                text: str,
                colour: str = look.muted,
                align: int = Qt.AlignmentFlag.AlignCenter,
            ) -> None:
                if area.height() >= 9:
                    painter.setPen(QColor(colour))
                    painter.drawText(
                        area,
                        align,
                        painter.fontMetrics().elidedText(
                            text, Qt.TextElideMode.ElideRight, int(area.width())
                        ),
                    )

            def share(value: float | None, sign: str = "%") -> str:
                return "–" if value is None else f"{100 * value:.0f}{sign}"

            sign = "%" * (first.width() > 30)
            write(QRectF(whole.left(), 0, whole.width(), _LINE), "predicted")
            write(QRectF(0, _LINE, whole.left() - 5, _LINE), "actual", align=_RIGHT)
            write(QRectF(whole.right(), _LINE, _SIDE, _LINE), "recall")
            write(
                QRectF(0, whole.bottom(), whole.left() - 4, _LINE),
                "precision" if sign else "precision %",
                align=_RIGHT,
            )
            for number, name in enumerate(self._classes):
                area = self.cell_area(number, number)
                write(QRectF(area.left(), _LINE, area.width(), _LINE), name, look.text)
                write(
                    QRectF(0, area.top(), whole.left() - 5, area.height()), name, look.text, _RIGHT
                )
                write(
                    QRectF(whole.right(), area.top(), _SIDE, area.height()),
                    share(judgement.recall(number)),
                )
                write(
                    QRectF(area.left() - 2, whole.bottom(), area.width() + 4, _LINE),
                    share(judgement.precision(number), sign),
                )
                for predicted, rows in enumerate(judgement.confusion[number, :count].tolist()):
                    area = self.cell_area(number, predicted).adjusted(0.5, 0.5, -0.5, -0.5)
                    strength = 0.12 + 0.45 * rows / max(judgement.confusion[number].sum(), 1)
                    colour = faded(look.accent if predicted == number else look.warning, strength)
                    painter.fillRect(area, colour if rows else QColor(look.well))
                    write(area, str(rows), look.text if rows else look.muted)
            if self.cell:
                painter.setPen(QPen(QColor(look.text), 2))
                painter.drawRect(self.cell_area(*self.cell).adjusted(1, 1, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position().x(), event.position().y())
        self._choose(None if cell == self.cell else cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        moves = {
            key.Key_Left: (0, -1),
            key.Key_Right: (0, 1),
            key.Key_Up: (-1, 0),
            key.Key_Down: (1, 0),
        }
        if (move := moves.get(key(event.key()))) and (count := len(self._classes)):
            cell = self.cell
            self._choose(
                ((cell[0] + move[0]) % count, (cell[1] + move[1]) % count) if cell else (0, 0)
            )
        elif event.key() == key.Key_Escape:
            self._choose(None)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(
                event.globalPos(), self._tooltip(self._cell_at(event.x(), event.y())), self
            )
            return True
        return super().event(event)

    def _tooltip(self, cell: tuple[int, int] | None) -> str:
        if cell is None or self._judgement is None:
            return tip(
                "Confusion matrix",
                "Recall: of the rows that are in a class, the share that was found.",
                "Precision: of the rows put in a class, the share that belongs there.",
            )
        actual, predicted = (self._classes[number] for number in cell)
        rows = counted(int(self._judgement.confusion[cell]), "row")
        return tip(f"{rows} of {actual}, taken for {predicted}", "Click to list them.")

    def _cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        if not self._classes:
            return None
        first = self.cell_area(0, 0)
        cell = int((y - first.top()) // first.height()), int((x - first.left()) // first.width())
        return cell if min(cell) >= 0 and max(cell) < len(self._classes) else None

    def _choose(self, cell: tuple[int, int] | None) -> None:
        self.cell = cell
        self.update()
        self.chosen.emit()
