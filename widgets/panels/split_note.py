"""What a score measures, in plain words, with a link to each other split that suits the data."""

import functools
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.data.settings import SplitBy
from engine.data.split import VALIDATION
from engine.data.splitting.rule import SplitRule
from engine.experiments import editing
from widgets.toolkit.controls import button
from widgets.toolkit.layout import grow, row
from widgets.toolkit.text import ElidedLabel, tip


class SplitNote(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.meaning = ElidedLabel("muted")
        self.links = {
            by: button(f"Split by {by}", "", functools.partial(self._split, by), "link")
            for by in get_args(SplitBy)
        }
        self.setLayout(row(grow(self.meaning), *self.links.values(), spacing=10))
        self.show_rule(SplitRule())

    def show_rule(self, rule: SplitRule, part: int = VALIDATION) -> None:
        self.meaning.setText(f"Scored {rule.measures(part)}")
        self.meaning.setToolTip(tip(self.meaning.text(), rule.explain(rule.by)))
        for by, link in self.links.items():
            link.setVisible(by in rule.others)
            title = f"Score on {rule.held_out(by)} instead"
            link.setToolTip(tip(title, rule.explain(by), "Training starts again."))

    def _split(self, by: SplitBy) -> None:
        self.edited.emit(lambda experiment: editing.change(experiment, "data", split_by=by))
