"""The editor of a lesson's step, with a preview."""

import base64
from collections.abc import Set
from typing import Any

from PySide6.QtCore import QBuffer, QIODevice, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from engine.common.errors import InputError
from engine.common.words import listed
from engine.experiments.controls import CONTROLS
from engine.experiments.keys import Changes
from engine.experiments.lesson_steps import LessonStep
from engine.teaching.homework import Homework, number_in
from engine.teaching.lesson import MEASURES, SCORE_MEASURES
from widgets.panels.lesson import LessonPanel, measure_title
from widgets.toolkit.controls import Choice, Tick, button
from widgets.toolkit.layout import column, dialog_column, grow, holder, row, titled
from widgets.toolkit.text import label, set_style
from widgets.toolkit.wording import SHARES

_CONDITIONS, _WIDEST_PICTURE = 3, 900
_KINDS = {
    None: "No question",
    "prediction": "A prediction, before Play",
    "choice": "A choice",
    "number": "A number",
    "words": "A few words",
}
_SIGNS = {"at_least": "at least", "at_most": "at most"}
_ANSWER_HINTS = {
    "number": "such as 0.25",
    "words": "words of which one must occur, with commas. Or leave it empty, and read the answers",
}


def _named(widget: Any, name: str) -> Any:
    widget.setAccessibleName(name)
    return widget


class _Condition(QWidget):
    def __init__(self, known: list[str], scores: Set[str]) -> None:
        super().__init__()
        measures = [name for name, (_, score) in SCORE_MEASURES.items() if score in scores]
        names = dict.fromkeys([*measures, *(m for m in MEASURES if m != "diagnosis"), *known])
        options = {None: "–"} | {name: measure_title(name) for name in names}
        self.measure, self.sign = Choice("Measure", options=options), Choice("Sign", options=_SIGNS)
        self.value = _named(QLineEdit(placeholderText="such as 0.95"), "Limit")
        self.setLayout(row(grow(self.measure, 2), grow(self.sign), grow(self.value)))


