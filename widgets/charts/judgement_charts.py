"""The ROC and precision-recall curves of classes, and the two scatter plots of a regression."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPen

from engine.analysis.cut_offs import Curve, CutOffs
from engine.analysis.judging import Judgement
from engine.analysis.plane import padded_range
from engine.common.numerics import Numbers
from engine.experiments.decision import USUAL_CUT_OFF
from engine.kernels.rows import Rows
from widgets.charts.naming import Naming
from widgets.charts.plot_items import DotGroup, Dots, Line
from widgets.charts.plots import Plot
from widgets.toolkit.theme import faded, theme

_MOST_CURVES, _MOST_POINTS = 10, 1000


def drawn_rows(count: int) -> Rows:
    """Which of so many rows a scatter plot draws: all, or an even spread."""
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.int64)


class _Chart(Plot):
    """A plot with a dashed line for comparison."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._guide = Line()
        self.addItem(self._guide)
        self._framed: object = None

    def _frame(
        self,
        names: tuple[str, str],
        across: tuple[float, float],
        up: tuple[float, float],
        guide: tuple[float, float],
    ) -> None:
        if (frame := (names, across, up, guide, theme())) == self._framed:
            return  # Drawing the axes again would take most of a frame.
        self._framed = frame
        self.name_axis("bottom", names[0])
        self.name_axis("left", names[1])
        self._guide.set_points(across, guide)
        self._guide.set_style(theme().muted, dashed=True)
        self.set_range(across, up, padding=0.03)


class _CutOffChart(_Chart):
    """Curves of two shares. A dot marks the cut-off in use, and a ring the usual one."""

    cut_off_chosen = Signal(float)

    def __init__(self, name: str, curves: int) -> None:
        super().__init__(name)
        self.curves, self.markers = [Line() for _ in range(curves)], Dots()
        for item in (*self.curves, self.markers):
            self.addItem(item)
        self._marked: tuple[CutOffs, Numbers] | None = None
        self._is_draggable = False
        self.pressed.connect(self._drag)
        self.dragged.connect(self._drag)

    def set_draggable(self, is_draggable: bool) -> None:
        self._is_draggable, shapes = is_draggable, Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if is_draggable else shapes.ArrowCursor)

    def _frame_shares(self, names: tuple[str, str], guide: tuple[float, float]) -> None:
        self._frame(names, (0, 1), (0, 1), guide)
        for side in ("left", "bottom"):
            self.axes[side].setTicks([[(share, f"{share:g}") for share in (0, 0.5, 1)]])
        self._marked = None
        self.markers.set_groups([])

    def _show_curve(self, index: int, curve: Curve, colour: QColor | str) -> None:
        # Evenly along its length: with a rare class, a few rows make most of the curve.
        along = np.append(0, np.abs(np.diff(curve)).sum(axis=0).cumsum())
        kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _MOST_POINTS)))
        self.curves[index].set_points(curve[0][kept], curve[1][kept])
        self.curves[index].set_style(colour, 1.8)

    def _mark(self, cut_offs: CutOffs, curve: Curve, cut_off: float) -> None:
        points, style = np.column_stack(curve), theme()
        self._marked = cut_offs, points
        usual, ours = (points[[cut_offs.point_at(each)]] for each in (USUAL_CUT_OFF, cut_off))
        self.markers.set_groups(
            [
                DotGroup(usual, 3.5, QPen(QColor(style.muted), 1.5), QColor(style.card)),
                DotGroup(ours, 5, QPen(QColor(style.card), 1.5), QColor(style.text)),
            ]
        )

    def _drag(self, mouse: QPointF) -> None:
        if self._marked and self._is_draggable:
            cut_offs, points = self._marked
            pixels = (points - (mouse.x(), mouse.y())) / self.view_box.viewPixelSize()
            self.cut_off_chosen.emit(cut_offs.cut_off_at(int(np.hypot(*pixels.T).argmin())))


class RocChart(_CutOffChart):
    def __init__(self) -> None:
        super().__init__("ROC curves", _MOST_CURVES)

    def show_judgement(self, judgement: Judgement) -> float | None:
        """Draw the ROC curves, and return the mean area under them."""
        self._frame_shares(("false positive rate", "true positive rate"), (0, 1))
        count = len(judgement.classes)
        rocs = {n: roc for n in ([1] if count == 2 else range(count)) if (roc := judgement.roc(n))}
        for number, curve in enumerate(self.curves):
            curve.setVisible(number in rocs)
            if number in rocs:
                self._show_curve(number, rocs[number][:2], theme().class_colour(number))
        if rocs and len(judgement.dataset.targets.classes) == 2:
            self._mark(judgement.cut_offs(), rocs[1][:2], judgement.cut_off)
        return float(np.mean([area for _, _, area in rocs.values()])) if rocs else None


class PrecisionRecallChart(_CutOffChart):
    def __init__(self) -> None:
        super().__init__("Precision against recall", 1)

    def show_cut_offs(self, cut_offs: CutOffs, cut_off: float) -> float | None:
        """Draw the second class's curve, and return its average precision."""
        self._frame_shares(("recall", "precision"), (cut_offs.share_positive,) * 2)
        self.curves[0].setVisible(cut_offs.has_both_classes)
        if not cut_offs.has_both_classes:
            return None
        self._show_curve(0, curve := cut_offs.precision_recall, theme().class_colour(1))
        self._mark(cut_offs, curve, cut_off)
        return cut_offs.average_precision


class ScatterChart(_Chart):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.points, self.naming = Dots(), Naming(self)
        self.addItem(self.points)

    def name_rows(self, judgement: Judgement, *, are_pooled: bool = False) -> None:
        """Say whose points have just been shown. Those of pooled targets get no names."""
        rows = judgement.rows[drawn_rows(0 if are_pooled else len(judgement.rows))]
        self.naming.show_points(judgement.dataset, rows, self.points.groups[0].points)

    def show_fit(self, name: str, actual: Numbers, predicted: Numbers) -> None:
        low, high = padded_range(actual, 0.02)
        step = (high - low) / 8  # The range grows in steps, so it keeps still during training.
        below, above = np.ceil(
            np.maximum([low - predicted.min(), predicted.max() - high], 0) / step
        )
        span = float(low - below * step), float(high + above * step)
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
        points = np.column_stack([x, y])[drawn_rows(len(x))]
        self.points.set_groups(
            [DotGroup(points, 2.4, QPen(Qt.PenStyle.NoPen), faded(theme().accent, 0.65))]
        )
