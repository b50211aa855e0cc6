"""The choice of one setting, and of the values that it is to take."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.common.values import parse_values, value_text
from engine.comparing.text_networks import NETWORK_KIND, usual_kinds
from engine.comparing.variables import variables
from engine.experiments.keys import key_title
from engine.training.setup import Setup
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import row
from widgets.toolkit.text import label, tip


class Vary(QWidget):
    entered = Signal()

    def __init__(self, title: str, first_key: str, *, is_optional: bool = False) -> None:
        super().__init__()
        self._first_key, self._is_optional = first_key, is_optional
        self._usual: dict[str, tuple[Any, ...]] = {}
        self.choice = Choice(f"{title}: setting", "All others stay as they are.")
        self.box = QLineEdit()
        self.choice.setFixedWidth(168)
        self.choice.chosen.connect(self.show_key)
        self.box.setAccessibleName(f"{title}: values")
        self.box.setToolTip(tip("Its values", "With commas between them."))
        # Enter leaves the box, so that Space plays again. Unqueued, it would also open the list.
        self.box.returnPressed.connect(self.choice.setFocus, Qt.ConnectionType.QueuedConnection)
        self.box.returnPressed.connect(self.entered)
        name = label(title, "muted")
        name.setFixedWidth(40)
        self.setLayout(row(name, self.choice, self.box))

    @property
    def values(self) -> dict[str, list[Any]]:
        key = self.choice.value
        return {key: parse_values(self.box.text())} if key else {}

    def show_setup(self, setup: Setup, *, with_kinds: bool = False) -> None:
        """If they are wanted, the kinds of method, or of network for a text, come first."""
        old, had = self.choice.value if self._usual else None, set(self._usual)
        self._usual = variables(setup)
        titles = {key: key_title(setup.experiment, key) for key in self._usual}
        if with_kinds and setup.dataset.problem.text:
            self._usual[NETWORK_KIND] = usual_kinds(setup.dataset)
            titles = {NETWORK_KIND: "Kind of network"} | titles
        self.choice.set_options({"": "Nothing"} | titles if self._is_optional else titles)
        if with_kinds and (kinds := {NETWORK_KIND, "method.kind"} & titles.keys() - had):
            self.show_key(kinds.pop())
        elif old is not None and old in {"", *titles}:
            self.choice.show_value(old)
        elif self._first_key in {"", *titles}:
            self.show_key(self._first_key)
        else:
            self.show_key(next(key for key in titles if key != "method.kind"))

    def show_key(self, key: str, values: tuple[Any, ...] = ()) -> None:
        self.choice.show_value(key)
        self.box.setEnabled(bool(key))
        self.box.setText(", ".join(map(value_text, values or self._usual.get(key, ()))))
        self.box.setCursorPosition(0)
