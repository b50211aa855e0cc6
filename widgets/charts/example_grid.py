"""A gallery of images or sequences, each with what the network makes of it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from engine.analysis.judging import Judgement
from engine.views.showcase import Showcase
from widgets.charts import maps
from widgets.charts.photos import tile_picture
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import number

_CELL, _CAPTION, _GAP = 58, 15, 7


class ExampleGrid(Pictured):
    picked = Signal(int)  # a row

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Examples")
        self.setToolTip(
            tip(
                "Examples",
                "Under each is the network's answer; a mistake is red, with the truth in brackets.",
                "Click one, or use Left and Right, to follow it through the network.",
            )
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(120, 80)
        self.worst_first = False
        self._showcase: Showcase | None = None

    def show_showcase(self, showcase: Showcase, target: int = 0) -> None:
        self._showcase = replace(showcase, sample=showcase.sample.of_target(target))
        self.update()

    def cells(self) -> list[tuple[int, QRectF]]:
        """Each visible example's index in the sample, and its area."""
        if self._showcase is None:
            return []
        sample = self._showcase.sample
        width, height = maps.aspect(sample.dataset)
        is_paired = sample.dataset.targets.are_alike
        least = enlarged(_CELL) * (1.25 if width > height else 1) * (1.8 if is_paired else 1)
        columns = max(int((self.width() + _GAP) / (least + _GAP)), 1)
        across = (self.width() + _GAP - 2) / columns
        side = (across - _GAP) / (2 if is_paired else 1)
        down = min(side * height / width, 1.15 * side) + _GAP + enlarged(_CAPTION) * (not is_paired)
        rows = max(round((self.height() + _GAP - 2) / down), 1)
        down = min(down, (self.height() + _GAP - 2) / rows)
        indices = np.arange(len(sample.rows))
        if self.worst_first:
            indices = sample.worst_first(None)
            if sample.dataset.has_classes:
                indices = indices[
                    sample.predicted_classes[indices] != sample.actual_classes[indices]
                ]
        return [
            (
                index,
                QRectF(
                    1 + n % columns * across, 1 + n // columns * down, across - _GAP, down - _GAP
                ),
            )
            for n, index in enumerate(indices[: rows * columns].tolist())
        ]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index, area in self.cells():
            if area.contains(event.position()) and self._showcase:
                self.picked.emit(int(self._showcase.sample.rows[index]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self._showcase and (cells := self.cells()):
            rows = [int(self._showcase.sample.rows[index]) for index, _ in cells]
            row = self._showcase.row
            self.picked.emit(rows[(rows.index(row) + step) % len(rows) if row in rows else 0])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._showcase is None:
            return
        sample, style, cells = self._showcase.sample, theme(), self.cells()
        with QPainter(self) as painter:
            if not cells:
                painter.setPen(QColor(style.muted))
                painter.drawText(
                    self.rect(),
                    Qt.AlignmentFlag.AlignCenter,
                    f"No mistakes in {len(sample.rows):,} rows.",
                )
            set_type(painter, enlarged(11))
            for index, area in cells:
                frame = _draw_cell(painter, sample, index, area)
                if sample.rows[index] == self._showcase.row:
                    painter.setPen(QPen(QColor(style.accent), 3))
                    painter.drawRect(frame)


def _draw_cell(painter: QPainter, sample: Judgement, index: int, area: QRectF) -> QRectF:
    dataset, style = sample.dataset, theme()
    picture = tile_picture(dataset, sample.rows[index])
    if dataset.targets.are_alike:
        left = maps.fitted(area.adjusted(0, 0, -area.width() / 2, 0), *maps.aspect(dataset))
        maps.draw_map(painter, left, picture)
        maps.draw_map(painter, left.translated(left.width(), 0), _answer_picture(sample, index))
        return left.adjusted(0, 0, left.width(), 0)
    frame = maps.fitted(area.adjusted(0, 0, 0, -enlarged(_CAPTION)), *maps.aspect(dataset))
    maps.draw_map(painter, frame, picture)
    if classes := sample.classes:
        said, true = classes[sample.predicted_classes[index]], classes[sample.actual_classes[index]]
    else:
        said, true = number(sample.answers[index, 0]), number(sample.actual[index, 0])
    is_mistake = bool(classes) and said != true
    if is_mistake:
        painter.setPen(QPen(QColor(style.warning), 2))
        painter.drawRect(frame)
    below = area.adjusted(1 - _GAP / 2, area.height() - enlarged(_CAPTION), _GAP / 2 - 1, 0)
    text = said if said == true else f"{said} ({true})"
    draw_text(painter, below, text, style.warning if is_mistake else style.text)
    return frame


def _answer_picture(sample: Judgement, index: int) -> QImage:
    dataset, answer = sample.dataset, sample.answers[index]
    if not dataset.task.is_supervised:
        return maps.example_picture(dataset, dataset.targets.encode(answer[None]))
    return maps.upright(maps.bar_pixels(answer / np.abs(sample.actual[index]).max(), 64)[:38])
