"""One step of a lesson, with its goal."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy

from engine.common.words import spelled
from engine.experiments.lesson_steps import LessonStep, Question
from engine.teaching.homework import Homework
from engine.teaching.lesson import SCORE_MEASURES, Finding
from widgets.panels.prose import Prose
from widgets.panels.question import QuestionBox
from widgets.toolkit.controls import button
from widgets.toolkit.layout import Card, column, grow, holder, row, scrolled
from widgets.toolkit.text import label, tip
from widgets.toolkit.wording import number, score_text

_SCORES = {name for _, name in SCORE_MEASURES.values()}
_WORDS = {
    "r2": "R²",
    "rmse": "RMSE",
    "l1": "L1",
    "l2": "L2",
    "data": "",
    "training": "",
    "output": "",
    "kind": "",
}


class LessonPanel(Card):
    turned = Signal(int)  # by so many steps
    restarted = Signal()
    solution_requested = Signal()
    answered = Signal(str)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.is_met, self._goal_text = False, ""
        self.heading, self.prose = label(style="heading", wrap=True), Prose("Lesson")
        self.prose.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.goal, self.standing = label(wrap=True), label(style="muted", wrap=True)
        self.solution_button = button(
            "Show me", "Set up one way of reaching it.", self.solution_requested.emit, "link"
        )
        self._goal_box = QFrame()
        self._goal_box.setObjectName("news")
        goal = column(self.goal, self.standing, row(self.solution_button, None), spacing=2)
        goal.setContentsMargins(8, 6, 8, 4)
        self._goal_box.setLayout(goal)
        self.back_button = button("Back", "The step before.", lambda: self.turned.emit(-1), "small")
        self.next_button = button("Next", "", lambda: self.turned.emit(1), "go")
        self.next_button.setMinimumWidth(62)
        for each, key in ((self.back_button, "PgUp"), (self.next_button, "PgDown")):
            QShortcut(QKeySequence(key), each, each.click)  # A presenter's clicker sends these.
        self.restart_button = button(
            "Restart", "Set this step up again.", self.restarted.emit, "small"
        )
        self.close_button = button(
            "✕", tip("Leave the lesson", "Your place is remembered."), self.closed.emit, "link"
        )
        self.close_button.setAccessibleName("Leave the lesson")
        self.close_button.setFixedWidth(18)
        self._count = label(style="muted")
        self.question = QuestionBox()
        self.question.answered.connect(self.answered)
        # They come first, so that they stay in place however long a step is.
        buttons = self.back_button, self.next_button, self._count, None, self.restart_button
        self._turning = holder(row(*buttons, self.close_button, spacing=5))
        self._body = holder(column(self.heading, self.prose, self.question, self._goal_box, None))
        self._scroll = scrolled(self._body)
        self._scroll.setMinimumHeight(90)
        self.fill(self._turning, grow(self._scroll))

    def hide_turning(self) -> None:
        self._turning.hide()

    def show_step(self, step: LessonStep, index: int, count: int, homework: Homework) -> None:
        self.heading.setText(step.title)
        self.prose.show_text(step.text, step.picture)
        self._count.setText(f"{index + 1}/{count}")
        self.back_button.setEnabled(index > 0)
        self.next_button.setText("Next" if index + 1 < count else "Finish")
        self.is_met, self._goal_text = index in homework.earned, step.goal.text if step.goal else ""
        self._goal_box.setVisible(step.goal is not None)
        self.solution_button.setVisible(bool(step.goal and step.goal.solution) and not self.is_met)
        self.goal.setText(f"{'✓ Done' if self.is_met else 'Goal'}: {self._goal_text}")
        self.standing.clear()
        self.standing.hide()
        self.show_question(step.question, homework.answers.get(index), is_due=False)
        self._scroll.verticalScrollBar().setValue(0)

    def show_question(self, question: Question | None, answer: str | None, *, is_due: bool) -> None:
        self.question.show_question(question, answer, is_due=is_due)
        self._fit()
        if answer is not None:
            QTimer.singleShot(
                0, self, lambda: self._scroll.ensureWidgetVisible(self.question.verdict, 0, 8)
            )

    def show_findings(self, findings: Sequence[Finding], *, is_own: bool) -> None:
        """Show how far the goal is met. Once it has been met, it stays met."""
        if not self.is_met:
            self.is_met, was_shown = all(each.holds for each in findings), self.standing.isVisible()
            when = ["When it was met:"] if self.is_met else []
            self.standing.setText("\n".join([*when, *map(_describe, findings)]))
            self.standing.show()
            if self.is_met:
                word = "✓ Done" if is_own else "Shown, not earned"
                self.goal.setText(f"{word}: {self._goal_text}")
                self.solution_button.hide()
            if self.is_met or not was_shown:
                self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    @property
    def _body_width(self) -> int:
        """With room for a scroll bar, or one would never go away."""
        return max(self.width(), self.minimumWidth()) - 36

    def _fit(self) -> None:
        self.prose.setFixedHeight(self.prose.needed_height(self._body_width))
        self.prose.setProperty("usual_size", QSize(0, 0))  # Its height follows the type by itself.
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        """Ask for enough height to show all of the step's text."""
        layout = self._body.layout()
        assert layout is not None
        for part in (self.question, self._goal_box):
            part.updateGeometry()
        for each in self._body.findChildren(QLayout):
            each.invalidate()
        height = layout.totalHeightForWidth(self._body_width) + self._turning.sizeHint().height()
        return QSize(super().sizeHint().width(), height + 34)

    def hasHeightForWidth(self) -> bool:
        return False


def measure_title(measure: str) -> str:
    *_, last = parts = measure.split(".")
    words = (str(int(p) + 1) if p.isdecimal() else _WORDS.get(p, p) for p in parts)
    return " ".join(filter(None, words)).replace("_", " ").replace("layers ", "layer ") or last


def _describe(finding: Finding) -> str:
    name, last = measure_title(finding.name), finding.name.rpartition(".")[2]
    value = (
        score_text(last, finding.found)
        if last in _SCORES and isinstance(finding.found, float)
        else spelled(finding.found)
    )
    if last == "largest_weight":
        value = f"{finding.found:.2f}"
    if last in (*_SCORES, "largest_weight") and _looks_like_its_limit(finding, last):
        value = f"{finding.found:.3%}" if last == "accuracy" else number(finding.found, 6)
    return f"{'✓' if finding.holds else '○'} {name}: {value}"


def _looks_like_its_limit(finding: Finding, measure: str) -> bool:
    """Whether a value rounds to its limit, so that only more digits show which side it is on."""
    found, wanted = finding.found, finding.wanted
    if not (isinstance(found, float) and isinstance(wanted, float)) or found == wanted:
        return False
    if measure == "largest_weight":
        return round(found, 2) == round(wanted, 2)
    return score_text(measure, found) == score_text(measure, wanted)
