"""The Predict page for a model of text: a typed text, samples to save, or a file's predictions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from engine.analysis.continuing import Continuation
from engine.common.words import counted
from engine.data.text.form import TextForm
from widgets.charts.legend import Legend
from widgets.charts.passages import Passages, Span
from widgets.charts.spans import letters_of, plain, surprise_key, surprised
from widgets.charts.token_bars import TokenBars
from widgets.pages.page import captioned
from widgets.pages.text.sampling import SamplingControls, TextBox, next_bars
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import ElidedLabel, label, tip
from widgets.toolkit.text_table import TextTable

if TYPE_CHECKING:
    from engine.predicting.texts import PredictedTexts

_DRAWN = "Each follows what you have typed, and is drawn token by token by the chances."


class TextPredictPage(QWidget):
    changed = Signal()  # the typed text, or how tokens are drawn
    open_requested = Signal()
    save_requested = Signal()
    close_requested = Signal()
    samples_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form: TextForm | None = None
        self.slot = JobSlot(self)
        self._found: Continuation | None = None
        self.box = TextBox("Text", "The start of a text, or a source to translate.")
        self.box.textEdited.connect(self.changed)
        self.answer = Passages("Answer", "The darker a token, the less the model expected it.")
        self.bars = TokenBars("Next token", "Click one to add it to the text.")
        self.bars.picked.connect(self._take)
        self.samples = Passages("Samples", _DRAWN)
        self.sampling, self._key = SamplingControls(), Legend()
        self.sampling.changed.connect(self.changed)
        self.notice = label(style="warning", wrap=True)
        self.count = Choice(
            "Samples to save", options={n: counted(n, "sample") for n in (10, 100, 1000)}
        )
        self.count.show_value(100)
        self.samples_button = button(
            "Save samples…", "Write so many to a text file.", self.samples_requested.emit
        )
        open_tip = tip(
            "Predict for a file",
            "A plain text with one on each line, or a table with the column that it learnt from.",
        )
        self.open_button = button("Predict for a file…", open_tip, self.open_requested.emit)
        self.save_button = button(
            "Save as CSV…", "Save the rows with their predictions.", self.save_requested.emit
        )
        self.close_button = button("Type a text", "Close the file.", self.close_requested.emit)
        self.table, self.file_note = TextTable("Predictions"), label(style="muted", wrap=True)
        self._weights = ElidedLabel("muted")
        self._weights.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._next = captioned(self.bars, "Next token", "Its chance of being drawn.")
        self._samples_title = ElidedLabel("muted")
        lists = row(
            grow(self._next, 2),
            grow(captioned(self.samples, "Samples", _DRAWN, self._samples_title), 3),
            spacing=18,
        )
        self._writing = holder(column(grow(lists), self.sampling))
        self._typing = holder(
            column(
                self.box,
                self.notice,
                grow(self.answer, 30),
                self._key,
                grow(self._writing, 100),
                None,
            )
        )
        buttons = self.open_button, self.save_button, self.close_button
        top = row(*buttons, self.samples_button, self.count, grow(self._weights))
        self.setLayout(column(top, grow(self._typing), self.file_note, grow(self.table)))
        self.notice.hide()

    def show_form(self, form: TextForm, example: str) -> None:
        self.form, self._found = form, None
        self.box.show_value(example)
        self.box.setPlaceholderText(
            "Type a source to translate" if form.has_source else "Type the start of a text"
        )
        self.answer.type_size = 22 if form.has_source else 13
        self._next.setVisible(not form.has_source)
        self._samples_title.setText(
            "Answers drawn at random: the more they agree, the surer it is"
            if form.has_source
            else "Samples"
        )
        self.show_file(None, "")

    def show_weights(self, weights: str) -> None:
        self._weights.setText(f"Using {weights}")

    def show_answer(self, found: Continuation | None, samples: Sequence[str]) -> None:
        """`found` is of the typed text or, for a source, of its translation."""
        self._found, has_text = found, bool(found and found.tokens)
        self.notice.hide()
        self.answer.setVisible(has_text)
        self._key.setVisible(has_text)
        if found:
            self._key.show_entries(surprise_key(found.form))
            self.answer.show_passages([surprised(found.form, found.tokens, found.surprise)])
        self.bars.show_bars(next_bars(found, self.sampling.value) if found else ())
        passages = [(Span(each),) for each in samples]
        is_running = self.form is not None and self.form.is_running
        self.samples.show_passages(passages, None if is_running else letters_of(passages))

    def show_refusal(self, message: str) -> None:
        self.show_answer(None, ())
        self.notice.setText(message)
        self.notice.show()

    def show_file(self, predicted: "PredictedTexts | None", note: str) -> None:
        can_write = predicted is None and self.form is not None and not self.form.has_source
        for widget in (self.file_note, self.table, self.save_button, self.close_button):
            widget.setVisible(predicted is not None)
        for control in (self.samples_button, self.count):
            control.setVisible(can_write)
        self._typing.setVisible(predicted is None)
        if predicted:
            columns = predicted.results | predicted.columns
            cells = list(columns.values())
            self.table.show_rows(list(columns), len(cells[0]), lambda row, at: cells[at][row])
            rows = counted(len(cells[0]), "row")
            self.file_note.setText(" ".join([f"{rows} of {note}", *predicted.notices])[:500])

    def _take(self, symbol: int) -> None:
        if (found := self._found) and (symbol or found.form.is_running) and not found.is_full:
            self.box.show_value(plain(found.form, [*found.tokens, symbol]))
            self.changed.emit()
