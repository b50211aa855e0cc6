"""A VAE's codes beside what they decode to."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPen

from engine.analysis.generating.codes import Codes
from engine.analysis.generating.halves import CODE_REACH
from engine.views.generating import CodesQuery
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.picture_rows import PictureRows
from widgets.charts.plot_items import DotGroup, Dots, Line, Specks
from widgets.charts.plots import Plot
from widgets.charts.sample_points import coloured
from widgets.pages.generating.base import BentPlane, GeneratorView, strokes
from widgets.pages.page import captioned
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel
from widgets.toolkit.theme import faded, theme

_ROUND, _SMOOTH = (np.exp(2j * np.pi * np.linspace(0, 1, n)) for n in (13, 60))
_REACH = CODE_REACH + 0.7


class CodesView(GeneratorView):
    """See each row's code as an ellipse, what every code decodes to, and walk between two rows."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Codes | None = None
        self._ends = -1, -1
        self.plot, self.decoded = Plot(), BentPlane("Decoded plane")
        self.plot.is_square = True
        self.walk, self._hint = PictureRows("Walk"), ElidedLabel("muted")
        self.walk.setMaximumHeight(62)
        self._prior, self.ellipses, self._means = Line(), Line(), Specks()
        self._route, self._marks = Line(), Dots()
        for item in (self._prior, self.ellipses, self._means, self._route, self._marks):
            self.plot.addItem(item)
        self.plot.set_range((-_REACH, _REACH), (-_REACH, _REACH), padding=0)
        self.plot.pressed.connect(self._pick)
        codes = captioned(
            self.plot,
            "Each row's code",
            "An ellipse reaches one standard deviation. Together they should fill the dashed "
            "circle, from which nineteen in twenty samples' codes are drawn.",
        )
        decoded = captioned(
            self.decoded, "The plane, decoded", "What the decoder makes of a grid over the codes."
        )
        footer = row(self.class_choice, grow(self._hint), spacing=10)
        self.setLayout(
            column(grow(row(grow(codes), grow(decoded), spacing=12), 4), grow(self.walk), footer)
        )

    @property
    def query(self) -> CodesQuery:
        return CodesQuery(self.chosen, self._ends)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, Codes):
            return
        self.found, style, plane = found, theme(), snapshot.plane
        names = [f"z{axis + 1}" for axis in found.axes]
        for side, name in zip(("bottom", "left"), [*names, ""], strict=False):
            self.plot.name_axis(side, name)
        self._prior.set_style(style.muted, dashed=True)
        self._prior.set_points(CODE_REACH * _SMOOTH.real, CODE_REACH * _SMOOTH.imag)
        (x, y), (across, up) = found.means.T[..., None], found.spreads.T[..., None]
        self.ellipses.set_style(faded(style.muted, 0.5))
        self.ellipses.set_segments(x + across * _ROUND.real, y + up * _ROUND.imag)
        classes = plane.dataset.sample_classes[found.rows] if plane.dataset.class_column else None
        self._means.set_groups(coloured(found.means, classes))
        ends, ink = found.means[list(found.ends)], QColor(style.validation)
        self._route.set_style(ink, 2)
        self._route.set_points(*ends.T)
        self._marks.set_groups([DotGroup(ends, 4, QPen(QColor(style.card), 1.5), ink)])

        self.decoded.show_bent(plane, found.decoded)
        self.walk.setVisible(plane.dataset.is_shaped)
        if plane.dataset.is_shaped:
            pictures = maps.row_pictures(plane.dataset.signature, found.walk)
            self.walk.show_rows([("The walk, decoded", pictures)], maps.aspect(plane.dataset))
        else:
            self.decoded.plot.bold.set_style(ink, 2)
            self.decoded.plot.bold.set_segments(*strokes(plane, found.walk[None]))
        flattened = f" Two of {found.width} numbers are shown." if found.width > 2 else ""
        self._hint.setText(f"Click a row's code to walk on to it.{flattened}")

    def _pick(self, point: QPointF) -> None:
        if found := self.found:
            nearest = np.hypot(*(found.means - (point.x(), point.y())).T).argmin()
            self._ends = int(found.rows[found.ends[1]]), int(found.rows[nearest])
            self.query_changed.emit()
