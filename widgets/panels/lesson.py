"""One step of a lesson, with its goal."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QSizePolicy

from engine.common.words import spelled
from engine.experiments.lesson_steps import LessonStep
from engine.teaching.lesson import Finding
from widgets.panels.prose import Prose
from widgets.toolkit.controls import button
from widgets.toolkit.layout import Card, column, grow, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.wording import number, score_text

_SCORES = ("loss", "accuracy", "r2", "rmse")
_WORDS = {
    "r2": "R²",
    "rmse": "RMSE",
    "l1": "L1",
    "l2": "L2",
    "data": "",
    "training": "",
    "output": "",
}


class LessonPanel(Card):
    turned = Signal(int)  # by so many steps
    restarted = Signal()
    solution_requested = Signal()
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.is_met, self._goal_text = False, ""
        self.heading, self.prose = label(style="heading", wrap=True), Prose("Lesson")
        self.prose.setMinimumHeight(60)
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
        self.next_button.setMinimumWidth(58)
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
        heading = row(grow(self.heading), self.close_button)
        turning = row(
            self.back_button, self.restart_button, None, self._count, self.next_button, spacing=5
        )
        self.fill(heading, grow(self.prose), self._goal_box, turning)

    def show_step(self, step: LessonStep, index: int, count: int) -> None:
        self.heading.setText(step.title)
        self.prose.show_text(step.text)
        self._count.setText(f"{index + 1}/{count}")
        self.back_button.setEnabled(index > 0)
        self.next_button.setText("Next" if index + 1 < count else "Finish")
        self.is_met, self._goal_text = False, step.goal.text if step.goal else ""
        self._goal_box.setVisible(step.goal is not None)
        self.solution_button.setVisible(bool(step.goal and step.goal.solution))
        self.goal.setText(f"Goal: {self._goal_text}")
        self.standing.clear()
        self.updateGeometry()

    def show_findings(self, findings: Sequence[Finding]) -> None:
        """Show how far the goal is met. Once it has been met, it stays met."""
        if not self.is_met:
            self.is_met = all(each.holds for each in findings)
            self.standing.setText("\n".join(map(_describe, findings)))
            if self.is_met:
                self.goal.setText(f"✓ Done: {self._goal_text}")
                self.solution_button.hide()
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        """Ask for enough height to show all of the step's text."""
        hint, width = super().sizeHint(), max(self.width(), self.minimumWidth())
        layout = self.layout()
        assert layout is not None
        others = layout.totalHeightForWidth(width) - self.prose.sizeHint().height()
        prose = max(self.prose.needed_height(width - 26), self.prose.minimumHeight())
        return QSize(hint.width(), others + prose)

    def hasHeightForWidth(self) -> bool:
        return False


def _describe(finding: Finding) -> str:
    *_, last = parts = finding.name.split(".")
    words = (str(int(p) + 1) if p.isdecimal() else _WORDS.get(p, p) for p in parts)
    name = " ".join(filter(None, words)).replace("_", " ").replace("layers ", "layer ") or last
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
