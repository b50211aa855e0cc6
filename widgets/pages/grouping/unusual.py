"""The most unusual rows, each with its reason or its picture."""

from engine.analysis.grouping.unusual import UnusualRows
from engine.common.words import rounded
from engine.data.dataset import Dataset
from engine.data.row_names import row_title
from engine.training.run import Run
from engine.views.grouping import UnusualQuery
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.picture_rows import PictureRows
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import enlarged

_PICTURES = 12
_HELP = (
    "A row's score is how much less likely it is than the median row, in nats, by a model that "
    "was fitted without it. It does not depend on the groups."
)


class UnusualView(Page):
    """Find the rows that are least like the others, and see which columns make them so."""

    def __init__(self) -> None:
        super().__init__()
        self.found: UnusualRows | None = None
        self._run: Run | None = None
        self.summary = label("Ranking the rows…", "muted", wrap=True)
        self.table, self.pictures = TextTable("Unusual rows"), PictureRows("Unusual pictures")
        self.pictures.setFixedHeight(64)
        self.table.setToolTip(tip("Unusual rows", _HELP))
        self.table.selectionModel().currentRowChanged.connect(self._point_out)
        self.save_button = button(
            "Save all rows…",
            "Every row with its group, its score and its place on the map, as a CSV file.",
            self._save,
            "small",
        )
        top = row(grow(self.summary), self.save_button)
        self.setLayout(column(top, self.pictures, grow(self.table)))

    @property
    def query(self) -> UnusualQuery:
        return UnusualQuery()

    def show_run(self, run: Run) -> None:
        self.pictures.setVisible(run.dataset.is_shaped)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._run, found = snapshot.run, snapshot.finding
        if isinstance(found, UnusualRows) and found is not self.found:
            self.found = found
            self._show(snapshot.run.dataset, found)

    def _show(self, dataset: Dataset, found: UnusualRows) -> None:
        cells = [[row_title(dataset, e.row), rounded(e.score), e.reason] for e in found.worst]
        headings = ["Row", "Unusual", "Why"][: 2 if dataset.is_shaped else 3]
        self.table.show_rows([], 0, lambda row, at: "")
        self.table.show_rows(headings, len(cells), lambda row, at: cells[row][at])
        self.table.share_width({0: 1, len(headings) - 1: 7}, enlarged(64))
        self.table.setWordWrap(True)
        self.table.resizeRowsToContents()
        self.summary.setText(
            "The median row scores 0, and one that scores 7 is a thousandth as likely. "
            "Click one to ring it on the map."
        )
        if dataset.is_shaped:
            x = dataset.x[[each.row for each in found.worst[:_PICTURES]]]
            pictures = maps.row_pictures(dataset.signature, x)
            self.pictures.show_rows([("The first of them", pictures)], maps.aspect(dataset))

    def _point_out(self) -> None:
        if self.found and (place := self.table.currentIndex().row()) >= 0:
            self.viewpoint_changed.emit({"example": self.found.worst[place].row})

    def _save(self) -> None:
        from engine.predicting.files import predict_own_rows  # It loads Polars.

        if run := self._run:
            predicted = predict_own_rows(run.model(), run.dataset.source)
            self.table_saved.emit("groups", b"".join(predicted.csv()))