class StepEditor(QDialog):
    """`changes` are those on screen since the open step was set up, and `scores` the run's."""

    picture_requested = Signal()
    check_requested = Signal()

    def __init__(
        self, parent: QWidget, step: LessonStep, changes: Changes, scores: Set[str], *, is_new: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add this as a step" if is_new else "Edit this step")
        self._given, self._changes, self._picture = step, changes, step.picture
        self.step: LessonStep | None = step
        self._scores = scores
        self.preview, self.message = LessonPanel(), label(wrap=True)
        self.preview.setFixedWidth(284)
        self.preview.hide_turning()
        self.tabs = QTabWidget()
        pages = self._text_page(step), self._question_page(step), self._goal_page(step, is_new)
        for title, page in zip(("Text", "Question", "Goal"), pages, strict=True):
            page.setContentsMargins(8, 8, 8, 8)
            self.tabs.addTab(page, title)
        self.ok_button = button("OK", "", self.accept)
        self.check_button = button(
            "Check",
            "Train the whole lesson with five seeds, and list its faults.",
            self.check_requested.emit,
        )
        for box in (*self.tabs.findChildren(QLineEdit), self.text, self.choices, self.explanation):
            box.textChanged.connect(self._read)
        for choice in self.tabs.findChildren(Choice):
            choice.chosen.connect(self._read)
        for tick in (self.restarts, self.takes_solution):
            tick.chosen.connect(self._read)
        preview = column(label("As students see it", "muted"), self.preview, None)
        buttons = row(
            grow(self.message), self.check_button, button("Cancel", "", self.reject), self.ok_button
        )
        self.setLayout(dialog_column(grow(row(grow(self.tabs), preview, spacing=12)), buttons))
        self.ok_button.setDefault(True)
        self.resize(900, 560)
        self._read()

    @property
    def is_changed(self) -> bool:
        return self.step is None or dict(self.step) != dict(self._given)

    def use_picture(self, image: QImage) -> None:
        """It is kept as the smaller of PNG and JPEG, and without whatever else its file held."""
        if max(image.width(), image.height()) > _WIDEST_PICTURE:
            modes = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            image = image.scaled(_WIDEST_PICTURE, _WIDEST_PICTURE, *modes)
        image = QImage(
            image.constBits(), image.width(), image.height(), image.bytesPerLine(), image.format()
        )
        contents = []
        for kind in ("PNG", "JPEG")[: 1 if image.hasAlphaChannel() else 2]:
            buffer = QBuffer()
            buffer.open(QIODevice.OpenModeFlag.WriteOnly)
            image.save(buffer, kind, 90 if kind == "JPEG" else -1)  # type: ignore[call-overload]
            contents.append(bytes(buffer.data().data()))
        self._picture = base64.b64encode(min(contents, key=len)).decode()
        self._read()

    def say(self, text: str, *, is_fault: bool) -> None:
        self.message.setText(text[:600])
        set_style(self.message, "warning" if is_fault else "muted")

    def _text_page(self, step: LessonStep) -> QWidget:
        self.title = _named(QLineEdit(step.title, maxLength=100), "Heading")
        self.text = _named(
            QPlainTextEdit(step.text, tabChangesFocus=True), "Text: Markdown, with $LaTeX$"
        )
        self.point = Choice("Draw a ring around", options={None: "Nothing"} | CONTROLS)
        self.point.show_value(step.point)
        self.restarts = Tick("Start training again", "Otherwise the student's run carries on.")
        self.restarts.setChecked(step.set is not None)
        self.restarts.setEnabled(not step.set)
        self.picture_button = button(
            "", "It is saved inside the lesson.", self._toggle_picture, "small"
        )
        sets = f"It sets {listed(list(step.set), 6)}." if step.set else "It changes no setting."
        view = f" It opens {step.view.replace('/', ' › ')}." if step.view else ""
        return holder(
            column(
                titled(self.title),
                grow(titled(self.text)),
                row(grow(titled(self.point)), self.restarts, self.picture_button, spacing=12),
                label(sets + view, "muted", wrap=True),
            )
        )

    def _question_page(self, step: LessonStep) -> QWidget:
        question = step.question
        self.kind = Choice("Kind", options=_KINDS)
        self.kind.show_value(question and question.kind)
        self.question = _named(QLineEdit(question.text if question else ""), "Question")
        choices = question.choices if question else ()
        answer = question.answer if question and not choices else None
        lines = [f"*{each}" if question and each == question.answer else each for each in choices]
        self.choices = QPlainTextEdit("\n".join(lines), tabChangesFocus=True)
        _named(self.choices, "Choices, one a line. Put * before the right one")
        written = f"{answer:.12g}" if isinstance(answer, float) else answer or ""
        self.answer = _named(
            QLineEdit(written if isinstance(written, str) else ", ".join(written)), "Answer"
        )
        self.within = _named(QLineEdit(f"{question.within if question else 0:g}"), "Give or take")
        self.explanation = QPlainTextEdit(
            question.explanation if question else "", tabChangesFocus=True
        )
        _named(self.explanation, "Explanation, shown after the answer")
        fields = self.question, self.choices, self.answer, self.within, self.explanation
        self._fields = {each: titled(each) for each in fields}
        return holder(column(titled(self.kind), *self._fields.values(), None))

    def _goal_page(self, step: LessonStep, is_new: bool) -> QWidget:
        goal = step.goal
        self.goal = _named(QLineEdit(goal.text if goal else ""), "The goal in words")
        given = [(s, *item) for s in _SIGNS for item in (getattr(goal, s) if goal else {}).items()]
        known = [name for _, name, _ in given]
        self.conditions = [
            _Condition(known, self._scores) for _ in range(max(_CONDITIONS, len(given)))
        ]
        for condition, (sign, name, value) in zip(self.conditions, given, strict=False):
            condition.measure.show_value(name)
            condition.sign.show_value(sign)
            condition.value.setText(f"{value:.12g}")
        self.takes_solution = Tick(
            "Take the settings on screen as its solution", "Show me applies it."
        )
        self.takes_solution.setEnabled(bool(self._changes) and not is_new)
        note = (
            "To give it a solution, press OK, change the settings so that they reach the goal, "
            "and edit this step again."
        )
        if goal and goal.solution:
            note = f"Its solution sets {listed(list(goal.solution), 6)}."
        return holder(
            column(
                titled(self.goal),
                label("It is met when all of these hold", "muted"),
                *self.conditions,
                self.takes_solution,
                label(note, "muted", wrap=True),
                None,
            )
        )

    def _toggle_picture(self) -> None:
        had_one, self._picture = self._picture, None
        self._read()
        if not had_one:
            self.picture_requested.emit()

    def _read(self) -> None:
        kind = self.kind.value
        shown = {
            self.choices: kind in ("choice", "prediction"),
            self.answer: kind in _ANSWER_HINTS,
            self.within: kind == "number",
        }
        for box, field in self._fields.items():
            field.setVisible(shown.get(box, kind is not None))
        self.answer.setPlaceholderText(_ANSWER_HINTS.get(kind, ""))
        self.picture_button.setText("Remove the picture" if self._picture else "Add a picture…")
        try:
            self.step = LessonStep.parse(
                dict(self._given)
                | {
                    "title": self.title.text().strip(),
                    "text": self.text.toPlainText(),
                    "point": self.point.value,
                    "set": self._given.set or ({} if self.restarts.isChecked() else None),
                    "picture": self._picture,
                    "question": kind and self._read_question(kind),
                    "goal": self._read_goal(),
                }
            )
        except InputError as error:
            self.step = None
            self.say(str(error), is_fault=True)
        else:
            self.preview.show_step(self.step, 0, 1, Homework())
            self.say("", is_fault=False)
        for each in (self.ok_button, self.check_button):
            each.setEnabled(self.step is not None)

    def _read_question(self, kind: str) -> dict[str, Any]:
        values: dict[str, Any] = {"kind": kind, "text": self.question.text().strip()}
        if not values["text"]:
            raise InputError("Write the question.")
        values["explanation"], answer = (
            self.explanation.toPlainText().strip(),
            self.answer.text().strip(),
        )
        if kind == "number":
            values["within"] = _number(self.within.text() or "0")
            return values | {"answer": _number(answer) if answer else None}
        if kind == "words":
            return values | {
                "answer": tuple(filter(None, map(str.strip, answer.split(",")))) or None
            }
        lines = list(filter(None, map(str.strip, self.choices.toPlainText().splitlines())))
        right = [line[1:].strip() for line in lines if line.startswith("*")]
        if len(set(lines)) < 2:
            raise InputError("Give two choices or more.")
        if len(right) > 1:
            raise InputError("Put * before only one choice.")
        choices = [line.removeprefix("*").strip() for line in lines]
        return values | {"choices": choices, "answer": right[0] if right else None}

    def _read_goal(self) -> dict[str, Any] | None:
        old, bounds = self._given.goal, {sign: dict[str, float]() for sign in _SIGNS}
        for each in self.conditions:
            if each.measure.value:
                text, name = each.value.text().strip(), each.measure.value
                is_share = name.rpartition(".")[2] in SHARES
                is_per_cent = text.endswith("%") or (is_share and _number(text) > 1)
                bounds[each.sign.value][name] = _number(text) / (100 if is_per_cent else 1)
        if not (any(bounds.values()) or (old and old.equal)):
            if self.goal.text().strip():
                raise InputError("Choose a measure for the goal, or delete its words.")
            return None
        values = (dict(old) if old else {}) | bounds | {"text": self.goal.text().strip()}
        return values | ({"solution": self._changes} if self.takes_solution.isChecked() else {})


def _number(text: str) -> float:
    if (value := number_in(text)) is None:
        raise InputError(f"“{text}” is not a number." if text else "A number is missing.")
    return value
