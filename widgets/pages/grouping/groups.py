"""The groups in the table's own words, or as pictures, and how many the data suggests."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPen

from engine.analysis.grouping.descriptions import GroupsFound
from engine.analysis.plane import padded_range
from engine.data.builtin.unlabelled import PHOTO_SIZE
from engine.experiments import editing
from engine.grouping.survey import MAX_GROUPS
from engine.models.groups import GroupModel
from engine.training.run import Run
from engine.views.grouping import GroupsQuery
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.picture_rows import PictureRows
from widgets.charts.plot_items import DotGroup, Dots, Line
from widgets.charts.plots import Plot
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import button
from widgets.toolkit.keyed_lines import KeyedLines
from widgets.toolkit.layout import column, grow, row, scrolled
from widgets.toolkit.text import label, set_style
from widgets.toolkit.theme import theme

_SURVEY_HELP = (
    "How well each number of groups suits a sample of the rows: by the silhouette of k-means, or "
    "for a mixture by minus its Bayesian information criterion. Higher is better."
)
_GROUPS_HELP = (
    "Each group's share of the rows, and where it differs most from them all. In brackets is its "
    "median, or the share of it that has that value."
)


class GroupsPage(Page):
    """See what sets each group apart, and how many groups the data suggests."""

    def __init__(self) -> None:
        super().__init__()
        self.found: GroupsFound | None = None
        self.verdict, self.lines = label(wrap=True), KeyedLines("Groups", _GROUPS_HELP)
        self.use_button = button("", "Start again with that many.", self._use_suggested, "small")
        self.pictures, self.plot = PictureRows("Groups as pictures"), Plot()
        self._curve, self._dots = Line(), Dots()
        for item in (self._curve, self._dots):
            self.plot.addItem(item)
        self.plot.name_axis("bottom", "groups")
        self.plot.pressed.connect(self._choose)
        self._survey = captioned(self.plot, "How many? Click one", _SURVEY_HELP, is_live=True)
        self._survey.setFixedWidth(170)
        self._list = scrolled(self.lines)
        groups = column(grow(self.pictures), grow(self._list))
        top = row(grow(self.verdict), self.use_button)
        self.setLayout(column(top, grow(row(grow(groups), self._survey, spacing=10))))
        self.use_button.hide()

    @property
    def query(self) -> GroupsQuery:
        return GroupsQuery()

    def show_run(self, run: Run) -> None:
        is_photo = run.experiment.data.builtin == "photo" and len(run.dataset.input_names) == 3
        self.pictures.setVisible(is_photo or run.dataset.is_shaped)
        for each in (self._list, self._survey):
            each.setVisible(not is_photo)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, GroupsFound):
            return
        self.found, dataset, count = found, snapshot.run.dataset, len(found.groups)
        if self._list.isHidden():
            self._show_photo(snapshot.run, found)
            return
        self.verdict.setText(found.verdict)
        set_style(self.verdict, "warning" if found.are_real is False else "")
        self.use_button.setText(f"Use {found.survey.best}")
        self.use_button.setVisible(found.survey.best != count and found.are_real is not False)
        self.lines.show_lines(
            (each.share, f"Group {number}: {each.text}.")
            for number, each in enumerate(found.groups, 1)
        )
        if dataset.is_shaped:
            means = maps.row_pictures(dataset.signature, np.array([e.mean for e in found.groups]))
            across = max(min(count, 10), -(-count // 4))
            rows = [("", means[first : first + across]) for first in range(0, count, across)]
            rows[0] = "Each group's mean, in order", rows[0][1]
            self.pictures.show_rows(rows, maps.aspect(dataset))
        self._show_survey(found, count)

    def _show_survey(self, found: GroupsFound, count: int) -> None:
        style, points = theme(), np.array(list(found.survey.merits.items()))
        self._curve.set_style(style.muted, 1.4)
        self._curve.set_points(*points.T)
        rim = QPen(QColor(style.card), 1)
        others = DotGroup(points, 2.8, rim, QColor(style.muted))
        self._dots.set_groups(
            [others, DotGroup(points[points[:, 0] == count], 5, rim, QColor(style.accent))]
        )
        self.plot.name_axis("left", found.survey.title)
        self.plot.set_range(padded_range(points[:, 0]), padded_range(points[:, 1]))

    def _show_photo(self, run: Run, found: GroupsFound) -> None:
        model, dataset = run.model(), run.dataset
        assert isinstance(model, GroupModel)
        palette = np.array([each.mean for each in found.groups])
        if len(model.learnt["centres"]) == len(palette):
            palette = model.learnt["centres"]
        both = dataset.x, palette[model.members(dataset.x)]
        photos = [_photo(dataset.inputs.scaler.unscale(each)) for each in both]
        self.pictures.show_rows([("", photos)], PHOTO_SIZE)
        self.verdict.setText(
            f"The photo, and the same in {len(palette)} colours: each pixel has its group's."
        )
        set_style(self.verdict, "")
        self.use_button.hide()

    def _choose(self, point: QPointF) -> None:
        self._use(min(max(round(point.x()), 1), MAX_GROUPS))

    def _use_suggested(self) -> None:
        if self.found:
            self._use(self.found.survey.best)

    def _use(self, groups: int) -> None:
        self.edited.emit(lambda experiment: editing.change(experiment, "method", groups=groups))


def _photo(colours: np.ndarray) -> QImage:
    pixels, (width, height) = colours.round().clip(0, 255).astype(np.uint8), PHOTO_SIZE
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
