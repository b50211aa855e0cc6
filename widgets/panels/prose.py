"""Markdown with formulas. It may come from a stranger, so it shows no HTML, picture or link."""

import functools

from PySide6.QtCore import QEvent, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QPainter,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import QFrame, QTextEdit

from engine.teaching.formulas import split_formulas
from widgets.toolkit.formulas import typeset
from widgets.toolkit.theme import enlarged, theme

_SLOT, _PICTURE = "\ue000", "\ufffc"  # a formula's placeholder, and Qt's own mark for a picture
_TYPE_SIZE, _TALLEST = 13, 80


@functools.lru_cache(maxsize=128)
def _picture(latex: str, colour: str, size: int, widest: int, sharpness: float) -> QImage | None:
    try:
        drawing = typeset(latex, colour, size)
    except Exception:  # ziamath has no error of its own for bad LaTeX.
        return None
    natural = drawing.viewBoxF().size()
    if natural.isEmpty():
        return None
    fitted = natural.scaled(
        natural.boundedTo(QSizeF(widest, enlarged(_TALLEST))), Qt.AspectRatioMode.KeepAspectRatio
    )
    image = QImage((fitted * sharpness).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull():
        return None
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        drawing.render(painter, QRectF(image.rect()))
    image.setDevicePixelRatio(sharpness)  # Any scaling would lose the thin strokes.
    return image


class Prose(QTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True)
        self._text = ""
        self.setAccessibleName(name)
        self.setObjectName("prose")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAcceptDrops(False)

    def show_text(self, text: str) -> None:
        # It is made apart from the widget, as laying it out would fetch its pictures.
        self._text, document = text, QTextDocument(self)
        document.setLayoutEnabled(False)
        font = self.font()
        font.setPixelSize(enlarged(_TYPE_SIZE))
        document.setDefaultFont(font)
        document.setDocumentMargin(0)
        text, formulas = split_formulas(text.replace(_SLOT, ""), _SLOT)
        features = QTextDocument.MarkdownFeature
        document.setMarkdown(text, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        while not (found := document.find(_PICTURE)).isNull():
            found.removeSelectedText()
        everything, plain = QTextCursor(document), QTextCharFormat()
        everything.select(QTextCursor.SelectionType.Document)
        plain.setAnchor(False)
        plain.setToolTip("")
        plain.setForeground(self.palette().text())
        everything.mergeCharFormat(plain)
        spaced = QTextBlockFormat()
        spaced.setTopMargin(0)
        spaced.setBottomMargin(enlarged(8))
        everything.mergeBlockFormat(spaced)
        for number, latex in enumerate(formulas):
            if not (found := document.find(_SLOT)).isNull():
                self._insert_formula(found, latex, f"formula:{number}")
        document.setLayoutEnabled(True)
        old = self.document()
        if old.parent() is self:
            old.deleteLater()
        self.setDocument(document)

    def needed_height(self, width: int) -> int:
        copy = self.document().clone()
        copy.setTextWidth(width - 10)  # Leave room for a scroll bar, or one would never go away.
        return round(copy.size().height()) + 2

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.__dict__.get("_text"):
            self.show_text(self._text)

    def _insert_formula(self, cursor: QTextCursor, latex: str, name: str) -> None:
        image = _picture(
            latex, theme().text, enlarged(_TYPE_SIZE + 2), enlarged(225), self.devicePixelRatioF()
        )
        if image is None:
            cursor.insertText(latex)
            return
        cursor.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        style = QTextImageFormat()
        style.setName(name)
        style.setWidth(image.deviceIndependentSize().width())
        style.setHeight(image.deviceIndependentSize().height())
        style.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        cursor.insertImage(style)
