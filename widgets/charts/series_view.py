"""A series with its forecasts."""

import numpy as np
from PySide6.QtCore import QPointF, Signal

from engine.analysis.plane import padded_range
from engine.data.split import TEST
from engine.views.showcase import Showcase
from widgets.charts.legend import Entry, Swatch
from widgets.charts.plot_items import Line
from widgets.charts.plots import Plot
from widgets.toolkit.text import tip
from widgets.toolkit.theme import faded, theme


def series_key() -> list[Entry]:
    style = theme()
    return [
        (Swatch.LINE, style.muted, "actual"),
        (Swatch.LINE, style.positive, "one step ahead"),
        (Swatch.LINE, style.negative, "rolled forward"),
    ]


class SeriesView(Plot):
    picked = Signal(int)  # a row

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Forecast")
        self.setToolTip(
            tip(
                "Forecast",
                "The dashes mark the end of the training rows. From there, the rolled forecast "
                "sees only its own answers.",
                "Click a step to follow its window through the network.",
            )
        )
        self._frame: object = None
        self._last_row = 0
        self.actual, self.ahead, self.rolled, self._cut, self._window = lines = [
            Line() for _ in range(5)
        ]
        for line in lines:
            self.addItem(line)
        self.pressed.connect(self._pick)

    def show_showcase(self, showcase: Showcase, target: int = 0) -> None:
        forecast, dataset, style = showcase.forecast, showcase.sample.dataset, theme()
        assert forecast is not None
        rows, name, start = forecast.rows, dataset.targets.names[target], forecast.rolled_from
        values = dataset.table[name].values
        self._last_row = int(np.sum(dataset.parts != TEST)) - 1
        span = padded_range(values[rows], 0.15)
        if (frame := (dataset, rows[0], rows[-1], target, style)) != self._frame:
            self._frame = frame
            self.name_axis("left", name)
            self.name_axis("bottom", dataset.problem.time or "step")
            end = max(rows[-1], start + len(forecast.rolled))
            marks = np.linspace(rows[0], rows[-1], 7).astype(int)[1::2].tolist()
            time = dataset.table[dataset.problem.time] if dataset.problem.time else None
            names = [
                time.text(time.values[row])[:16] if time else f"{dataset.row_number(row):,}"
                for row in marks
            ]
            self.axes["bottom"].setTicks([list(zip(marks, names, strict=True))])
            self.set_range((rows[0] - 1, end + 1), span, padding=0)
            for line, (_, colour, _) in zip(
                (self.actual, self.ahead, self.rolled), series_key(), strict=True
            ):
                line.set_style(colour, 1.6 if line is self.rolled else 1.2)
            self._cut.set_style(style.muted, dashed=True)
            self._window.set_style(faded(style.accent, 0.7), 5)
            self._cut.set_segments([[start - 0.5]], span)
            self.actual.set_points(rows, values[rows])
        self.ahead.set_points(rows, forecast.answers[:, target])
        self.rolled.set_points(start + np.arange(len(forecast.rolled)), forecast.rolled[:, target])
        row = showcase.row or 0
        self._window.set_segments(
            [[row - dataset.problem.window, row]], 0.99 * span[0] + 0.01 * span[1]
        )

    def _pick(self, point: QPointF) -> None:
        self.picked.emit(min(max(round(point.x()), 0), self._last_row))
