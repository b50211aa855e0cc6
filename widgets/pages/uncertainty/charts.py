"""The charts that all the uncertainty methods share."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from engine.uncertainty.report import UncertaintyReport
from widgets.charts import colours
from widgets.charts.legend import Entry, Swatch
from widgets.charts.plane_view import PlaneView
from widgets.charts.plot_items import Band, DotGroup, Dots, Line
from widgets.charts.plots import Plot
from widgets.toolkit.theme import faded, theme

_MOST_POINTS = 12_000  # in the lines of all the single networks together


class UncertaintyChart(PlaneView):
    """The predictive distribution: a 95% band, or class colours that fade where it is unsure."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Uncertainty")
        self.band, self.members = Band(), Line()
        self._shown: object = None
        for item in (self.band, self.members):
            item.setZValue(-0.5)
            self.addItem(item)
        self.backdrop.setZValue(-1)

    def show_axes(self, report: UncertaintyReport, target: int) -> None:
        if (key := (report.plane, target, theme())) != self._shown:
            self._shown, self.target = key, target
            self.show_plane(report.plane)

    def show_report(self, report: UncertaintyReport, target: int) -> list[Entry]:
        """Draw the report, and return the entries for its legend."""
        style, plane = theme(), report.plane
        self.show_axes(report, target)
        self.members.set_style(faded(style.accent, 0.5))
        self.members.set_points(*report.lines[:_MOST_POINTS].T)
        self.band.setVisible(report.gaussians is not None)
        key = [(Swatch.LINE, style.accent, "single networks"), (Swatch.LINE, style.text, "average")]
        if gaussians := report.gaussians:
            x, (low, high) = plane.ticks(len(gaussians.means))[0], gaussians.interval(0.95)
            self.band.set_curves(x, low[:, target], high[:, target], faded(style.accent, 0.16))
            self.line.set_points(x, gaussians.mean[:, target])
            return [*key, (Swatch.SQUARE, style.accent_soft, "95% of new points")]
        if report.surface:
            self.backdrop.set_image(
                colours.image(colours.answer_pixels(report.surface, plane.dataset, target, 0.6))
            )
            self.line.set_style(style.text, 1.8)
            self.line.set_points(*report.surface.boundary.T)
        return [*key, (Swatch.NONE, "", "faint is unsure")]


class CalibrationChart(Plot):
    def __init__(self) -> None:
        super().__init__()
        self._ideal, self.line, self._dots = Line(), Line(), Dots()
        for item in (self._ideal, self.line, self._dots):
            self.addItem(item)

    def show_report(self, report: UncertaintyReport) -> None:
        style, points = theme(), report.calibration
        names = (
            ("how sure", "share right")
            if report.plane.dataset.has_classes
            else ("interval", "share inside")
        )
        for side, name in zip(("bottom", "left"), names, strict=True):
            self.name_axis(side, name)
        self.set_margin("left", 42)
        low = min(np.floor(2 * points.min()) / 2, 0.5)
        self._ideal.set_points((low, 1), (low, 1))
        self.set_range((low, 1), (low, 1), padding=0.05)
        self._ideal.set_style(style.muted, dashed=True)
        self.line.set_style(style.validation, 1.6)
        self.line.set_points(*points.T)
        self._dots.set_groups(
            [DotGroup(points, 2.6, QPen(Qt.PenStyle.NoPen), QColor(style.validation))]
        )
