"""The Predict page: type a row, or see a file's predictions."""

import functools
import itertools
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from engine.analysis.prediction import Prediction, latest_window
from engine.data.dataset import Dataset
from engine.data.formulas import subscripted
from engine.data.split import TRAIN
from engine.files.predictions import PredictedFile
from engine.words import counted, listed
from widgets.controls import Choice, button
from widgets.judging.bars import Bars
from widgets.layout import column, grow, holder, row, scrolled
from widgets.sliders import ValueSlider
from widgets.text import ElidedLabel, label, set_style, tip
from widgets.text_table import TextTable
from widgets.wording import class_name, in_units, number, target_spreads

_MOST_FIELDS = 200


class PredictPage(QWidget):
    changed = Signal()  # the typed row or the threshold
    interval_requested = Signal()
    open_requested = Signal()
    save_requested = Signal()
    close_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._inputs: object = None
        self.fields: dict[str, QLineEdit] = {}
        self._form, self._form_note = scrolled(QWidget()), label(style="muted", wrap=True)
        self._target = ElidedLabel("muted")
        self.answer = ElidedLabel("figure")
        self.chances = Bars()
        self.chances.setAccessibleName("Probabilities")
        self.chances.setMinimumHeight(19)
        self._form.setMinimumHeight(54)
        self.notice = label(style="warning", wrap=True)
        help = tip(
            "Confidence threshold", "If no class is at least this likely, the answer is “not sure”."
        )
        shares = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
        self.threshold = ValueSlider("“Not sure” below", help, shares, {0: "off"}, one_line=True)
        self.threshold.title.setFixedWidth(108)
        self.threshold.setFixedWidth(250)
        self.threshold.show_value(0)
        self.threshold.chosen.connect(self.changed)

        self.interval = Choice(
            "Interval",
            "Where the true value should lie: by the mixture, or else by Laplace.",
            options={0: "No interval"}
            | {p: f"{p:.0%} interval" for p in (0.5, 0.8, 0.9, 0.95, 0.99)},
        )
        self.interval.chosen.connect(self.interval_requested)
        self.bounds = ElidedLabel()
        self.update_button = button(
            "Update the interval", "The weights have changed.", self.interval_requested.emit, "link"
        )

        open_tip = tip(
            "Predict for a file",
            "It needs the input columns, in any order. Others are carried along.",
        )
        self.open_button = button("Predict for a file…", open_tip, self.open_requested.emit)
        self.save_button = button(
            "Save as CSV…", "Save the rows with their predictions.", self.save_requested.emit
        )
        self.file_note = label(style="muted", wrap=True)
        self._file_warning = label(style="warning", wrap=True)
        self.close_button = button("Type a row", "Close the file.", self.close_requested.emit)
        self._weights = ElidedLabel("muted")
        self._weights.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.table = TextTable("Predictions")

        answer = column(
            self._target,
            self.answer,
            self.bounds,
            row(self.update_button, None),
            self.notice,
            grow(self.chances),
        )
        answer.addStretch(0)
        self._answer_side = holder(answer)
        self._typing = holder(
            row(grow(column(self._form_note, self._form)), grow(self._answer_side), spacing=24)
        )
        self._layout = column(
            row(self.open_button, self.save_button, self.close_button, None),
            grow(self._typing),
            self.file_note,
            self._file_warning,
            grow(self.table),
            row(self.interval, self.threshold, grow(self._weights)),
        )
        self._layout.insertStretch(5, 0)
        self.table.setMinimumHeight(90)
        self.setLayout(self._layout)
        self.show_file(None)

    @property
    def typed(self) -> dict[str, str]:
        return {name: field.text() for name, field in self.fields.items()}

    @property
    def share(self) -> float:
        """Of the interval that is wanted, or 0."""
        return 0 if self.interval.isHidden() else float(self.interval.value)

    def show_dataset(self, dataset: Dataset) -> None:
        self.threshold.setVisible(dataset.has_classes)
        self.interval.setVisible(not dataset.has_classes and dataset.task != "reconstruction")
        if dataset is self._dataset:
            return
        self._dataset, latest = dataset, latest_window(dataset) if dataset.goal.series else {}
        self._target.setText(f"{'Next' if latest else 'Predicted'} {listed(dataset.targets.names)}")
        inputs = [(e.name, e.categories, latest.get(e.name)) for e in dataset.inputs.inputs]
        if inputs == self._inputs:
            return
        self._inputs, self.fields, form = inputs, {}, QFormLayout()
        form.setContentsMargins(0, 0, 8, 0)
        form.setVerticalSpacing(5)
        fits = len(inputs) <= _MOST_FIELDS and (bool(latest) or not dataset.is_shaped)
        for widget in (self._answer_side, self._form):
            widget.setVisible(fits)
        self._layout.setStretchFactor(self._typing, fits)
        self.close_button.setText("Type a row" if fits else "Close")
        self._form_note.setText(
            "These rows are too long to type. Open a file, or drop an image or a folder here."
            if not fits
            else "The latest values, newest first."
            if latest
            else "Type a row. An empty box is a gap."
        )
        for each in dataset.inputs.inputs[:: -1 if latest else 1] if fits else ():
            control: QWidget
            if each.categories:
                control = Choice(each.name, options={name: name for name in each.categories})
                control.setEditable(True)
                control.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
                control.setCurrentIndex(int(each.typical))
                field = control.lineEdit() or QLineEdit()
                hint = "Choose a category, or type another."
            else:
                text = f"{latest[each.name]:.10g}" if latest else f"{each.typical:.5g}"
                control = field = QLineEdit(text.replace(".", dataset.table.format.decimal or "."))
                known = np.append(
                    dataset.table[each.name].take(dataset.rows(TRAIN)).present, each.typical
                )
                hint = f"In training: {number(known.min(), 5)} to {number(known.max(), 5)}."
            control.setToolTip(tip(each.name, hint))
            control.setAccessibleName(each.name)
            field.textChanged.connect(self.changed)
            self.fields[each.name] = field
            form.addRow(label(subscripted(each.name)[:28]), control)
        content = holder(form)
        content.setObjectName("scrolled")
        self._form.setWidget(content)

    def show_weights(self, weights: str) -> None:
        self._weights.setText(f"Using {weights}")

    def show_answer(self, prediction: Prediction) -> None:
        targets, values = prediction.dataset.targets, prediction.answers[0]
        spreads = target_spreads(prediction.dataset)
        if targets.classes:
            self.answer.setText(
                class_name(prediction.columns(self.threshold.value)["prediction"][0])
            )
        else:
            self.answer.setText(",  ".join(map(in_units, values[:20], spreads)))
        bounds = () if prediction.bounds is None else prediction.bounds[0].T[:20]
        self.bounds.setText(
            ",  ".join(
                f"{in_units(a, spread)} to {in_units(b, spread)}"
                for (a, b), spread in zip(bounds, spreads, strict=False)
            )
        )
        self.bounds.setVisible(len(bounds) > 0)
        self.update_button.setVisible(self.share > 0 and not len(bounds))
        self.chances.show_bars(
            dict(zip(map(class_name, targets.classes), values.tolist(), strict=False)),
            ".1%",
            full=1,
        )
        self.notice.setText(" ".join(prediction.notices)[:400])
        self.notice.setVisible(bool(prediction.notices))

    def show_refusal(self, message: str) -> None:
        self.answer.setText("–")
        self.bounds.hide()
        self.notice.show()
        self.chances.show_bars({}, "")
        self.notice.setText(message)

    def show_file(self, predicted: PredictedFile | None, note: str = "") -> None:
        for widget in (self.table, self.file_note, self.save_button, self.close_button):
            widget.setVisible(predicted is not None)
        self._typing.setVisible(predicted is None)
        self._file_warning.hide()
        if predicted is None:
            return
        prediction = predicted.prediction
        columns = _shown_columns(predicted, self.threshold.value)
        headings, cells = zip(*columns, strict=True)
        rows = len(prediction.answers)
        self.table.show_rows(headings, rows, lambda row, column: cells[column](row))
        if prediction.dataset.goal.series:  # The first rows have no prediction.
            self.table.scrollToBottom()
        self.file_note.setText(f"{counted(rows, 'row')} of {note}")
        notices = " ".join(prediction.notices)
        self._file_warning.setText(notices[:400])
        self._file_warning.setToolTip(tip("Notices", *prediction.notices))
        self._file_warning.setVisible(bool(notices))
        set_style(self._file_warning, "warning" if prediction.doubts else "muted")


def _shown_columns(
    predicted: PredictedFile, threshold: float
) -> list[tuple[str, Callable[[int], str]]]:
    """The predictions come first here, where they are in sight, and with fewer digits."""
    prediction, own = predicted.prediction, len(predicted.cells)
    texts, has_classes = list(predicted.columns(threshold).items()), prediction.dataset.has_classes

    def rounded(cells: list[str], spread: float, row: int) -> str:
        if not cells[row]:
            return ""
        return f"{float(cells[row]):.1%}" if has_classes else in_units(float(cells[row]), spread)

    labels, figures = texts[own : own + has_classes], texts[own + has_classes :]
    spreads = itertools.cycle(target_spreads(prediction.dataset))
    doubts = [("check", lambda row: prediction.doubts.get(row, ""))] if prediction.doubts else []
    return [
        *((name, cells.__getitem__) for name, cells in labels),
        *((name, functools.partial(rounded, cells, next(spreads))) for name, cells in figures),
        *doubts,
        *((name, cells.__getitem__) for name, cells in texts[:own]),
    ]
