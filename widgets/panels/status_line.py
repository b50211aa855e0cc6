"""The line at the bottom of the window: what is happening, or what is going wrong."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from engine.analysis.diagnosis import Averted, Diagnosis
from widgets.toolkit.controls import button
from widgets.toolkit.layout import grow, holder, row
from widgets.toolkit.text import ElidedLabel, for_button, label, set_style, tip


class StatusLine(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.diagnosis: Diagnosis | None = None
        self.message, self.finding = ElidedLabel("muted"), ElidedLabel("warning")
        self.remedy_button = button(
            "", "Try this remedy. It can be undone.", self._apply_remedy, "small"
        )
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.compiling = holder(
            row(label("Tuning the engine to this computer, once only"), self._bar, spacing=10)
        )
        self.compiling.hide()
        layout = row(
            grow(self.message), grow(self.finding), self.remedy_button, self.compiling, spacing=10
        )
        layout.setContentsMargins(14, 0, 10, 0)
        self.setLayout(layout)
        self.setFixedHeight(27)
        self.show_diagnosis(None)

    def say(self, text: str) -> None:
        """Show a message in place of the diagnosis, until that is next updated."""
        self.message.setText(" ".join(text.split()))
        self.show_diagnosis(None)

    def show_diagnosis(self, diagnosis: Diagnosis | None, *, may_mend: bool = True) -> None:
        self.diagnosis = diagnosis
        self.message.setVisible(diagnosis is None)
        self.finding.setVisible(diagnosis is not None)
        self.remedy_button.setVisible(diagnosis is not None and may_mend)
        if diagnosis:
            set_style(self.finding, "muted" if isinstance(diagnosis, Averted) else "warning")
            self.finding.setText(diagnosis.text)
            self.finding.setToolTip(tip("Diagnosis", diagnosis.text))
            self.remedy_button.setText(for_button(diagnosis.remedy_title))

    def show_compiling(self, done: float) -> None:
        self._bar.setValue(round(100 * done))
        self.compiling.show()

    def end_compiling(self) -> bool:
        """Hide the compiling bar, and return whether it was showing."""
        was_compiling = not self.compiling.isHidden()
        self.compiling.hide()
        return was_compiling

    def _apply_remedy(self) -> None:
        if self.diagnosis:
            self.edited.emit(self.diagnosis.remedy)
