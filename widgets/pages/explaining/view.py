"""The base class of the pages that explain one row, and follow the run as it trains."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.analysis.explaining.factors import Factor, factors_of
from engine.analysis.explaining.outcome import Outcome
from engine.common.jobs import Job, Updates
from engine.data.dataset import Dataset
from engine.models.predictor import Predictor
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.pages.explaining.row_picker import RowPicker
from widgets.pages.explaining.scenario import Scenario
from widgets.pages.job_view import JobView
from widgets.toolkit.controls import Choice
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import grow, row
from widgets.toolkit.wording import class_names, in_units, target_spreads


class ExplainingView(JobView):
    follows_run = True

    def __init__(self, scenario: Scenario) -> None:
        super().__init__("Working it out…")
        self.scenario, self.picker = scenario, RowPicker(scenario)
        self.outcome = Choice("What to explain", "A target, or the probability of a class.")
        self.outcome.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.outcome.setMaximumWidth(190)
        self._dataset: Dataset | None = None
        self._outcomes: dict[Outcome, str] = {}
        self._asked: object = None
        self._model: tuple[object, Predictor] | None = None
        # Finding each column's range takes a while in a wide table, so it is a job of its own.
        self._survey, self._is_surveying = JobSlot(self), False
        self._survey.updated.connect(lambda _, found: self._take_factors(*found))
        self.outcome.chosen.connect(self.catch_up)
        self.picker.picked.connect(self.catch_up)
        self.picker.refused.connect(self.message.setText)

    def heading(self, *more: QWidget) -> QBoxLayout:
        return row(grow(self.picker), self.outcome, *more, spacing=4)

    def outcomes(self, dataset: Dataset) -> dict[Outcome, str]:
        """What can be explained, with the default first. Of two classes that is the second."""
        targets = dataset.targets
        if not targets.class_lists:
            return {Outcome(n): name for n, name in enumerate(targets.names)}
        return {
            Outcome(target, index): name
            for target in range(len(targets.names))
            for names in [list(enumerate(class_names(targets, target)))]
            for index, name in (names[::-1] if len(names) == 2 else names)
        }

    def show_scenario(self) -> None:
        """Show the row's values at once, while the rest is being worked out."""
        self.picker.show_scenario()

    @property
    def model(self) -> Predictor:
        """The same object for as long as the weights are the same. Only jobs may run it."""
        assert self.snapshot
        run = self.snapshot.run
        key = run.setup, run.fit or run.best_in_use or (run.state.counters, run.state.marks)
        if self._model is None or self._model[0] != key:
            self._model = key, run.final_model()
        return self._model[1]

    def title_of(self, outcome: Outcome) -> str:
        assert self.snapshot
        targets = self.snapshot.run.dataset.targets
        name = targets.names[outcome.target]
        if outcome.class_index is None:
            return f"Predicted {name}"
        kind = "Chance" if self.model.gives_probabilities else "Score"
        return f"{kind} that {name} is {targets.classes_of(outcome.target)[outcome.class_index]}"

    def spell(self, outcome: Outcome, value: float) -> str:
        assert self._dataset
        if self._dataset.has_classes:
            return f"{value:z.1%}".replace("-", "−")
        return in_units(value, target_spreads(self._dataset.signature)[outcome.target])

    def weights_note(self) -> str:
        assert self.snapshot
        run = self.snapshot.run
        return f"Using {self.model.origin}" + ("." if run.has_trained else ": press Play.")

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        if run.dataset is not self._dataset:
            self._dataset = run.dataset
            self.discard()

    def discard(self) -> None:
        self._asked = self.snapshot = None
        self._is_surveying = False
        super().discard()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if (dataset := snapshot.run.dataset) is not self._dataset:
            return
        super().show_snapshot(snapshot)
        if self.scenario.dataset is not dataset and not self._is_surveying:
            self._is_surveying = True
            self._survey.start(_surveying(dataset))
        if (outcomes := self.outcomes(dataset)) != self._outcomes:
            self._outcomes = outcomes
            self.outcome.set_options(outcomes)
        self.outcome.setVisible(len(outcomes) > 1)
        self.catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def leave_off(self) -> None:
        self._asked = None
        self._slot.cancel()

    def end(self, error: str) -> None:
        super().end(error)
        self.catch_up()

    def refresh(self) -> None:
        self._asked = None
        self.catch_up()

    def catch_up(self) -> None:
        """Start a job if the weights, the outcome or the row have changed since the last."""
        if self.snapshot is None or self.scenario.dataset is not self._dataset:
            return
        self.show_scenario()
        question = self.model, self.outcome.value, self.scenario.cells.tobytes()
        if self.isVisible() and not self.is_busy and question != self._asked:
            self._asked = question
            self.start()

    def _take_factors(self, dataset: Dataset, factors: list[Factor]) -> None:
        if dataset is self._dataset:
            self.scenario.use(dataset, factors)
            self.catch_up()


def _surveying(dataset: Dataset) -> Job:
    def job(_: object) -> Updates:
        yield 1, (dataset, factors_of(dataset))

    return job
