"""The judgement of an agent."""

from engine.agents.diary import Diary
from engine.common.words import counted
from engine.training.acting import BASELINE_TITLE, agent_ends
from engine.views.acting import EpisodesQuery, Played
from engine.views.snapshot import Snapshot
from widgets.charts.histograms import Histograms
from widgets.charts.legend import Legend, Swatch
from widgets.pages.page import Page
from widgets.toolkit.layout import column, grow
from widgets.toolkit.text import label
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import score_text

_HEADINGS = "Played by", "Mean return", "Spread", "Worst", "Best"


class EpisodesView(Page):
    """See the returns of a hundred fresh episodes, beside those of random moves."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self.about = TextTable("Returns"), label(style="muted", wrap=True)
        self.histogram, self._key = Histograms(), Legend()
        self.histogram.setAccessibleName("Each episode's return")
        self.setLayout(column(self.table, self.about, grow(self.histogram), self._key))

    @property
    def query(self) -> EpisodesQuery:
        return EpisodesQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, Played):
            return
        rows = [
            [whose, *(score_text("return", v) for v in (r.mean(), r.std(), r.min(), r.max()))]
            for whose, r in (("The agent", found.returns), (BASELINE_TITLE, found.random_returns))
        ]
        self.table.show_rows(_HEADINGS, len(rows), lambda row, column: rows[row][column])
        self.table.setFixedHeight(enlarged(20) * len(rows) + enlarged(30))
        diary, aim = (
            Diary.of(snapshot.run.state.experience),
            agent_ends(snapshot.run.setup).world.aim,
        )
        mark = f"It counts as solved at {score_text('return', aim)}."
        if found.best is not None:
            mark = f"The best possible mean is {score_text('return', found.best)}."
        self.about.setText(
            f"{mark} These {len(found.returns)} episodes had no part in training, or in choosing "
            f"the best weights. It has learnt from {counted(diary.steps, 'step')} in "
            f"{counted(diary.episodes, 'episode')}."
        )
        self.histogram.show_spreads([found.spread])
        self._key.show_entries(
            [(Swatch.SQUARE, theme().muted, "random moves"), (Swatch.LINE, theme().accent, "agent")]
        )
