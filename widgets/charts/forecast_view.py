"""A forecast's chart with its choices. While the weights rest, it has the future worked out."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.analysis.traces import steps_shown
from engine.common.jobs import Each, Updates
from engine.data.split import TEST
from engine.predicting.outlook import Future, Outlook
from engine.views.snapshot import Snapshot
from widgets.charts.forecast_plot import BAND_SHARE, ForecastPlot
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, tip

_REST_MILLISECONDS = 250


class ForecastView(QWidget):
    picked = Signal(int)  # a row
    series_chosen = Signal(object)
    save_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Snapshot, int] | None = None
        self._asked: tuple[Outlook, int] | None = None  # with its horizon
        self._names: tuple[str, ...] = ()
        self.future: Future | None = None
        self.plot, self._slot = ForecastPlot(), JobSlot(self)
        self.series = Choice("Series", "Which series to draw. The score is of them all.")
        self.series.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.stretch = Choice(
            "Stretch",
            "Which stretch of a long series to draw.",
            options={True: "The end", False: "Before the test"},
        )
        self.save_button = button(
            "Save future…",
            tip("Save the future", "Every series as far as the horizon, with its band, as CSV."),
            self.save_requested.emit,
            "small",
        )
        self._note = ElidedLabel("muted")
        choices = row(grow(self.series, 3), self.stretch, grow(self._note), self.save_button)
        self.setLayout(column(choices, grow(self.plot), spacing=3))
        self._timer = QTimer(self, interval=_REST_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._work_out)
        self._slot.updated.connect(self._receive)
        self._slot.ended.connect(self._note.setText)
        self.series.chosen.connect(self.series_chosen)
        self.stretch.chosen.connect(self._draw)
        self.plot.picked.connect(self.picked)

    def show_snapshot(self, snapshot: Snapshot, target: int = 0) -> None:
        self._shown, run = (snapshot, target), snapshot.run
        horizon, framing = run.dataset.backtest.horizon, run.dataset.backtest.panel.framing
        if framing.names != self._names:
            self._names = framing.names
            self.series.set_options(dict(enumerate(f"{framing.group}: {n}" for n in framing.names)))
            self.series.setVisible(bool(framing.group))
        outlook = Outlook.shared(run)
        if self._asked != (outlook, horizon):
            self._asked, self.future = (outlook, horizon), None
            self._slot.cancel()
            self._timer.start()
        self._draw()

    def _work_out(self) -> None:
        if not (asked := self._asked) or not (asked[0].run and asked[0].run.has_trained):
            return

        def job(_: Each) -> Updates:
            yield from ((share, None) for share in asked[0].refitting())
            yield 1.0, (asked, asked[0].future(asked[1], BAND_SHARE))

        self._slot.start(job)

    def _receive(self, _: float, result: tuple[object, Future] | None) -> None:
        if result and result[0] == self._asked:
            self.future = result[1]
            self._draw()

    def _draw(self) -> None:
        if not self._shown:
            return
        (snapshot, target), dataset = self._shown, self._shown[0].run.dataset
        assert snapshot.showcase
        assert snapshot.showcase.trace
        trace, backtest = snapshot.showcase.trace, dataset.backtest
        if not self.series.view().isVisible():
            self.series.show_value(trace.series)
        tested = backtest.panel.series[backtest.entries[dataset.parts == TEST]] == trace.series
        self.stretch.setVisible(is_long := bool(tested.sum() > steps_shown(backtest.horizon) * 0.7))
        at_end = self.stretch.value or not is_long
        self.plot.show_trace(dataset, trace, self.future, target, at_end=at_end)
        self.plot.show_window(dataset, trace.series, snapshot.showcase.row)
