"""The ROC curves of classes, and the two scatter plots of a regression."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from engine.analysis.judging import Judgement
from engine.analysis.plane import padded_range
from engine.common.numerics import Numbers, evenly
from widgets.charts.plot_items import DotGroup, Dots, Line
from widgets.charts.plots import Plot
from widgets.toolkit.theme import faded, theme

_MOST_CURVES, _MOST_POINTS = 10, 1000


class _Chart(Plot):
    """A plot with a dashed line for comparison."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._guide = Line()
        self.addItem(self._guide)

    def _frame(
        self,
        names: tuple[str, str],
        across: tuple[float, float],
        up: tuple[float, float],
        guide: tuple[float, float],
    ) -> None:
        self.name_axis("bottom", names[0])
        self.name_axis("left", names[1])
        self._guide.set_points(across, guide)
        self._guide.set_style(theme().muted, dashed=True)
        self.setRange(xRange=across, yRange=up, padding=0.03)


class RocChart(_Chart):
    def __init__(self) -> None:
        super().__init__("ROC curves")
        self.curves = [Line() for _ in range(_MOST_CURVES)]
        for curve in self.curves:
            self.addItem(curve)

    def show_judgement(self, judgement: Judgement) -> float | None:
        """Draw the ROC curves, and return the mean area under them."""
        self._frame(("false positive rate", "true positive rate"), (0, 1), (0, 1), (0, 1))
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks([[(share, f"{share:g}") for share in (0, 0.5, 1)]])
        count = len(judgement.classes)
        rocs = {n: roc for n in ([1] if count == 2 else range(count)) if (roc := judgement.roc(n))}
        for number, curve in enumerate(self.curves):
            curve.setVisible(number in rocs)
            if number in rocs:
                false, true, _ = rocs[number]
                kept = evenly(len(false), 400)
                curve.set_points(false[kept], true[kept])
                curve.set_style(theme().class_colour(number), 1.8)
        return float(np.mean([area for _, _, area in rocs.values()])) if rocs else None


class ScatterChart(_Chart):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.points = Dots()
        self.addItem(self.points)

    def show_fit(self, name: str, actual: Numbers, predicted: Numbers) -> None:
        span = padded_range(np.concatenate([actual, predicted]), 0.02)
        self._frame((f"actual {name}", "predicted"), span, span, span)
        self._show_points(actual, predicted)

    def show_residuals(self, actual: Numbers, predicted: Numbers) -> None:
        errors = actual - predicted
        span = padded_range(np.concatenate([errors, -errors]), 0.02)
        self._frame(
            ("predicted", "actual − predicted"), padded_range(predicted, 0.02), span, (0, 0)
        )
        self._show_points(predicted, errors)

    def _show_points(self, x: Numbers, y: Numbers) -> None:
        step = len(x) // _MOST_POINTS + 1
        points = np.column_stack([x, y])[::step]
        self.points.set_groups(
            [DotGroup(points, 2.4, QPen(Qt.PenStyle.NoPen), faded(theme().accent, 0.65))]
        )
