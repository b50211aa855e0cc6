"""Tab goes through the controls as they are laid out, however late each was made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def follow_layout(root: QWidget | None) -> None:
    controls = (each for each in _widgets(root) if each.focusPolicy() & Qt.FocusPolicy.TabFocus)
    for before, after in pairwise(controls):
        QWidget.setTabOrder(before, after)


def _widgets(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for each in _contents(part):
            yield from _widgets(each)
    elif isinstance(part, QSplitter):
        for index in range(part.count()):
            yield from _widgets(part.widget(index))
    elif part is not None and part.isVisible():
        yield part
        yield from _widgets(part.widget() if isinstance(part, QScrollArea) else part.layout())


def _contents(layout: QLayout) -> list[QWidget | QLayout]:
    """A layout's children in order. With `itemAt`, PySide keeps deleted items and later crashes."""
    owner = layout.parentWidget()
    near = [*layout.children(), *(owner.children() if owner else ())]
    held = {layout.indexOf(each): each for each in near if isinstance(each, QWidget | QLayout)}
    return [held[index] for index in sorted(held) if index >= 0]
