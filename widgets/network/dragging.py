"""What is carried in a drag to the canvas."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QMimeData, QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QDrag, QDropEvent, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from engine.networks.blocks import Block, Path
from widgets.toolkit.theme import theme

_MIME_TYPE = "application/x-nn-playground"
_TAG_WIDTH, _TAG_HEIGHT = 92, 30


@dataclass(frozen=True)
class DragItem:
    """A new layer's kind, an activation's name, a block, a moved layer, or a skip's start."""

    what: Literal["layer", "activation", "block", "move", "skip"]
    name: str = ""
    path: Path = ()  # of what is moved
    depth: int = 0  # where a skip starts
    block: Block | None = None  # one of the user's own, or else the residual block is meant


def is_drag(pressed_at: QPoint, event: QMouseEvent) -> bool:
    return (
        event.position().toPoint() - pressed_at
    ).manhattanLength() >= QApplication.startDragDistance()


def start_drag(source: QWidget, drag_item: DragItem, title: str) -> None:
    """Drag an item. Nothing changes until the drop, so a cancelled drag loses nothing."""
    drag, content = QDrag(source), QMimeData()
    content.setData(_MIME_TYPE, title.encode())
    drag.setMimeData(content)
    drag.setPixmap(_tag(title, source))
    drag.setHotSpot(QPoint(_TAG_WIDTH // 2, _TAG_HEIGHT // 2))
    source.setProperty("drag_item", drag_item)
    drag.exec(Qt.DropAction.MoveAction)


def drag_item_of(event: QDropEvent) -> DragItem | None:
    """The item being dragged, or None if the drag did not begin in this program."""
    source = event.source()
    return (
        source.property("drag_item") if source and event.mimeData().hasFormat(_MIME_TYPE) else None
    )


def _tag(title: str, source: QWidget) -> QPixmap:
    scale, style = source.devicePixelRatioF(), theme()
    pixmap = QPixmap(round(_TAG_WIDTH * scale), round(_TAG_HEIGHT * scale))
    pixmap.setDevicePixelRatio(scale)
    pixmap.fill(QColor(style.accent_soft))
    with QPainter(pixmap) as painter:
        area = QRectF(0.5, 0.5, _TAG_WIDTH - 1, _TAG_HEIGHT - 1)
        painter.setPen(QPen(QColor(style.accent), 1))
        painter.drawRect(area)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, title)
    return pixmap
