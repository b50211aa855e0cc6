"""A series in time, with its forecasts at the horizon and its future in a band."""

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QResizeEvent

from engine.analysis.plane import padded_range
from engine.analysis.traces import Trace, steps_shown
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN
from engine.kernels.rows import Rows
from engine.predicting.outlook import Future
from widgets.charts.legend import Entry, Swatch
from widgets.charts.plot_items import Band, Line
from widgets.charts.plots import Plot
from widgets.charts.time_axis import date_marks
from widgets.toolkit.text import tip
from widgets.toolkit.theme import enlarged, faded, theme

BAND_SHARE = 0.9

_LONGEST_JOINED = 4  # steps: the line is broken at a longer gap


def forecast_key(dataset: Dataset) -> list[Entry]:
    style = theme()
    return [
        (Swatch.LINE, style.muted, "actual"),
        (Swatch.LINE, style.positive, dataset.backtest.distance),
        (Swatch.LINE, style.negative, f"future, {BAND_SHARE:.0%} band"),
    ]


class ForecastPlot(Plot):
    picked = Signal(int)  # a row

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Forecast")
        self.setToolTip(
            tip(
                "Forecast",
                "The dashes mark where the validation rows and the test rows begin. When training "
                "pauses, the future is fitted on all the rows, and gets its band.",
                "Click a step to follow its window through the network.",
            )
        )
        self._frame: object = None
        self._dates: tuple[float, float] | None = None
        self._pickable: tuple[Rows, Numbers] = np.zeros(0, np.int64), np.zeros(0)
        self.band = Band()
        self.actual, self.ahead, self.future, self._cuts, self._window = lines = [
            Line() for _ in range(5)
        ]
        for item in (self.band, *lines):
            self.addItem(item)
        self.pressed.connect(self._pick)

    def show_trace(
        self, dataset: Dataset, trace: Trace, future: Future | None, target: int, *, at_end: bool
    ) -> None:
        """The end of the series and its future, or else the last rows before the test's."""
        backtest, style = dataset.backtest, theme()
        panel, calendar = backtest.panel, backtest.panel.framing.calendar
        known, scored = panel.entries_of(trace.series), backtest.entries[trace.rows]
        if not len(known):
            return
        is_open = dataset.parts[trace.rows] != TEST
        last = known[-1] if at_end or not is_open.any() else scored[is_open][-1]
        behind = panel.steps[last] - panel.steps[known]
        shown = known[(behind >= 0) & (behind < steps_shown(backtest.horizon))]
        moments, values = panel.moments[shown], panel.values[shown, target]

        # The future's line and its band start from the last value.
        curves = np.repeat(trace.future[:, target, None], 3, axis=1)
        if future and future.bounds is not None:
            own = future.series == trace.series
            curves = np.column_stack([future.answers[own, target], future.bounds[own, :, target]])
        curves = np.vstack([np.full(3, values[-1]), curves[: None if last == known[-1] else 0]])
        later = np.append(moments[-1], calendar.after(moments[-1], np.arange(1, len(curves))))
        self.future.set_points(later, curves[:, 0])
        self.band.set_curves(later, curves[:, 1], curves[:, 2], faded(style.negative, 0.3))
        self.ahead.set_points(
            *_broken(panel.steps[scored], panel.moments[scored], trace.answers[:, target])
        )
        self._pickable = trace.rows[is_open], panel.moments[scored[is_open]]

        frame = dataset, trace.series, last, target, style, future
        if frame == self._frame:
            return
        self._frame = frame
        room = np.ptp(values) or 1.0  # A wide band must not flatten the series.
        extremes = curves.clip(values.min() - 1.5 * room, values.max() + 1.5 * room)
        span = padded_range(np.append(values, extremes if future else ()), 0.08 if future else 0.2)
        margin = 0.01 * np.ptp([moments[0], later[-1]]) or 1.0
        ends = float(moments[0] - margin), float(later[-1] + margin)
        self.set_range(ends, span, padding=0)
        self.name_axis("left", dataset.targets.names[target])
        self.name_axis("bottom", panel.framing.time.title or "step")
        self._dates = ends if panel.framing.time.has_dates else None
        self._mark_dates()
        for line, (_, colour, _) in zip(
            (self.actual, self.ahead, self.future), forecast_key(dataset), strict=True
        ):
            line.set_style(colour, 1.8 if line is self.future else 1.2)
        self.actual.set_points(*_broken(panel.steps[shown], moments, values))
        starts = [backtest.entries[dataset.rows(part)[:1]] for part in range(TRAIN + 1, TEST + 1)]
        self._cuts.set_style(style.muted, dashed=True)
        self._cuts.set_segments(panel.moments[np.concatenate(starts), None], span)
        self._window.set_style(faded(style.accent, 0.7), 5)

    def show_window(self, dataset: Dataset, series: int, row: int | None) -> None:
        """Underline the steps that the network sees for this row, if it is of this series."""
        panel, entry = dataset.backtest.panel, dataset.backtest.entries[row or 0]
        steps = np.array([[-dataset.problem.window, 0]])[: int(panel.series[entry] == series)]
        low, high = self.view_box.viewRange()[1]
        moments = panel.framing.calendar.after(panel.moments[entry], steps)
        self._window.set_segments(moments, 0.99 * low + 0.01 * high)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.__dict__.get("_dates"):
            self._mark_dates()

    def _mark_dates(self) -> None:
        if self._dates:
            (low, high), width = self._dates, max(self.width() - enlarged(50), 1)
            marks = date_marks(low, high, width // enlarged(60))
            if len(marks) < 3 and (closer := date_marks(low, high, width // enlarged(40))):
                # Years are short enough to stand closer, and one mark alone gives no scale.
                marks = closer if len(closer[0][1]) == 4 else marks
            pixel = enlarged(100) / 100 * (high - low) / width
            # A label is centred on its mark, and must not run off the right edge.
            whole = [(at, text) for at, text in marks if at + 4 * len(text) * pixel < high]
            self.axes["bottom"].setTicks([whole])

    def _pick(self, point: QPointF) -> None:
        rows, moments = self._pickable
        if len(rows):
            self.picked.emit(int(rows[np.abs(moments - point.x()).argmin()]))


def _broken(steps: Rows, moments: Numbers, values: Numbers) -> tuple[Numbers, Numbers]:
    gaps = np.flatnonzero(np.diff(steps) > _LONGEST_JOINED) + 1
    return np.insert(moments, gaps, np.nan), np.insert(values, gaps, np.nan)
