"""Pieces of text in any script, with tinted tokens. Short ones stand in columns."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QSizePolicy

from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import tip
from widgets.toolkit.theme import Theme, enlarged, faded, theme

_INSET, _GAP, _LEADING = 3, 10, 3
_LINE_BREAK = "\u2028"  # A QTextLayout breaks at this, and not at \n.


@dataclass(frozen=True)
class Span:
    """Some text. `ink` and `tint` each name one of the theme's colours, or a tint a class's."""

    text: str
    ink: str = "text"
    tint: str | int = "accent"
    strength: float = 0.0  # of the tint
    note: str = ""  # for its tooltip


Passage = tuple[Span, ...]

ARROW = Span(" → ", "muted")  # between a source and its translation


def pointing_right(text: str) -> str:
    """The text with its arrows marked as left to right, or Arabic would turn them round."""
    return text.replace(ARROW.text, f"\u200e{ARROW.text}\u200e")


def text_font(pixels: int) -> QFont:
    """The type for tokens, in which every character has the same room."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setFamilies(["DejaVu Sans Mono", "Menlo", "Consolas", font.family()])
    font.setPixelSize(pixels)
    return font


class _Block:
    """A passage laid out at some width. Qt shapes it whole, so joined scripts stay joined."""

    def __init__(self, passage: Passage, font: QFont, width: float, style: Theme) -> None:
        self.passage, self.corner = passage, QPointF()
        texts = [span.text.replace("\n", _LINE_BREAK).replace("\t", " ") for span in passage]
        if is_pair := ARROW in passage:
            texts = list(map(pointing_right, texts))
        lengths = (len(text.encode("utf-16-le", "replace")) // 2 for text in texts)
        self._starts = list(accumulate(lengths, initial=0))
        self.layout, option = QTextLayout("".join(texts), font), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        if is_pair:
            option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        self.layout.setTextOption(option)
        self.layout.setFormats(list(self._inks(style)))
        self.layout.setCacheEnabled(True)
        self.layout.beginLayout()
        self.height, self.pitch = 0.0, line_pitch(font)
        while (line := self.layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, self.height + (self.pitch - line.height()) / 2))
            self.height += self.pitch
        self.layout.endLayout()

    def _inks(self, style: Theme) -> Iterator[QTextLayout.FormatRange]:
        for span, start, end in zip(self.passage, self._starts, self._starts[1:], strict=False):
            if span.ink != "text":
                inked, look = QTextLayout.FormatRange(), QTextCharFormat()
                look.setForeground(QColor(getattr(style, span.ink)))
                inked.start, inked.length, inked.format = start, end - start, look
                yield inked

    @functools.cached_property
    def boxes(self) -> list[tuple[Span, QRectF]]:
        """Where the spans with a tint or a note lie. One that wraps has a box on each line."""
        found = []
        for span, start, end in zip(self.passage, self._starts, self._starts[1:], strict=False):
            at = start + (len(span.text) > 1 and span.text[0] == " ")
            while at < end and (span.strength or span.note):
                line = self.layout.lineForTextPosition(at)
                stop = max(min(end, line.textStart() + line.textLength()), at + 1)
                ends = line.cursorToX(at), line.cursorToX(stop - 1, line.Edge.Trailing)
                left, right = sorted(x[0] for x in ends)  # type: ignore[index]
                top = line.lineNumber() * self.pitch + 1
                found.append((span, QRectF(left, top, max(right - left, 4), self.pitch - 2)))
                at = stop
        return found


def line_pitch(font: QFont) -> int:
    return math.ceil(QFontMetricsF(font).height()) + _LEADING


class Passages(Pictured):
    """As many passages as fit. If they can be picked, a click or an arrow key picks one."""

    picked = Signal(int)

    def __init__(self, name: str, help: str, *, can_pick: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(name, help))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(100, 24)
        if can_pick:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.passages: Sequence[Passage] = ()
        self.selected: int | None = None
        self.type_size = 13
        self.shows_end = False  # of a passage that is too long, rather than its beginning
        self._letters: int | None = None
        self._laid_out: tuple[object, list[tuple[_Block, QRectF]]] = None, []

    def show_passages(
        self, passages: Sequence[Passage], letters: int | None = None, selected: int | None = None
    ) -> None:
        """They stand in columns if there is room for several of so many `letters`."""
        if (passages, letters, selected) != (self.passages, self._letters, self.selected):
            self.passages, self._letters, self.selected = passages, letters, selected
            self.setAccessibleDescription("\n".join(self.texts)[:2000])
            self.update()

    @property
    def texts(self) -> list[str]:
        return ["".join(span.text for span in passage) for passage in self.passages]

    def cells(self) -> list[QRectF]:
        """The area of each passage that is shown."""
        return [area for _, area in self._blocks()]

    def _blocks(self) -> list[tuple[_Block, QRectF]]:
        font = text_font(enlarged(self.type_size))
        key = self.passages, self._letters, self.size(), theme(), font.pixelSize()
        if key != self._laid_out[0]:
            self._laid_out = key, list(self._lay_out(font))
        return self._laid_out[1]

    def _lay_out(self, font: QFont) -> Iterator[tuple[_Block, QRectF]]:
        letter = QFontMetricsF(font).horizontalAdvance("n")
        wanted = (self._letters or math.inf) * letter + 2 * _INSET + _GAP
        columns = max(int((self.width() + _GAP) / wanted), 1)
        width, column, top = (self.width() + _GAP) / columns - _GAP, 0, 0.0
        for passage in self.passages:
            block = _Block(passage, font, width - 2 * _INSET, theme())
            room = (self.height() - top) // block.pitch * block.pitch
            if top and block.height > room and (column < columns - 1 or room < 2 * block.pitch):
                column, top, room = column + 1, 0, self.height() // block.pitch * block.pitch
            if column == columns:
                return
            area = QRectF(column * (width + _GAP), top, width, min(block.height, room))
            hidden = block.height - area.height() if self.shows_end else 0
            block.corner = area.topLeft() + QPointF(_INSET, -hidden)
            yield block, area
            top += area.height() + (0 if self._letters else block.pitch // 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        style = theme()
        with QPainter(self) as painter:
            for index, (block, area) in enumerate(self._blocks()):
                if index and not self._letters:
                    rule = QRectF(area.left(), area.top() - block.pitch // 4, area.width(), 1)
                    painter.setClipping(False)
                    painter.fillRect(rule, QColor(style.line))
                painter.setClipRect(area)
                for span, box in block.boxes:
                    if span.strength:
                        tint = span.tint
                        name = (
                            getattr(style, tint)
                            if isinstance(tint, str)
                            else style.class_colour(tint).name()
                        )
                        colour = faded(name, span.strength)
                        painter.fillRect(box.translated(block.corner), colour)
                painter.setPen(QColor(style.text))
                block.layout.draw(painter, block.corner)
                if index == self.selected:
                    painter.setPen(QColor(style.text if self.hasFocus() else style.accent))
                    painter.drawRoundedRect(area.adjusted(0, 0, -1, -1), 3, 3)

    def tooltip_at(self, point: QPointF) -> str:
        for block, area in self._blocks():
            for span, box in block.boxes if area.contains(point) else ():
                if span.note and box.translated(block.corner).contains(point):
                    return tip(*span.note.split("\n"))
        return self.toolTip()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index, area in enumerate(self.cells()):
            if event.button() == Qt.MouseButton.LeftButton and area.contains(event.position()):
                self.picked.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step and (count := len(self.cells())):
            self.picked.emit(0 if self.selected is None else (self.selected + step) % count)
        else:
            super().keyPressEvent(event)
