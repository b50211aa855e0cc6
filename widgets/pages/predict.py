"""The Predict page: type a row, or see a file's predictions."""

import functools
import itertools
import textwrap
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from engine.common.numerics import Numbers
from engine.common.words import counted, listed
from engine.data.formulas import subscripted
from engine.data.labels import EMPTY
from engine.data.signature import Signature
from engine.predicting.rows import GroupPrediction, Prediction
from widgets.charts.bars import Bars
from widgets.pages.photos.gallery import Answered, Gallery
from widgets.toolkit.controls import Choice, Tick, button
from widgets.toolkit.fitting import two_lines
from widgets.toolkit.layout import column, grow, holder, row, scrolled
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import ElidedLabel, label, set_style, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.wording import class_name, in_units, number, target_spreads

if TYPE_CHECKING:
    from engine.predicting.files import PredictedFile

_MOST_FIELDS, _NAME_WIDTH = 200, 160


class PredictPage(QWidget):
    changed = Signal()  # the typed row or the threshold
    interval_requested = Signal()
    open_requested = Signal()
    folder_requested = Signal()
    future_requested = Signal()
    save_requested = Signal()
    columns_requested = Signal()
    close_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.signature: Signature | None = None
        self._rows = 0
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
            "Where the true value should lie, going by the errors on the validation rows.",
            options={0: "No interval"}
            | {p: f"{p:.0%} interval" for p in (0.5, 0.8, 0.9, 0.95, 0.99)},
        )
        self.interval.chosen.connect(self.interval_requested)
        self.bounds = ElidedLabel()

        open_tip = tip(
            "Predict for a file",
            "It needs the input columns, in any order. Others are carried along.",
        )
        self.open_button = button("Predict for a file…", open_tip, self.open_requested.emit)
        self.folder_button = button(
            "For a folder…", "Predict for every image in a folder.", self.folder_requested.emit
        )
        future_tip = tip("Forecast", "Go on from the end of the data, as far as the horizon.")
        self.future_button = button("Forecast", future_tip, self.future_requested.emit)
        self.save_button = button(
            "Save as CSV…", "Save the rows with their predictions.", self.save_requested.emit
        )
        self.columns_button = button(
            "Columns to keep…",
            "Choose which columns and results are saved, as for a competition's submission.",
            self.columns_requested.emit,
        )
        self.scores = label(wrap=True)
        self.scores.setToolTip(
            tip(
                "Scores",
                "The file has the true answers. Any rows that were trained on flatter them.",
            )
        )
        self.rule = label(style="muted", wrap=True)
        self.file_note = label(style="muted", wrap=True)
        self._file_warning = label(style="warning", wrap=True)
        self.close_button = button("Type a row", "Close the file.", self.close_requested.emit)
        self._weights = ElidedLabel("muted")
        self._weights.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.table, self.gallery = TextTable("Predictions"), Gallery("Predicted pictures", 112)
        self.as_table = Tick("Table", "Show the figures for every class, and not the pictures.")
        self.as_table.chosen.connect(self._arrange)
        self._has_file = self._has_pictures = False

        answer = column(
            self._target,
            self.answer,
            self.bounds,
            self.rule,
            self.notice,
            grow(self.chances),
        )
        answer.addStretch(0)
        self._answer_side = holder(answer)
        self._typing = holder(
            row(grow(column(self._form_note, self._form)), grow(self._answer_side), spacing=24)
        )
        self._layout = column(
            row(
                self.future_button,
                self.open_button,
                self.folder_button,
                self.columns_button,
                self.save_button,
                self.close_button,
                None,
            ),
            grow(self._typing),
            row(grow(self.file_note), self.gallery.controls, self.as_table),
            self.scores,
            self._file_warning,
            grow(self.table),
            grow(self.gallery),
            row(self.interval, self.threshold, grow(self._weights)),
        )
        self._layout.insertStretch(7, 0)
        self.table.setMinimumHeight(90)
        self.setLayout(self._layout)
        self.show_file(None)

    @property
    def typed(self) -> dict[str, str]:
        return {name: field.text() for name, field in self.fields.items()}

    @property
    def share(self) -> float:
        """The probability that the chosen interval should cover, or 0 for no interval."""
        return 0 if self.interval.isHidden() else float(self.interval.value)

    def offer_interval(self, is_possible: bool) -> None:
        signature = self.signature
        self.interval.setVisible(bool(is_possible and signature and signature.task.has_intervals))

    def show_signature(self, signature: Signature, latest: Mapping[str, float]) -> None:
        """Build the form for a model's inputs. A forecast's fields start at the `latest` values."""
        self.signature, is_series = signature, bool(signature.problem.series)
        self.threshold.setVisible(bool(signature.targets.class_lists))
        self.folder_button.setVisible(signature.inputs.takes_pictures)
        aim = f"{'Next' if is_series else 'Predicted'} {listed(signature.targets.names)}"
        self._target.setText("Its group" if signature.task.predicts == "groups" else aim)
        inputs = [(e.name, e.choices, latest.get(e.name)) for e in signature.inputs.inputs]
        if inputs == self._inputs:
            return
        self._inputs, self.fields, form = inputs, {}, QFormLayout()
        form.setContentsMargins(0, 0, 8, 0)
        form.setVerticalSpacing(5)
        fits = len(inputs) <= _MOST_FIELDS and (is_series or not signature.inputs.shape)
        fits &= not (signature.problem.framing or signature.inputs.pretrained)
        for widget in (self._answer_side, self._form):
            widget.setVisible(fits)
        self._layout.setStretchFactor(self._typing, fits)
        self.close_button.setText("Type a row" if fits else "Close")
        self._form_note.setText(
            "A file needs the latest values with their times, and then empty rows to forecast."
            if signature.problem.framing
            else "Open an image or a folder of them, or drop one here."
            if signature.inputs.pretrained
            else "These rows are too long to type. Open a file, or drop an image or a folder here."
            if not fits
            else "The latest values, newest first."
            if is_series
            else "Type a row. An empty box is a gap."
        )
        for each in signature.inputs.inputs[:: -1 if is_series else 1] if fits else ():
            control: QWidget
            if each.choices:
                control = Choice(each.name, options={name: name for name in each.choices})
                control.setEditable(True)
                control.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
                control.setCurrentIndex(int(each.typical))
                field = control.lineEdit() or QLineEdit()
                hint = "Choose a category, or type another."
            elif each.port != "numbers":
                control = field = QLineEdit(each.spell(each.typical))
                hint = f"The network gets {each.describe()}."
            else:
                text = f"{latest[each.name]:.10g}" if latest else f"{each.typical:.5g}"
                control = field = QLineEdit(text.replace(".", signature.table.decimal or "."))
                low, high = signature.column_behind(each.name).span or (each.typical, each.typical)
                hint = f"In training: {number(low, 5)} to {number(high, 5)}."
            control.setToolTip(tip(each.name, hint))
            control.setAccessibleName(each.name)
            field.textChanged.connect(self.changed)
            self.fields[each.name] = field
            lines = two_lines(self.fontMetrics(), subscripted(each.name), _NAME_WIDTH)
            form.addRow(title := label("\n".join(lines)), control)
            title.setToolTip(control.toolTip())
        content = holder(form)
        content.setObjectName("scrolled")
        self._form.setWidget(content)

    def show_weights(self, weights: str) -> None:
        self._weights.setText(f"Using {weights}")

    def show_answer(self, prediction: Prediction) -> None:
        targets, values = prediction.signature.targets, prediction.answers[0]
        spreads = target_spreads(prediction.signature)
        said = [
            prediction.labels(self.threshold.value, target=n)[0] or EMPTY
            for n in range(len(prediction.label_headings))
        ]
        if isinstance(prediction, GroupPrediction):
            self.answer.setText(f"Group {said[0]}")
        elif said:
            self.answer.setText(",  ".join(said) if len(said) > 1 else class_name(said[0]))
        else:
            self.answer.setText(",  ".join(map(in_units, values[:20], spreads)))
        bounds = () if prediction.bounds is None else prediction.bounds[0].T[:20]
        self.bounds.setText(
            ",  ".join(
                f"{in_units(a, spread)} to {in_units(b, spread)}"
                for (a, b), spread in zip(bounds, spreads, strict=False)
            )
        )
        if isinstance(prediction, GroupPrediction):
            self.bounds.setText(f"Unusual: {number(round(values[1], 1))}. The median row has 0.")
        self.bounds.setVisible(bool(self.bounds.text()))
        self.chances.show_bars(
            dict(zip(map(class_name, targets.outcomes), values.tolist(), strict=False)),
            ".1%" if prediction.are_probabilities else ".3f",
            full=1,
        )
        self.chances.setAccessibleName(
            "Probabilities" if prediction.are_probabilities else "Scores"
        )
        self.rule.setText(prediction.cut_off_notice)
        self.rule.setVisible(bool(prediction.cut_off_notice))
        self.notice.setText(" ".join(prediction.notices)[:400])
        self.notice.setVisible(bool(prediction.notices))

    def show_refusal(self, message: str) -> None:
        self.answer.setText("–")
        self.bounds.hide()
        self.rule.hide()
        self.notice.show()
        self.chances.show_bars({}, "")
        self.notice.setText(message)

    def show_pictures(self, pictures: Answered | None) -> None:
        """Show the open file's rows as pictures, if they are."""
        self.gallery.show_answers(pictures)
        self._has_pictures = pictures is not None
        self._arrange()

    def _arrange(self) -> None:
        is_gallery = self._has_pictures and not self.as_table.isChecked()
        self.as_table.setVisible(self._has_pictures)
        self.gallery.controls.setEnabled(is_gallery)
        self.gallery.setVisible(is_gallery)
        self.table.setVisible(self._has_file and not is_gallery)

    def show_file(self, predicted: "PredictedFile | None") -> None:
        self._has_file = predicted is not None
        self._arrange()
        for widget in (
            self.file_note,
            self.columns_button,
            self.save_button,
            self.close_button,
        ):
            widget.setVisible(predicted is not None)
        self._typing.setVisible(predicted is None)
        self._file_warning.hide()
        said = (predicted.prediction.cut_off_notice, predicted.scores) if predicted else ()
        self.scores.setText(" ".join(filter(None, said)))
        self.scores.setVisible(any(said))
        if predicted is None:
            return
        prediction = predicted.prediction
        columns = _shown_columns(predicted, self.threshold.value)
        headings, cells = zip(*columns, strict=True)
        self._rows = len(prediction.answers)
        self.table.show_rows(headings, self._rows, lambda row, column: cells[column](row))
        if np.isnan(prediction.answers).any():  # A series' first rows have no prediction.
            self.table.scrollToBottom()
        notices = " ".join(prediction.notices)
        self._file_warning.setText(textwrap.shorten(notices, 400, placeholder=" …"))
        self._file_warning.setToolTip(tip("Notices", *prediction.notices))
        self._file_warning.setVisible(bool(notices))
        set_style(self._file_warning, "warning" if prediction.doubts else "muted")

    def show_file_note(self, note: str) -> None:
        self.file_note.setText(
            f"{counted(self._rows, 'picture' if self._has_pictures else 'row')} of {note}"
        )


