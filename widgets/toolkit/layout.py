"""Rows, columns and grids, written as nested calls."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from widgets.toolkit.text import label


@dataclass(frozen=True)
class _Growing:
    item: QWidget | QLayout
    share: int


Item = QWidget | QLayout | _Growing | None  # None stands for a stretch


def grow(item: QWidget | QLayout, share: int = 1) -> _Growing:
    """Mark an item to take this share of the spare room in a row or a column."""
    return _Growing(item, share)


def _fill(layout: QBoxLayout, items: Iterable[Item], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for each in items:
        item, share = (each.item, each.share) if isinstance(each, _Growing) else (each, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)


def row(*items: Item, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, items, spacing)
    return layout


def column(*items: Item, spacing: int = 6) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, spacing)
    return layout


def dialog_column(*items: Item) -> QVBoxLayout:
    layout = column(*items, spacing=10)
    layout.setContentsMargins(16, 14, 16, 14)
    return layout


def grid(
    widgets: Iterable[QWidget], columns: int, spacing: tuple[int, int] = (4, 4)
) -> QGridLayout:
    """A grid with columns of equal width, filled row by row."""
    layout = QGridLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(spacing[0])
    layout.setVerticalSpacing(spacing[1])
    for index in range(columns):
        layout.setColumnStretch(index, 1)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, *divmod(index, columns))
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def keep_room(widget: QWidget) -> None:
    """Keep a widget's room while it is hidden, so that its neighbours stay where they are."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def titled(control: QWidget) -> QWidget:
    """The control with its accessible name above it."""
    widget = holder(column(label(control.accessibleName(), "muted"), control, spacing=3))
    widget.setToolTip(control.toolTip())
    return widget


def scrolled(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content.setObjectName("scrolled")
    area.setWidget(content)
    return area


class Card(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")

    def fill(self, *items: Item, spacing: int = 6) -> QVBoxLayout:
        layout = column(*items, spacing=spacing)
        layout.setContentsMargins(12, 9, 12, 10)
        self.setLayout(layout)
        return layout
