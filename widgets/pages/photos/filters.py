"""The page with a pretrained network's filters, and their maps of one photo."""

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter

from engine.analysis.filters import StageFilters, stage_filters
from engine.common.jobs import Each, Updates
from engine.common.shapes import describe
from engine.data.photos import Photo
from engine.kernels.memory import Array
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.photos import colour_picture
from widgets.charts.picture_list import Caption, PictureList
from widgets.pages.page import Page
from widgets.pages.photos.backbone_jobs import BackboneJobs
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import label

_SIDE = 56  # of a filter or a map, as they are put side by side


class FiltersView(Page):
    """See the pretrained network's own filters, and what each finds in a photo."""

    def __init__(self) -> None:
        super().__init__()
        self._photo: Photo | None = None
        self._stages: list[StageFilters] = []
        self.stage = Choice("Stage", "Later stages see more of the photo, and find whole things.")
        self.filters = PictureList("Filters", 96, aspect=2)
        self.note, self.jobs = label("Working it out…", "muted", wrap=True), BackboneJobs(self)
        self.stage.chosen.connect(self._draw)
        self.jobs.updated.connect(self._take)
        self.setLayout(
            column(row(self.stage, self.jobs.offer, None), grow(self.filters), self.note)
        )

    def show_run(self, run: Run) -> None:
        if (backbone := run.dataset.inputs.backbone) and not self.stage.count():
            self.stage.set_options({n: stage.title for n, stage in enumerate(backbone.stages)})

    def show_snapshot(self, snapshot: Snapshot) -> None:
        dataset, showcase = snapshot.run.dataset, snapshot.showcase
        if not (showcase and showcase.row is not None and (backbone := dataset.inputs.backbone)):
            return
        if (photo := dataset.table.photos[showcase.row]) != self._photo:
            self._photo = photo

            def job(_: Each) -> Updates:
                yield 1, stage_filters(backbone, photo)

            self.jobs.ask(job)

    def _take(self, stages: list[StageFilters]) -> None:
        self._stages = stages
        self._draw()

    def _draw(self) -> None:
        if not self._stages:
            return
        stage = self._stages[self.stage.value]
        strengths = stage.maps.mean(axis=(1, 2))
        order = np.argsort(-stage.maps.std(axis=(1, 2)), kind="stable").tolist()
        self.filters.show_pictures(
            len(order),
            lambda n: _beside(stage.filters[order[n]], stage.maps[order[n]]),
            lambda n: Caption(f"Filter {order[n] + 1}", f"mean {strengths[order[n]]:.2f}"),
        )
        count, *window = stage.filters.shape
        shown = "in its colours" if window[0] == 3 else "on its 16 strongest channels"
        self.note.setText(
            f"{count} frozen filters of {describe(tuple(window))}. Each is shown {shown}, beside "
            "its map of the photo, the liveliest first. Click another photo in the result."
        )


def _beside(weights: Array, values: Array) -> QImage:
    if len(weights) == 3:
        levels = 127.5 * (1 + maps.scaled_down(np.moveaxis(weights, 0, -1)))
        left = colour_picture(levels.astype(np.uint8))
    else:
        left = maps.mosaic(weights[np.argsort(-np.square(weights).sum(axis=(1, 2)))])
    both = QImage(2 * _SIDE + 2, _SIDE, QImage.Format.Format_ARGB32)
    both.fill(0)
    with QPainter(both) as painter:
        painter.drawImage(QRect(0, 0, _SIDE, _SIDE), left)
        painter.drawImage(
            QRect(_SIDE + 2, 0, _SIDE, _SIDE), maps.map_picture(maps.scaled_down(values))
        )
    return both
