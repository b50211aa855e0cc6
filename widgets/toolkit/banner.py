"""A message above the network that stays until it is dismissed or no longer true."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from widgets.toolkit.controls import button
from widgets.toolkit.layout import grow, row
from widgets.toolkit.text import label, set_style


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._remedy: Callable[[], object] = self.hide
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy_button = button("", "", self._apply_remedy, "small")
        layout = row(
            grow(self.message),
            self.remedy_button,
            button("Dismiss", "Hide this message.", self.hide, "small"),
        )
        layout.setContentsMargins(10, 6, 6, 6)
        self.setLayout(layout)
        self.hide()

    def say(
        self,
        text: str,
        remedy_title: str = "",
        remedy: Callable[[], object] | None = None,
        *,
        is_good_news: bool = False,
    ) -> None:
        set_style(self, "news" if is_good_news else "banner")
        self.message.setText(text)
        self.remedy_button.setText(remedy_title)
        self.remedy_button.setToolTip(remedy_title)
        self.remedy_button.setVisible(remedy is not None)
        self._remedy = remedy or self.hide
        self.show()

    def _apply_remedy(self) -> None:
        self.hide()
        self._remedy()
