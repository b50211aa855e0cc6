"""A lesson's question: the way to answer it, and then its explanation."""

import functools

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QRadioButton, QWidget

from engine.experiments.lesson_steps import Question
from engine.teaching.homework import MAX_ANSWER, is_right, number_in
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import label

_MOST_CHOICES = 6


class _Option(QWidget):
    """A radio button whose text can wrap."""

    def __init__(self) -> None:
        super().__init__()
        self.button, self.text = QRadioButton(), label(wrap=True)
        self.button.setAutoExclusive(False)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(self.button, grow(self.text), spacing=5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.button.click()


class QuestionBox(QFrame):
    answered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("news")
        self._question: Question | None = None
        self.text: QLabel = label(wrap=True)
        self.options = [_Option() for _ in range(_MOST_CHOICES)]
        for option in self.options:
            option.button.clicked.connect(functools.partial(self._choose, option))
        self.box = QLineEdit(maxLength=MAX_ANSWER)
        self.box.setAccessibleName("Your answer")
        self.box.returnPressed.connect(self._enter)
        self.answer_button = button("Answer", "", self._enter, "small")
        self._typing = holder(row(grow(self.box), self.answer_button))
        self.verdict = label(wrap=True)
        layout = column(self.text, *self.options, self._typing, self.verdict, spacing=3)
        layout.setContentsMargins(8, 6, 8, 6)
        self.setLayout(layout)

    def show_question(self, question: Question | None, answer: str | None, *, is_due: bool) -> None:
        """A prediction is judged only when it `is_due`. An answer that has been judged stands."""
        self.setVisible(question is not None)
        if question is None:
            return
        is_new, self._question = question != self._question, question
        is_prediction = question.kind == "prediction"
        is_told = question.answer is not None or bool(question.explanation)
        is_fixed = answer is not None and (is_told or is_prediction)
        self.text.setText(f"{'Predict: ' if is_prediction else ''}{question.text}")
        for index, option in enumerate(self.options):
            choice = question.choices[index] if index < len(question.choices) else ""
            option.setVisible(bool(choice) and (choice == answer or not is_fixed))
            option.text.setText(choice)
            option.button.setAccessibleName(choice)
            option.button.setChecked(choice == answer)
            option.button.setEnabled(not is_fixed)
        self._typing.setVisible(not question.choices)
        self.box.setPlaceholderText("A number" if question.kind == "number" else "A few words")
        self.box.setReadOnly(is_fixed)
        if is_new or answer is not None:
            self.box.setText(answer or "")
        self.answer_button.setVisible(not is_fixed)
        self._say("" if answer is None else _verdict(question, answer, is_due or not is_prediction))

    def _say(self, text: str) -> None:
        self.verdict.setText(text)
        self.verdict.setVisible(bool(text))

    def _choose(self, option: _Option) -> None:
        self.answered.emit(option.text.text())

    def _enter(self) -> None:
        text = self.box.text().strip()
        if not text or self.box.isReadOnly() or self._question is None:
            return
        if self._question.kind == "number" and number_in(text) is None:
            self._say("Type one number, such as 0.25.")
            return
        self.box.clearFocus()
        self.answered.emit(text)


def _verdict(question: Question, answer: str, is_due: bool) -> str:
    if not is_due:
        return "Now press Play, and see."
    right, wanted = is_right(question, answer), question.answer
    if right is None:
        return question.explanation or "Your answer is kept."
    if right:
        return f"✓ Right. {question.explanation}"
    if question.kind == "words":
        return f"Compare yours with this. {question.explanation}"
    told = f"{wanted:,g}" if isinstance(wanted, float) else str(wanted).rstrip(".")
    return f"✗ The answer is: {told}. {question.explanation}"
