"""Buttons, tabs, ticks and lists, as every panel wants them."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QTabBar,
)

from widgets.toolkit.fitting import shortened
from widgets.toolkit.text import for_button, tip
from widgets.toolkit.theme import theme


def button(
    text: str, tooltip: str, on_click: Callable[[], object] | None = None, style: str = ""
) -> QPushButton:
    widget = QPushButton(for_button(text))
    widget.setObjectName(style)
    widget.setToolTip(tooltip)
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def tab_bar(tabs: Mapping[str, str]) -> QTabBar:
    """A tab bar made from titles and their tooltips."""
    bar = QTabBar()
    bar.setDrawBase(False)
    bar.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # Or a box on the new page would take Space.
    bar.setExpanding(False)
    bar.setUsesScrollButtons(False)
    for title, tooltip in tabs.items():
        bar.setTabToolTip(bar.addTab(title), tooltip)
    return bar


class Tick(QCheckBox):
    """A check box. `chosen` fires only for what the user does."""

    chosen = Signal(object)

    def __init__(self, title: str, tooltip: str) -> None:
        super().__init__(title)
        self.setToolTip(tooltip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: self.chosen.emit(self.isChecked()))

    def show_value(self, value: bool) -> None:
        self.setChecked(value)


class Choice(QComboBox):
    """A drop-down list of values. `chosen` fires only for what the user does."""

    chosen = Signal(object)

    def __init__(self, name: str, *help: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(name, *help))
        self._values: list[Any] = []
        self.setMaxVisibleItems(16)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default one ignores the style sheet.
        self.view().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_options(options or {})
        self.activated.connect(lambda index: self.chosen.emit(self._values[index]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def set_options(self, options: Mapping[Any, str]) -> None:
        self._values = list(options)
        self.clear()
        self.addItems(list(options.values()))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 400))
        super().showPopup()

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def explain(self, value: Any, tooltip: str, *, enabled: bool = True) -> None:
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        item = model.item(self._values.index(value))
        item.setToolTip(tooltip)
        item.setEnabled(enabled)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, super().minimumSizeHint().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change its settings.

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = shortened(self.fontMetrics(), self.currentText(), self.width() - 30)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
            draw_chevron(painter, QPointF(self.width() - 13, self.height() / 2))


def draw_chevron(painter: QPainter, centre: QPointF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme().muted), 1.5, c=Qt.PenCapStyle.RoundCap))
    painter.drawPolyline([centre + QPointF(x, y) for x, y in ((-3.5, -1.5), (0, 2), (3.5, -1.5))])
