"""The line at the bottom of the window."""

from PySide6.QtWidgets import QProgressBar, QWidget

from widgets.controls import holder, row
from widgets.text import ElidedLabel, label


class StatusLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.message, self._bar = ElidedLabel("muted"), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.compiling = holder(
            row(label("Tuning the engine to this computer, once only"), self._bar, spacing=10)
        )
        self.compiling.hide()
        layout = row(self.message, self.compiling)
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 0, 14, 0)
        self.setLayout(layout)
        self.setFixedHeight(26)

    def say(self, text: str) -> None:
        self.message.setText(" ".join(text.split()))

    def show_compiling(self, done: float) -> None:
        self._bar.setValue(round(100 * done))
        self.compiling.show()

    def end_compiling(self) -> bool:
        """Whether there was any."""
        was_compiling = not self.compiling.isHidden()
        self.compiling.hide()
        return was_compiling
