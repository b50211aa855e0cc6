"""The Judge page: scores beside the baseline, charts of the errors, and the worst rows."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from engine import editing
from engine.analysis.judging import Judgement, baseline
from engine.analysis.snapshot import Snapshot
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.data.table import counted
from engine.experiment import Training
from engine.training.run import Setup
from widgets.controls import Choice, column, holder, row
from widgets.forms import field_tip
from widgets.judging.bars import Bars
from widgets.judging.charts import RocChart, ScatterChart
from widgets.judging.confusion import ConfusionMatrix
from widgets.text import ElidedLabel, label, number, score_text, tip
from widgets.text_table import TextTable

_PARTS = {VALIDATION: "Validation rows", TRAIN: "Training rows", TEST: "Test rows"}
_MOST_ROWS = 500


def _captioned(caption: QLabel, chart: QWidget, title: str, help: str) -> QWidget:
    caption.setText(title)
    layout = column(caption, chart, spacing=2)
    layout.setStretch(1, 1)
    widget = holder(layout)
    widget.setToolTip(tip(title, help))
    return widget


class JudgePage(QWidget):
    edited = Signal(object)
    part_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._snapshot: Snapshot | None = None
        self._names: object = None
        self.part, self.target, self.summary = Choice(_PARTS), Choice(), label(wrap=True)
        self.part.setToolTip(
            tip("Which rows to judge", "Keep the test rows for one look at the very end.")
        )
        self.target.setToolTip(tip("Target", "Which of the predicted columns to judge."))
        self.balance = QCheckBox("Balance classes")
        self.balance.setToolTip(field_tip(Training, "class_weights"))
        self.balance.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.confusion, self.roc, self.importance = ConfusionMatrix(), RocChart(), Bars()
        self.fit, self.residuals = (
            ScatterChart("Predicted against actual"),
            ScatterChart("Residuals"),
        )
        self.importance.setAccessibleName("Importance")
        self.rows, self._rows_caption, self._roc_caption = (
            TextTable("Rows"),
            ElidedLabel("muted"),
            ElidedLabel("muted"),
        )
        self.rows.setToolTip(tip("Rows", "Look at the worst for typing errors and wrong labels."))
        self._class_charts = (
            _captioned(
                ElidedLabel("muted"),
                self.confusion,
                "Confusion matrix",
                "Click a cell for its rows.",
            ),
            _captioned(
                self._roc_caption,
                self.roc,
                "ROC",
                "Each class against the rest, at every threshold. Guessing follows the dashes; the "
                "area under a perfect curve is 1.",
            ),
        )
        self._number_charts = (
            _captioned(
                ElidedLabel("muted"),
                self.fit,
                "Predicted against actual",
                "Perfect is on the dashes.",
            ),
            _captioned(
                ElidedLabel("muted"),
                self.residuals,
                "Residuals",
                "A pattern here is something left to learn.",
            ),
        )
        importance = _captioned(
            ElidedLabel("muted"),
            self.importance,
            "Importance",
            "How far the score falls when this input is shuffled among the rows. Inputs that say "
            "the same thing can each look unimportant.",
        )
        charts = row(*self._class_charts, *self._number_charts, importance, spacing=14)
        for place, stretch in enumerate((7, 5, 6, 6, 4)):
            charts.setStretch(place, stretch)
        heading = row(self.part, self.target, self.summary, self.balance, spacing=10)
        heading.setStretch(2, 1)
        layout = column(heading, charts, self._rows_caption, self.rows, spacing=5)
        layout.setStretch(1, 3)
        layout.setStretch(3, 2)
        self.rows.setMinimumHeight(70)
        self.setLayout(layout)
        for widget in self._number_charts:
            widget.hide()
        self.part.chosen.connect(self.part_chosen)
        self.target.chosen.connect(self._draw)
        self.confusion.chosen.connect(self._draw)
        self.balance.clicked.connect(self._balance)

    def show_setup(self, setup: Setup) -> None:
        dataset, has_classes = setup.dataset, setup.dataset.task == "classification"
        for part in _PARTS:
            rows = len(dataset.rows(part))
            self.part.explain(part, counted(rows, "row"), enabled=rows > 0)
        names = dataset.targets.names, dataset.input_names, setup.experiment.data.builtin
        if names != self._names or not len(dataset.rows(self.part.value)):
            self._names = names
            self.part.show_value(VALIDATION if len(dataset.rows(VALIDATION)) else TRAIN)
            self.target.set_options(dict(enumerate(dataset.targets.names)))
            self.part_chosen.emit()
        self.target.setVisible(len(dataset.targets.names) > 1)
        self.balance.setChecked(setup.experiment.training.class_weights != "equal")
        for widget in (self.balance, *self._class_charts):
            widget.setVisible(has_classes)
        for widget in self._number_charts:
            widget.setVisible(not has_classes)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.judgement:
            self._snapshot = snapshot
            self._draw()

    def _draw(self) -> None:
        if self._snapshot is None or (judgement := self._snapshot.judgement) is None:
            return
        trivial, target = baseline(judgement.dataset, judgement.rows), self.target.value
        if judgement.dataset.task == "classification":
            ours, theirs = (
                f"accuracy {score_text('accuracy', each.score)}" for each in (judgement, trivial)
            )
            self.confusion.show_judgement(judgement)
            self._roc_caption.setText(
                f"ROC, area {score_text('area', self.roc.show_judgement(judgement))}"
            )
            self.importance.show_bars(self._snapshot.importance, ".1%")
        else:
            ours, theirs = (
                f"R² {score_text('r2', each.r2(target))}, RMSE {number(each.rmse(target), 4)}"
                for each in (judgement, trivial)
            )
            self.fit.show_fit(judgement.actual[:, target], judgement.answers[:, target])
            self.residuals.show_residuals(judgement.actual[:, target], judgement.answers[:, target])
            self.importance.show_bars(self._snapshot.importance, ".3f")
        self.summary.setText(f"Network: {ours}\n{trivial.constant_answer}: {theirs}")
        self._list_rows(judgement, target)

    def _list_rows(self, judgement: Judgement, target: int) -> None:
        dataset, classes = judgement.dataset, judgement.dataset.targets.classes
        cell = self.confusion.cell if classes else None
        places = judgement.worst_first(target, cell)
        caption = f"{counted(len(places), 'row')}, worst first"
        self._rows_caption.setText(
            f"{classes[cell[0]]} taken for {classes[cell[1]]}: {caption}" if cell else caption
        )
        columns = [dataset.table[name] for name in dataset.input_names]

        def text(line: int, field: int) -> str:
            place = places[line]
            answer, actual, row = (
                judgement.answers[place],
                judgement.actual[place, target],
                judgement.rows[place],
            )
            if field > 3:
                value = columns[field - 4].values[row]
                return columns[field - 4].text(
                    value if columns[field - 4].labels else float(f"{value:.7g}")
                )
            if classes:
                verdict = classes[int(actual)], classes[answer.argmax()], f"{answer.max():.0%}"
            else:
                verdict = (
                    number(actual, 5),
                    number(answer[target], 5),
                    number(answer[target] - actual),
                )
            return (str(dataset.row_number(row)), *verdict)[field]

        headings = [
            "row",
            "actual",
            "predicted",
            "sure" if classes else "error",
            *dataset.input_names,
        ]
        self.rows.show_rows(headings, min(len(places), _MOST_ROWS), text)

    def _balance(self) -> None:
        weights = "balanced" if self.balance.isChecked() else "equal"
        self.edited.emit(
            lambda experiment: editing.change(experiment, "training", class_weights=weights)
        )
