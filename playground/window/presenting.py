"""The presentation mode: the whole screen, and large type for a projector."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QWidget

from widgets.toolkit.theme import apply_theme, enlarged, theme

_ROOM = QSize(1280, 720)  # that every panel together needs, in type of the usual size

_LEAST_ENLARGEMENT = 1.25


def present(window: QWidget, *, is_on: bool) -> None:
    application, screen = QApplication.instance(), window.screen().size()
    assert isinstance(application, QApplication)
    fitting = min(screen.width() / _ROOM.width(), screen.height() / _ROOM.height())
    application.setProperty("enlargement", max(fitting, _LEAST_ENLARGEMENT) if is_on else 1)
    # Rows of tabs cannot wrap, so they grow only on a screen with room for it.
    application.setProperty(
        "tab_enlargement", fitting if is_on and fitting >= _LEAST_ENLARGEMENT else 1
    )
    apply_theme(application, theme())
    enlarge_fixed_sizes(window)


def enlarge_fixed_sizes(parent: QWidget) -> None:
    """Scale the widgets of fixed size with the type, as they were sized to hold it."""
    for widget in parent.findChildren(QWidget):
        if widget.objectName() == "play":  # It holds no type, and has to stay round.
            continue
        least, most = widget.minimumSize(), widget.maximumSize()
        if (usual := widget.property("usual_size")) is None:
            sides = zip((least.width(), least.height()), (most.width(), most.height()), strict=True)
            usual = QSize(*(low if low == high else 0 for low, high in sides))
            widget.setProperty("usual_size", usual)
        if usual.width():
            widget.setFixedWidth(enlarged(usual.width()))
        if usual.height():
            widget.setFixedHeight(enlarged(usual.height()))
