"""The judgement of a generator's samples."""

from engine.analysis.generating.verdict import Verdict
from engine.data.split import PART_NAMES
from engine.generative.fidelity import SCORES
from engine.views.generating import VerdictQuery
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.histograms import Histograms
from widgets.charts.legend import Legend, Swatch
from widgets.charts.picture_rows import PictureRows
from widgets.pages.page import Page
from widgets.toolkit.layout import column, grow
from widgets.toolkit.text import label
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import score_text

_ABOUT = (
    "Realism is the share of samples that lie among the {0} rows, and coverage the share of those "
    "rows with a sample nearby. Copying is the share that repeat training rows. Quality "
    "is the first two together, less the copies."
)
_FEW_ROWS = 60


class VerdictView(Page):
    """See how real the samples are, how much of the data they cover, and whether they copy."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self._about = TextTable("Scores"), label(style="muted", wrap=True)
        self.histograms, self.closest, self._key = Histograms(), PictureRows("Closest"), Legend()
        self.setLayout(
            column(self.table, self._about, grow(self.histograms), self._key, grow(self.closest))
        )

    @property
    def query(self) -> VerdictQuery:
        return VerdictQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, Verdict):
            return
        dataset, style = snapshot.run.dataset, theme()
        rows = [
            [whose, *(score_text(name, scores.get(name)) for name in SCORES)]
            for whose, scores in found.scores.items()
        ]
        headings = ["Samples from", *map(str.capitalize, SCORES)]
        self.table.show_rows(headings, len(rows), lambda row, column: rows[row][column])
        self.table.setFixedHeight(enlarged(20) * len(rows) + enlarged(30))
        count = len(dataset.rows(dataset.judged_part))
        caveat = (
            f" With only {count} such rows, these scores are coarse." if count < _FEW_ROWS else ""
        )
        self._about.setText(_ABOUT.format(PART_NAMES[dataset.judged_part]) + caveat)
        self.histograms.show_spreads(found.spreads)
        self._key.show_entries(
            [(Swatch.SQUARE, style.muted, "real"), (Swatch.LINE, style.accent, "generated")]
        )
        for widget in (self.histograms, self._key):
            widget.setVisible(not dataset.is_shaped)
        self.closest.setVisible(dataset.is_shaped)
        if dataset.is_shaped:
            titles = "The samples that are most like a training picture", "That training picture"
            pictures = (maps.row_pictures(dataset.signature, each) for each in found.closest)
            self.closest.show_rows(list(zip(titles, pictures, strict=True)), maps.aspect(dataset))