def _shown_columns(
    predicted: "PredictedFile", threshold: float
) -> list[tuple[str, Callable[[int], str]]]:
    """Each column's heading and cell text: the rounded predictions first, then the file's own."""
    prediction = predicted.prediction
    has_classes = bool(prediction.signature.targets.class_lists)

    def rounded(values: Numbers, spread: float, row: int) -> str:
        if np.isnan(values[row]):
            return ""
        if has_classes:
            return format(values[row], ".1%" if prediction.are_probabilities else ".3f")
        return in_units(values[row], spread)

    def likeliest(target: int, row: int) -> str:
        return prediction.labels(threshold, slice(row, row + 1), target)[0]

    def written(column: int, row: int) -> str:
        return predicted.cells[row, column] or ""

    spreads = itertools.cycle(target_spreads(prediction.signature))
    figures = prediction.figures().items()
    doubts = [("check", lambda row: prediction.doubts.get(row, ""))]
    results: dict[str, Callable[[int], str]] = {
        name: functools.partial(likeliest, n) for n, name in enumerate(prediction.label_headings)
    }
    results |= {name: functools.partial(rounded, values, next(spreads)) for name, values in figures}
    return [
        *((name, results[heading]) for heading, name in predicted.results.items()),
        *(doubts if prediction.doubts else []),
        *((name, functools.partial(written, n)) for n, name in enumerate(predicted.names)),
    ]
