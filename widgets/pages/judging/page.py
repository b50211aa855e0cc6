"""The Judge page: scores beside the baseline, charts of the errors, and the worst rows."""

import numpy as np

from engine.analysis.cut_offs import CutOffs
from engine.analysis.judging import Judgement, baselines
from engine.common.words import counted
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments import editing
from engine.experiments.decision import USUAL_CUT_OFF, Decision
from engine.experiments.training import Training
from engine.training.run import Run
from engine.views.queries import Judged, JudgeQuery, Query
from engine.views.snapshot import Snapshot
from widgets.charts.bars import Bars
from widgets.charts.confusion import ConfusionMatrix
from widgets.charts.judgement_charts import PrecisionRecallChart, RocChart, ScatterChart
from widgets.pages.judging.cut_off import CutOffControls
from widgets.pages.page import Page, captioned
from widgets.pages.photos.answers import has_gallery, judged_pictures
from widgets.pages.photos.gallery import Gallery
from widgets.panels.split_note import SplitNote
from widgets.toolkit.controls import Choice, Tick
from widgets.toolkit.forms import field_tip
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import ElidedLabel, label, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.wording import in_units, number, score_text, target_spreads

_PARTS = {VALIDATION: "Validation rows", TRAIN: "Training rows", TEST: "Test rows"}
_DRAG_HELP = (
    "For two classes, the dot is the cut-off and the ring 0.5. With Cut-off ticked, drag the dot "
    "on any rows but the test rows."
)
_MOST_ROWS, _MOST_POOLED = 500, 4000


