"""The base class of the uncertainty methods' pages, which follow the run as it trains."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.analysis.plane import Plane
from engine.data.dataset import Dataset
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.training.run import Run
from engine.uncertainty.jobs import Question
from engine.uncertainty.report import UncertaintyReport, widened
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend
from widgets.pages.job_view import JobView
from widgets.pages.page import captioned
from widgets.pages.uncertainty.charts import CalibrationChart, UncertaintyChart
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.layout import column, grow, holder, keep_room, row
from widgets.toolkit.text import label


@dataclass(frozen=True)
class Refusal:
    """Why a method cannot be shown, and perhaps the edit that would let it."""

    text: str
    remedy_title: str = ""
    remedy: Callable[[Experiment], Edit] | None = None


class UncertaintyView(JobView):
    follows_run = True
    reach = 0.35  # how far the chart extends beyond the data, as a share of the data's range

    def __init__(self, *controls: QWidget) -> None:
        super().__init__("Working it out…")
        self.report: UncertaintyReport | None = None
        self._refusal: Refusal | None = None
        self._asked: object = None
        self._dataset: Dataset | None = None
        self._plane: tuple[object, Plane] | None = None
        self.chart, self.calibration, self.legend = UncertaintyChart(), CalibrationChart(), Legend()
        self.target = Choice("Target", "Which of the predicted columns to show.")
        self.target.chosen.connect(self.refresh)
        self.calibration.restyled.connect(self.redraw)
        help = "On the dashed line it is as sure as it should be. Below it, it is too sure."
        self.left = column(self.legend, grow(self.chart, 3), spacing=0)
        self.right = column(
            grow(captioned(self.calibration, "Calibration", help)), *controls, self.target
        )
        self._picture = holder(self.left)
        charts = row(grow(self._picture, 2), grow(self.right), spacing=12)
        self._charts = holder(charts)
        keep_room(self._charts)
        body = column(self.progress, grow(self._charts), self.message, spacing=3)
        self._reason, self.remedy_button = label(wrap=True), button("", "", self._mend, "go")
        self.remedy_button.setMinimumWidth(170)
        self._sheets = QStackedWidget()
        for sheet in (body, column(self._reason, row(self.remedy_button, None), None, spacing=10)):
            self._sheets.addWidget(holder(sheet))
        self.setLayout(column(self._sheets))

    def refusal(self, run: Run) -> Refusal | None:
        return None if run.has_trained else Refusal("Press Play to train the network first.")

    def depends_on(self, snapshot: Snapshot) -> object:
        """A value that changes whenever the report must be computed again."""
        state = snapshot.run.state
        return snapshot.run.setup, snapshot.run.best_in_use or (state.counters, state.marks)

    def explain(self, report: UncertaintyReport) -> str:
        raise NotImplementedError

    def question(self, snapshot: Snapshot) -> Question:
        key = snapshot.plane, self.target.value
        if self._plane is None or self._plane[0] != key:
            self._plane = key, widened(snapshot.plane, self.reach, self.target.value)
        return Question(snapshot.run, self._plane[1], self.target.value)

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        if run.dataset is not self._dataset:
            self._dataset = run.dataset
            self.target.set_options(dict(enumerate(run.dataset.targets.names)))
            self.target.setVisible(len(run.dataset.targets.names) > 1)
            self.discard()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        self._refusal = refusal = self.refusal(snapshot.run)
        self._sheets.setCurrentIndex(refusal is not None)
        if refusal:
            self._reason.setText(f"{self.__doc__}\n\n{refusal.text}")
            self.remedy_button.setText(refusal.remedy_title)
            self.remedy_button.setVisible(refusal.remedy is not None)
            self.discard()
        elif not self.is_busy:
            self._catch_up()

    def end(self, error: str) -> None:
        super().end(error)
        if self.isVisible() and not self._refusal:
            self._catch_up()

    def leave_off(self) -> None:
        """Unfinished work is dropped, or it would slow whichever page is now in sight."""
        self.discard()

    def refresh(self) -> None:
        self._asked = None
        self._catch_up()

    def clear(self) -> None:
        self.report = self._asked = self.snapshot = None
        self._charts.hide()

    def show_result(self, result: UncertaintyReport) -> None:
        if result is not self.report:
            self.report = result
            self.redraw()

    def redraw(self) -> None:
        if (report := self.report) is None:
            return
        dataset = report.plane.dataset
        self._charts.show()
        self.calibration.show_report(report)
        self._picture.setVisible(not dataset.is_shaped)
        if not dataset.is_shaped:
            self.draw(report)
        is_slice = len(dataset.input_names) > len(report.plane.axes) and not dataset.is_shaped
        note = " The picture is a slice, with the other inputs at typical values."
        self.message.setText(f"{self.explain(report)} {report.summary}{note if is_slice else ''}")

    def draw(self, report: UncertaintyReport) -> None:
        self.legend.show_entries(self.chart.show_report(report, self.target.value))

    def _catch_up(self) -> None:
        if (
            self.snapshot
            and (asked := (self.depends_on(self.snapshot), self.snapshot.plane)) != self._asked
        ):
            self._asked = asked
            self.start()

    def _mend(self) -> None:
        if self._refusal and self._refusal.remedy:
            self.edited.emit(self._refusal.remedy)
