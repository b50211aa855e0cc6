"""Association rules in a table that can be sorted, searched and saved."""

import functools
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from engine.analysis.association import USUAL_CONFIDENCE, Rule, Rules, association_rules
from engine.common.jobs import Each, Updates
from engine.common.words import counted
from engine.data.baskets import Baskets
from engine.data.table import Table
from engine.files.rules import HEADINGS, rule_cells, rules_csv
from engine.views.snapshot import Snapshot
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.sliders import ValueSlider, decades
from widgets.toolkit.text import ElidedLabel, set_style, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import enlarged

_SUPPORT = "Support is the share of all rows that have every item of the rule."
_CONFIDENCE = "Confidence is the share of the rows with its “if” that also have its “then”."
_LIFT = "Lift is how many times likelier the “if” makes the “then”. At 1 they are unrelated."


class RulesView(Page):
    """Find which items or categories go together, such as bread with butter."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Rule] = []
        self._found: Rules | None = None
        self._about = ""
        self._source: Table | None = None
        self._baskets: Callable[[], Baskets] | None = None
        self._slot = JobSlot(self)
        self._slot.updated.connect(lambda _, found: self._take(found))
        self._slot.ended.connect(self._show_refusal)
        self.support = ValueSlider("Least support", tip("Support", _SUPPORT), decades(-3, 0))
        self.confidence = ValueSlider(
            "Least confidence", tip("Confidence", _CONFIDENCE), [n / 20 for n in range(21)]
        )
        self.confidence.show_value(USUAL_CONFIDENCE)
        for slider in (self.support, self.confidence):
            slider.chosen.connect(lambda: self._search(self.support.value))
        self.filter = QLineEdit(placeholderText="Only rules with…", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.filter.textChanged.connect(self._list)
        self.table, self.message = TextTable("Rules"), ElidedLabel("muted")
        self.table.setToolTip(
            tip("Rules", _SUPPORT, _CONFIDENCE, _LIFT, "Click a heading to sort.")
        )
        self.table.sort_changed.connect(self._list)
        self.table.let_sort(HEADINGS.index("lift"))
        self.save_button = button("Save…", "These rules, as a CSV file.", self._save, "small")
        top = row(grow(self.support), grow(self.confidence), grow(self.filter), spacing=14)
        self.setLayout(column(top, grow(self.table), row(grow(self.message), self.save_button)))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if (source := snapshot.run.dataset.source) is not self._source:
            self._source = source
            self.show_baskets(functools.cache(lambda: Baskets.of_table(source)))

    def show_baskets(self, baskets: Callable[[], Baskets]) -> None:
        self._baskets = baskets
        self._search(None)

    def _search(self, support: float | None) -> None:
        baskets, confidence = self._baskets, min(max(self.confidence.value, 0), 1)
        support = support if support is None else min(max(support, 1e-9), 1)

        def job(_: Each) -> Updates:
            if baskets:
                yield 1, (baskets(), association_rules(baskets(), support, confidence))

        self.message.setText("Looking for rules…")
        self._slot.start(job)

    def _take(self, found: tuple[Baskets, Rules]) -> None:
        baskets, self._found = found
        self.support.show_value(self._found.support)
        self._about = " ".join([f"in {counted(baskets.count, 'row')}.", *baskets.notices[-1:]])
        self._list()

    def _list(self) -> None:
        if self._found is None:
            return
        text, (index, is_falling) = self.filter.text().strip().casefold(), self.table.sorting
        rules = [r for r in self._found.rules if text in ", ".join(r.given + r.then).casefold()]
        if index >= 0:
            rules.sort(key=lambda rule: rule[index], reverse=is_falling)
        self.shown, headings = rules, [each.capitalize() for each in HEADINGS]
        self.table.show_rows(headings, len(rules), lambda row, at: rule_cells(rules[row])[at])
        self.table.share_width({0: 3, 1: 2}, enlarged(86))
        self.save_button.setEnabled(bool(rules))
        advice = "" if self._found.rules else " Lower the support or the confidence."
        self.message.setText(f"{counted(len(rules), 'rule')} {self._about}{advice}")
        set_style(self.message, "muted")

    def _show_refusal(self, error: str) -> None:
        if error:
            self._found, self.shown = None, []
            self.table.show_rows([], 0, lambda row, at: "")
            self.save_button.setEnabled(False)
            self.message.setText(error)
            set_style(self.message, "warning")

    def _save(self) -> None:
        self.table_saved.emit("rules", rules_csv(self.shown))
