"""A fuzzy layer's memberships as curves, and its rules as sentences."""

from engine.analysis.fuzzy_rules import FuzzyRules, Membership
from engine.views.queries import FuzzyQuery
from engine.views.snapshot import Snapshot
from widgets.charts.plot_items import Line
from widgets.charts.plots import Plot
from widgets.pages.page import Page
from widgets.toolkit.controls import Choice
from widgets.toolkit.keyed_lines import KeyedLines
from widgets.toolkit.layout import column, grow, holder, row, scrolled
from widgets.toolkit.text import tip
from widgets.toolkit.theme import theme

_PLOTS = 3
_CURVE_HELP = "Each curve is a rule's membership: how well a value fits it, from 0 to 1."
_SENTENCE_HELP = (
    "A row's answer blends the conclusions, each by how well the row fits that rule. The share is "
    "a rule's mean weight in the training rows. In brackets is the value that fits it best."
)


class _MembershipPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._shown: object = None
        self.setToolTip(tip("Memberships", _CURVE_HELP))
        self.set_margin("left", 26)

    def show_membership(self, membership: Membership) -> None:
        factor, curves = membership.factor, membership.curves
        x = range(len(factor.levels)) if factor.has_labels else factor.levels
        while len(self.lines) < len(curves):
            self.addItem(line := Line())
            self.lines.append(line)
        for rule, line in enumerate(self.lines):
            line.set_style(theme().class_colour(rule), 1.8)
            line.set_points(*((x, curves[rule]) if rule < len(curves) else ((), ())))
        if factor is not self._shown:
            self._shown, labels = factor, [factor.spell(level) for level in factor.levels]
            self.name_axis("bottom", "", labels if factor.has_labels else None)
            self.set_margin("bottom", 30 if factor.has_labels else 18)
            self.set_range((x[0], x[-1]), (0, 1), padding=0.05)


class FuzzyRulesView(Page):
    """Read the rules that were learnt, and see what they mean by low and high."""

    def __init__(self) -> None:
        super().__init__()
        self.found: FuzzyRules | None = None
        self.plots = [_MembershipPlot() for _ in range(_PLOTS)]
        self.columns = [Choice("Column", _CURVE_HELP) for _ in self.plots]
        self._panes = [
            holder(column(choice, grow(plot), spacing=2))
            for choice, plot in zip(self.columns, self.plots, strict=True)
        ]
        for choice in self.columns:
            choice.chosen.connect(self._draw)
        self._names: list[str] = []
        self.sentences = KeyedLines("Rules", _SENTENCE_HELP)
        self.setLayout(column(grow(row(*map(grow, self._panes))), grow(scrolled(self.sentences))))

    @property
    def query(self) -> FuzzyQuery:
        return FuzzyQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, FuzzyRules):
            return
        self.found, names = found, [each.factor.name for each in found.memberships]
        if set(names) != set(self._names):
            self._names = names
            for place, (choice, pane) in enumerate(zip(self.columns, self._panes, strict=True)):
                choice.set_options({name: name for name in names})
                choice.setCurrentIndex(min(place, len(names) - 1))
                pane.setVisible(place < len(names))
        self.sentences.show_lines(zip(found.shares, found.sentences, strict=True))
        self._draw()

    def _draw(self) -> None:
        if self.found:
            named = {each.factor.name: each for each in self.found.memberships}
            for choice, plot in zip(self.columns, self.plots, strict=True):
                plot.show_membership(named[choice.value])