class JudgePage(Page):
    def __init__(self) -> None:
        super().__init__()
        self._snapshot: Snapshot | None = None
        self._names: object = None
        self._run: Run | None = None
        self._decision = Decision()
        self._wanted_part = VALIDATION
        self.part = Choice(
            "Which rows to judge",
            "Keep the test rows for one look at the very end.",
            options=_PARTS,
        )
        self.target = Choice("Target", "Which of the predicted columns to judge.")
        self.summary = label(wrap=True)
        self.split_note = SplitNote()
        self.split_note.edited.connect(self.edited)
        self.balance = Tick("Balance classes", field_tip(Training, "class_weights"))
        self.deciding = Tick(
            "Cut-off",
            tip(
                "Cut-off and costs",
                "Show the controls that set how likely the second class must be to be predicted: "
                "by hand, or from the costs of the two errors.",
            ),
        )
        self.decision, self.precision_recall = CutOffControls(), PrecisionRecallChart()
        self._precision_caption = ElidedLabel("muted")
        self.confusion, self.roc, self.importance = ConfusionMatrix(), RocChart(), Bars()
        self.fit = ScatterChart("Predicted against actual")
        self.residuals = ScatterChart("Residuals")
        self.rows = TextTable("Rows")
        self.gallery = Gallery("Pictures", 112)
        self.gallery.setMinimumHeight(100)
        self._rows_caption = ElidedLabel("muted")
        self._rows_heading = holder(row(grow(self._rows_caption), self.gallery.controls))
        self._roc_caption = ElidedLabel("muted")
        self.rows.setToolTip(tip("Rows", "Look at the worst for typing errors and wrong labels."))
        self._class_charts = (
            captioned(
                self.confusion,
                "Confusion matrix",
                "Click a cell for its rows.",
            ),
            captioned(
                self.roc,
                "ROC",
                "Each class against the rest, at every threshold. Guessing follows the dashes; the "
                "area under a perfect curve is 1. " + _DRAG_HELP,
                self._roc_caption,
            ),
        )
        self._precision_chart = captioned(
            self.precision_recall,
            "Precision against recall",
            "Of the second class, at every cut-off. Guessing follows the dashes. " + _DRAG_HELP,
            self._precision_caption,
        )
        self._number_charts = (
            captioned(
                self.fit,
                "Predicted against actual",
                "Perfect is on the dashes.",
            ),
            captioned(
                self.residuals,
                "Residuals",
                "A pattern here is something left to learn.",
            ),
        )
        self._importance_chart = importance = captioned(
            self.importance,
            "Score lost if shuffled",
            "How far the score falls when this input is shuffled among the rows. Inputs that say "
            "the same thing can each look unimportant.",
        )
        every_chart = *self._class_charts, self._precision_chart, *self._number_charts, importance
        charts = row(*map(grow, every_chart, (7, 5, 5, 6, 6, 4)), spacing=14)
        choices = column(row(self.part, self.target), self.balance, self.deciding, None, spacing=3)
        heading = row(choices, grow(column(self.summary, self.split_note, spacing=0)), spacing=14)
        layout = column(
            heading,
            grow(charts, 3),
            self._rows_heading,
            grow(self.rows, 2),
            grow(self.gallery, 2),
            self.decision,
            spacing=5,
        )
        self.rows.setMinimumHeight(70)
        self.setLayout(layout)
        for widget in self._number_charts:
            widget.hide()
        self.part.chosen.connect(self._choose_part)
        self.target.chosen.connect(self.query_changed)
        self.confusion.chosen.connect(self._choose_cell)
        self.deciding.chosen.connect(self._arrange)
        self.decision.edited.connect(self.edited)
        for chart in (self.roc, self.precision_recall):
            chart.cut_off_chosen.connect(self.decision.choose)
        self.balance.clicked.connect(self._balance)

    @property
    def query(self) -> Query:
        return JudgeQuery(self.part.value, self.target.value)

    def show_run(self, run: Run) -> None:
        setup = run.setup
        dataset, has_classes = setup.dataset, setup.dataset.has_classes
        for part in _PARTS:
            rows = len(dataset.rows(part))
            self.part.explain(part, counted(rows, "row"), enabled=rows > 0)
        names = dataset.targets.names, dataset.input_names, setup.experiment.data.builtin
        if names != self._names:
            self._names, self._wanted_part = names, VALIDATION
            self.target.set_options(
                {None: "All"}
                if dataset.targets.are_alike
                else dict(enumerate(dataset.targets.names))
            )
        self.part.show_value(self._wanted_part if len(dataset.rows(self._wanted_part)) else TRAIN)
        self.target.setVisible(self.target.count() > 1)
        self.balance.setChecked(setup.experiment.training.class_weights != "equal")
        for widget in (self.balance, *self._class_charts):
            widget.setVisible(has_classes)
        for widget in self._number_charts:
            widget.setVisible(not has_classes)
        self.deciding.setVisible(is_binary := len(dataset.targets.classes) == 2)
        if is_binary:
            self.decision.show_run(run)
        self._run, decision = run, setup.decision
        self._arrange()
        if decision != self._decision:
            self._decision = decision
            # The answers are the same, so a dragged marker need not wait for the next snapshot.
            if self._snapshot and self._snapshot.run.dataset is dataset and self.isVisible():
                self._draw()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._draw()

    def _choose_part(self, part: int) -> None:
        self._wanted_part = part
        self._arrange()
        self.query_changed.emit()

    def _choose_cell(self) -> None:
        if self.confusion.cell:  # Its rows need the room of the cut-off's controls.
            self.deciding.setChecked(False)
            self._arrange()
        self._draw()

    def _arrange(self) -> None:
        """The cut-off's controls and second curve take the place of the rows and the inputs."""
        is_deciding = self.deciding.isChecked() and not self.deciding.isHidden()
        is_shaped = self._run is not None and self._run.dataset.is_shaped
        has_pictures = self._run is not None and has_gallery(self._run.dataset)
        if not has_pictures:
            self.gallery.show_answers(None)
        shown = {
            self.rows: not (is_deciding or has_pictures),
            self.gallery: has_pictures and not is_deciding,
            self._rows_heading: not is_deciding,
            self._importance_chart: not (is_deciding or is_shaped),
            self._precision_chart: is_deciding,
            self.decision: is_deciding,
        }
        for widget in sorted(shown, key=shown.__getitem__):  # Hide first, or the window may grow.
            widget.setVisible(shown[widget])
        for chart in (self.roc, self.precision_recall):
            chart.set_draggable(is_deciding and self.part.value != TEST)

    def _draw(self) -> None:
        if self._snapshot is None or not isinstance(judged := self._snapshot.finding, Judged):
            return
        judgement = judged.judgement.decided(self._decision)
        weights = self._snapshot.run.describe_weights()
        trivials, target = baselines(judgement.dataset, judgement.rows), self.target.value
        if judgement.dataset.has_classes:
            judgement = judgement.of_target(min(target or 0, len(judgement.actual.T) - 1))
            ours, *theirs = (
                _accuracy_text(each, judgement.target) for each in (judgement, *trivials)
            )
            if len(judgement.dataset.targets.classes) == 2:
                self._show_cut_off(judgement, judged.validation)
            if judgement.cut_off != USUAL_CUT_OFF:
                ours += f" at cut-off {number(judgement.cut_off)}"
            self.confusion.show_judgement(judgement)
            self._roc_caption.setText(
                f"ROC area {score_text('area', self.roc.show_judgement(judgement))}"
            )
            self.importance.show_bars(judged.importance, ".1%")
        else:
            ours, *theirs = (
                f"R² {score_text('r2', each.r2(target))}, RMSE {number(each.rmse(target), 4)}"
                for each in (judgement, *trivials)
            )
            name = "value" if target is None else judgement.dataset.targets.names[target]
            some = np.s_[:: judgement.actual.size // _MOST_POOLED * 2 + 1]
            actual, answers = (
                each.ravel()[some] if target is None else each[:, target]
                for each in (judgement.actual, judgement.answers)
            )
            self.fit.show_fit(name, actual, answers)
            self.residuals.show_residuals(actual, answers)
            for chart in (self.fit, self.residuals):
                chart.name_rows(judgement, are_pooled=target is None)
            self.importance.show_bars(judged.importance, ".3f")
        run = self._snapshot.run
        ahead = f", {run.dataset.backtest.distance}" if run.dataset.problem.horizon else ""
        lines = [f"With {weights}{ahead}: {ours}"]
        for trivial, scores in zip(trivials, theirs, strict=True):
            is_better = run.has_trained and (judgement.score or 0) < (trivial.score or 0)
            lines.append(
                f"{trivial.baseline_title}: {scores}{', which is better' if is_better else ''}"
            )
        if self._decision.among(run.dataset.targets.classes).has_costs:
            lines[1:] = [self._cheapest_guess(judgement, run)]  # Accuracy is no longer the aim.
        self.summary.setText("\n".join(lines))
        self.split_note.show_rule(run.dataset.split.rule, self.part.value)
        self._list_rows(judgement, target)

    def _cheapest_guess(self, judgement: Judgement, run: Run) -> str:
        cut_offs = judgement.cut_offs()
        guesses = cut_offs.costs(self._decision)[[0, -1]]
        name, cost = judgement.classes[guesses.argmin()], float(guesses.min())
        ours = cut_offs.cost_at(judgement.cut_off, self._decision)
        verdict = ", which is better" if run.has_trained and cost < ours else ""
        return f"Cost a row {number(ours)}. Always guessing {name}: {number(cost)}{verdict}"

    def _show_cut_off(self, judgement: Judgement, validation: CutOffs | None) -> None:
        cut_offs = judgement.cut_offs()
        self.decision.show_costs(cut_offs, validation)
        average = self.precision_recall.show_cut_offs(cut_offs, judgement.cut_off)
        self._precision_caption.setText(f"Average precision {score_text('area', average)}")

    def _list_rows(self, judgement: Judgement, target: int | None) -> None:
        dataset, classes = judgement.dataset, judgement.classes
        cell = self.confusion.cell if classes else None
        indices = judgement.worst_first(target, cell)
        caption = (
            f"{counted(len(indices), 'picture' if has_gallery(dataset) else 'row')}, worst first"
        )
        self._rows_caption.setText(
            f"{classes[cell[0]]} taken for {classes[cell[1]]}: {caption}" if cell else caption
        )
        if has_gallery(dataset) and self._snapshot:
            model = self._snapshot.run.model()
            self.gallery.show_answers(judged_pictures(model, judgement, indices[:_MOST_ROWS]))
            return
        ids = [each.name for each in dataset.table.columns if each.kind in ("id", "text")][:2]
        names = (
            (*ids, *dataset.problem.places) if dataset.is_shaped else (*ids, *dataset.input_names)
        )
        columns = [dataset.table[name] for name in dict.fromkeys(names) if name in dataset.table]
        kinds = (
            ["RMSE"]
            if target is None
            else ["actual", "predicted", "sure" if classes else "residual"]
        )

        def text(line: int, field: int) -> str:
            index = indices[line]
            answer = judgement.answers[index]
            actual = judgement.actual[index]
            row = judgement.rows[index]
            if field > len(kinds):
                shown = columns[field - len(kinds) - 1]
                return shown.text(
                    shown.values[row]
                    if shown.labels or shown.kind == "id"
                    else float(f"{shown.values[row]:.7g}")
                )
            if target is None:
                verdict = [number(float(np.sqrt(np.square(answer - actual).mean())))]
            elif classes:
                was, taken = judgement.actual_classes[index], judgement.predicted_classes[index]
                verdict = [classes[was], classes[taken], f"{judgement.chances[index, taken]:.0%}"]
            else:
                true, said = actual[target], answer[target]
                spread = target_spreads(dataset.signature)[target]
                verdict = [in_units(each, spread) for each in (true, said, true - said)]
            return (str(dataset.row_number(row)), *verdict)[field]

        headings = ["row", *kinds, *(each.name for each in columns)]
        self.rows.show_rows(headings, min(len(indices), _MOST_ROWS), text)

    def _balance(self) -> None:
        weights = "balanced" if self.balance.isChecked() else "equal"
        self.edited.emit(
            lambda experiment: editing.change(experiment, "training", class_weights=weights)
        )


def _accuracy_text(judgement: Judgement, target: int) -> str:
    text = f"accuracy {score_text('accuracy', judgement.accuracy(target))}"
    if len(judgement.dataset.targets.names) == 1:
        return text
    return f"{text} (mean {score_text('accuracy', judgement.score)})"
