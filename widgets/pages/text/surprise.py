"""Judging a model of text: its scores beside the bigram's, and rows coloured by surprise."""

import numpy as np

from engine.analysis.surprises import Surprises
from engine.data.split import PART_NAMES, TEST, TRAIN, VALIDATION
from engine.data.text.form import TextForm
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from engine.views.text_queries import SurpriseQuery
from widgets.charts.legend import Legend, Swatch
from widgets.charts.passages import ARROW, Passage, Passages, Span
from widgets.charts.plot_items import Line
from widgets.charts.plots import Plot, round_up
from widgets.charts.spans import aligned, letters_of, plain, surprise_key, surprised
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import Choice, Tick
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import number, score_text


class SurpriseView(Page):
    """See which tokens it did not expect, and how far it beats counting pairs."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Surprises | None = None
        self._form: TextForm | None = None
        self._parts: list[int] = []
        self.part = Choice("Rows", "Look at the test rows only once, at the end.")
        self.order = Choice(
            "Order",
            "By a row's mean surprise. Wrong translations come before all others.",
            options={"worst": "Most surprising", "best": "Least surprising", "any": "At random"},
        )
        self.by_bigram = Tick(
            "Colour by the bigram", "Show what surprises a model that sees only the last token."
        )
        for choice in (self.part, self.order):
            choice.chosen.connect(self.query_changed)
        self.by_bigram.chosen.connect(self._draw)
        self.rows = Passages(
            "Rows, by surprise", "The darker a token, the less it was expected. ■ is a line's end."
        )
        self.scores, self.plot = TextTable("Scores"), Plot()
        self.scores.setFixedHeight(enlarged(92))
        self.scores.setToolTip(
            tip(
                "Scores",
                "The loss is the mean surprise, in nats a token. The perplexity is e to that "
                "power: the model is as unsure as a die with so many sides.",
            )
        )
        self.lines, self._key, self._line_key = (Line(), Line()), Legend(), Legend()
        for line in self.lines:
            self.plot.addItem(line)
        self.plot.name_axis("bottom", "token")
        self._count = ElidedLabel("muted")
        help = "A model that uses what came before gets less surprised further into a row."
        chart = captioned(self.plot, "Mean surprise along a row", help)
        side = holder(column(self.scores, grow(chart), self._line_key, spacing=3))
        side.setFixedWidth(enlarged(215))
        self.setLayout(
            column(
                row(self.part, self.order, self.by_bigram, grow(self._count), spacing=10),
                grow(row(grow(column(grow(self.rows), self._key)), side, spacing=12)),
            )
        )

    @property
    def query(self) -> Query:
        return SurpriseQuery(self.part.value, self.order.value)

    def show_run(self, run: Run) -> None:
        parts = [part for part in (TRAIN, VALIDATION, TEST) if len(run.dataset.rows(part))]
        if (run.dataset.problem.text, parts) != (self._form, self._parts):
            self._form, self._parts, self.found = run.dataset.problem.text, parts, None
            self.part.set_options({p: f"{PART_NAMES[p].capitalize()} rows" for p in parts})
            self.part.show_value(run.dataset.judged_part)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(found := snapshot.finding, Surprises):
            there = len(snapshot.run.dataset.rows(self.part.value))
            self._count.setText(f"{found.count:,} of {there:,} rows" if found.count < there else "")
            self.found = found
            self._draw()

    def _draw(self) -> None:
        if (found := self.found) is None or (form := self._form) is None:
            return
        passages: list[Passage] = []
        sources = aligned(form, [each.source for each in found.rows])
        for each, source in zip(found.rows, sources, strict=True):
            nats = each.bigram_surprise if self.by_bigram.isChecked() else each.surprise
            start = (Span(source), ARROW) if form.has_source else ()
            said = "" if each.answer is None else f" ✗ {plain(form, each.answer)}"
            end = Span(said, "warning", note="The model's own answer")
            passages.append((*start, *surprised(form, each.tokens, nats), end))
        self.rows.show_passages(passages, None if form.is_running else letters_of(passages))
        self._key.show_entries(surprise_key(form))
        both = found.scores, found.bigram_scores
        cells = [
            ["Loss", *(score_text("loss", each["loss"]) for each in both)],
            ["Perplexity", *(number(float(np.exp(each["loss"] or 0))) for each in both)],
            [
                "Rows right" if form.has_source else "Tokens right",
                *(score_text("accuracy", each["accuracy"]) for each in both),
            ],
        ]
        self.scores.show_rows(("", "Model", "Bigram"), 3, lambda row, column: cells[row][column])
        for index, width in enumerate((88, 58)):
            self.scores.setColumnWidth(index, enlarged(width))
        self.scores.setColumnWidth(2, enlarged(58))
        self._draw_places(found)

    def _draw_places(self, found: Surprises) -> None:
        colours, count = (theme().text, theme().muted), found.by_place.shape[1]
        for index, (line, means) in enumerate(zip(self.lines, found.by_place, strict=True)):
            line.set_style(colours[index], 1.4 if index else 2, dashed=bool(index))
            line.set_points(np.arange(1, count + 1), means)
        top = round_up(float(found.by_place.max(initial=0.1)))
        self.plot.set_range((1, max(count, 2)), (0, top), padding=0.04)
        self._line_key.show_entries(
            [(Swatch.LINE, colours[0], "model"), (Swatch.LINE, colours[1], "bigram (dashed)")]
        )
