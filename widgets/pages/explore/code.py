"""A map of an autoencoder's code, which decodes the point under the mouse."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPen

from engine.analysis.autoencoding import CodeSpace
from engine.analysis.plane import padded_range
from engine.experiments import editing
from engine.training.run import Run
from engine.views.queries import CodeQuery, Query
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.legend import Legend, Swatch
from widgets.charts.plane_points import row_colours
from widgets.charts.plot_items import DotGroup, Dots
from widgets.charts.plots import Plot
from widgets.pages.explore.frame import Frame
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.theme import faded, theme


class CodeView(Page):
    """See where each row lands in the narrowest layer, and what any point there decodes to."""

    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self.space: CodeSpace | None = None
        self._point: tuple[float, float] | None = None
        self.plot, self.decoded, self._dots, self._ring = Plot(), Frame(), Dots(), Dots()
        self._caption, self._key = ElidedLabel("muted"), Legend()
        for item in (self._dots, self._ring):
            self.plot.addItem(item)
        self.plot.hovered.connect(self._hover)
        self.keep_button = button("Keep the encoder for a classifier", "", self._keep_encoder)
        charts = row(
            grow(
                captioned(
                    self.plot,
                    "Code",
                    "Rows that look alike land close together.",
                    self._caption,
                    is_live=True,
                ),
                2,
            ),
            grow(
                captioned(
                    self.decoded,
                    "Decoded from the ring",
                    "What the rest of the network makes of that point.",
                )
            ),
            spacing=16,
        )
        self.setLayout(column(grow(charts), row(self._key, self.keep_button)))

    @property
    def query(self) -> Query:
        return CodeQuery()

    def show_run(self, run: Run) -> None:
        self._run, self.space, label = run, None, run.dataset.class_column
        names = run.dataset.table[label].distinct_labels()[:10] if label else ()
        self._key.show_entries(
            [(Swatch.DOT, theme().class_colour(n).name(), name) for n, name in enumerate(names)]
        )
        self.keep_button.setEnabled(bool(label))
        help = (
            f"The layers up to the code keep their weights, and new ones learn “{label}” from it."
        )
        self.keep_button.setToolTip(
            tip("Keep the encoder", help if label else "These rows have no classes.")
        )

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(space := snapshot.finding, CodeSpace):
            return
        self.space = space
        codes = row_colours(snapshot.run.dataset, space.rows)
        rim = QPen(faded(theme().muted, 0.4), 0.5)
        self._dots.set_groups(
            [
                DotGroup(space.points[codes == code], 2.6, rim, QColor.fromRgba(int(code)))
                for code in np.unique(codes)
            ]
        )
        across, up = map(padded_range, space.points.T)
        self.plot.set_range(across, up, padding=0)
        flattened = f" Its {space.width} values are flattened to two." if space.width > 2 else ""
        self._caption.setText(f"Move the mouse over the code.{flattened}")
        self._decode()

    def _hover(self, point: QPointF | None) -> None:
        if point is not None:
            self._point = point.x(), point.y()
            self._decode()

    def _decode(self) -> None:
        if self.space and self._run:
            point, dataset = self._point or tuple(self.space.points[0]), self._run.dataset
            self._ring.set_groups(
                [
                    DotGroup(
                        np.array([point]), 7, QPen(QColor(theme().text), 2), faded(theme().card, 0)
                    )
                ]
            )
            self.decoded.show_picture(
                maps.example_picture(dataset, self.space.decode(point)), maps.aspect(dataset)
            )

    def _keep_encoder(self) -> None:
        if run := self._run:
            dataset, depth = run.dataset, run.setup.head.encoder_depth(run.setup.architecture)
            inputs = run.experiment.data.inputs if dataset.is_shaped else dataset.input_names
            self.edited.emit(lambda e: editing.keep_encoder(e, depth, dataset.class_column, inputs))
