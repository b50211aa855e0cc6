"""Markdown with formulas. It may come from a stranger, so it loads nothing and shows no HTML."""

import base64
import functools

from PySide6.QtCore import QBuffer, QEvent, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QImageReader,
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

_NO_BREAK = "\N{WORD JOINER}"
_SLOT, _PICTURE = "\ue000", "\ufffc"  # a formula's placeholder, and Qt's own mark for a picture
_TYPE_SIZE, _TALLEST, _WIDEST, _MOST_PIXELS = 13, 80, 225, 16_000_000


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
        self._picture: str | None = None
        self.setAccessibleName(name)
        self.setObjectName("prose")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAcceptDrops(False)

    def show_text(self, text: str, picture: str | None = None) -> None:
        """`picture` is a PNG or JPEG file in base64, and follows the text."""
        self._picture = picture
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
        if picture and (image := _decoded(picture, enlarged(_WIDEST), self.devicePixelRatioF())):
            everything.movePosition(QTextCursor.MoveOperation.End)
            everything.insertBlock(spaced)
            _insert(everything, image, "picture:0")
        document.setLayoutEnabled(True)
        old = self.document()
        if old.parent() is self:
            old.deleteLater()
        self.setDocument(document)

    def needed_height(self, width: int) -> int:
        copy = self.document().clone()
        copy.setTextWidth(width)
        return round(copy.size().height()) + 2

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.__dict__.get("_text"):
            self.show_text(self._text, self._picture)

    def _insert_formula(self, cursor: QTextCursor, latex: str, name: str) -> None:
        image = _picture(
            latex,
            theme().text,
            enlarged(_TYPE_SIZE + 2),
            enlarged(_WIDEST),
            self.devicePixelRatioF(),
        )
        if image is None:
            cursor.insertText(latex)
            return
        _insert(cursor, image, name)
        if cursor.document().characterAt(cursor.position()) in ".,:;)":
            cursor.insertText(_NO_BREAK, QTextCharFormat())


def _insert(cursor: QTextCursor, image: QImage, name: str) -> None:
    cursor.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    style = QTextImageFormat()
    style.setName(name)
    style.setWidth(image.deviceIndependentSize().width())
    style.setHeight(image.deviceIndependentSize().height())
    style.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
    cursor.insertImage(style)


@functools.lru_cache(maxsize=4)
def _decoded(picture: str, side: int, sharpness: float) -> QImage | None:
    buffer = QBuffer()
    buffer.setData(base64.b64decode(picture))
    reader = QImageReader(buffer)
    if not 0 < reader.size().width() * reader.size().height() <= _MOST_PIXELS:
        return None
    if (image := reader.read()).isNull():
        return None
    modes = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    image = image.scaled(round(side * sharpness), round(side * sharpness), *modes)
    image.setDevicePixelRatio(sharpness)
    return image
