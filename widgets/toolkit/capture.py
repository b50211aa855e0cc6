"""A widget as a PNG or SVG file's content."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QPoint
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from engine.files.outputs import MARK
from widgets.toolkit.theme import theme


def capture(widget: QWidget, suffix: str) -> bytes:
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(content)
        drawing.setSize(widget.size())
        drawing.setViewBox(widget.rect())
        drawing.setResolution(widget.logicalDpiX())
        drawing.setTitle(widget.accessibleName())
        drawing.setDescription(MARK)
        _render(widget, drawing)
    else:
        image = capture_image(widget, scale=2)
        image.setText("Software", MARK)
        image.save(content, "PNG")  # type: ignore[call-overload]
    return bytes(content.data().data())


def capture_image(widget: QWidget, scale: int) -> QImage:
    image = QImage(widget.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    _render(widget, image)
    return image


def _render(widget: QWidget, device: QPaintDevice) -> None:
    for _ in range(2):  # Plots lay themselves out through posted events.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    with _sharp(widget), QPainter(device) as painter:
        painter.fillRect(widget.rect(), QColor(theme().card))
        QWidget.render(widget, painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


@contextmanager
def _sharp(widget: QWidget) -> Iterator[None]:
    """Make views that cache pixels for speed draw everything afresh within this block."""
    views = [
        each for each in (widget, *widget.findChildren(QWidget)) if "set_sharp" in dir(type(each))
    ]
    for view in views:
        view.set_sharp(True)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        for view in views:
            view.set_sharp(False)  # type: ignore[attr-defined]
