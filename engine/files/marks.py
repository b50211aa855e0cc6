"""Marking a folder of hand-ins. Every score is worked out again, on the lesson's own data."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.common.errors import InputError, naming
from engine.common.progress import Progress, no_progress
from engine.common.words import listed, spelled
from engine.data.labels import label_key
from engine.data.reading.formats import files_in
from engine.experiments.lesson_steps import LessonStep, Question
from engine.files.hand_in import HandIn, HandInReader
from engine.files.members import named_arrays
from engine.files.spreadsheet import csv_text
from engine.teaching.homework import is_right
from engine.teaching.locks import check_locks
from engine.training.run import Run
from engine.training.setup import Setup


@dataclass(frozen=True)
class Task:
    """A column of the table: a step's goal or its question."""

    step: int
    question: Question | None

    @property
    def heading(self) -> str:
        return f"{'question' if self.question else 'goal'} {self.step + 1}"

    @property
    def is_read(self) -> bool:
        """Whether it is left to the lecturer, as the lesson has no answer to it."""
        question = self.question
        return bool(question and question.answer is None and question.kind != "prediction")


@dataclass(frozen=True)
class Marked:
    student: str
    file: str
    marks: list[int | str]  # for each task: 1 or 0, or else the answer itself
    runs: dict[int, Run]  # by step
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(mark for mark in self.marks if isinstance(mark, int))


@dataclass(frozen=True)
class Marks:
    tasks: list[Task]
    students: list[Marked]
    failures: list[str]  # each names a file that could not be marked

    @property
    def headings(self) -> list[str]:
        return [
            "student",
            "file",
            *(each.heading for each in self.tasks),
            "total",
            "out of",
            "notes",
        ]

    def cells(self, marked: Marked) -> list[str]:
        most = sum(not task.is_read for task in self.tasks)
        figures = map(str, [*marked.marks, marked.total, most])
        return [marked.student, marked.file, *figures, " ".join(marked.notes)]

    def csv(self) -> bytes:
        return csv_text([self.headings, *map(self.cells, self.students)]).encode()


def mark_folder(start: Setup, folder: Path, progress: Progress = no_progress) -> Marks:
    """Subfolders are looked in too, as course sites put each student's file in one."""
    reader, tasks = HandInReader(start), list(_tasks(start.experiment.steps))
    if not tasks:
        raise InputError("This lesson has no goal and no question, so there is nothing to mark.")
    with naming(folder):
        if not folder.is_dir():
            raise InputError("this is not a folder.")
        paths = list(files_in(folder))
    students, failures = [], []
    for count, path in enumerate(paths):
        progress(count / len(paths))
        try:
            students.append(_marked(reader, tasks, reader.read(path), path.relative_to(folder)))
        except InputError as error:
            failures.append(str(error))
    _note_likenesses(students)
    students.sort(key=lambda each: label_key(each.student))
    return Marks(tasks, students, failures)


def _tasks(steps: tuple[LessonStep, ...]) -> Iterator[Task]:
    for index, step in enumerate(steps):
        if step.question:
            yield Task(index, step.question)
        if step.goal:
            yield Task(index, None)


def _marked(reader: HandInReader, tasks: list[Task], hand_in: HandIn, file: Path) -> Marked:
    homework = hand_in.homework
    marked = Marked(
        hand_in.student.strip() or "(no name)", file.as_posix(), [], dict(homework.earned)
    )
    for task in tasks:
        answer = homework.answers.get(task.step, "")
        if task.is_read:
            marked.marks.append(answer)
        elif task.question:  # A prediction earns its mark by being made.
            is_made = task.question.kind == "prediction" and answer in task.question.choices
            marked.marks.append(int(is_made or bool(is_right(task.question, answer))))
        else:
            fault = _fault(reader, hand_in, task.step)
            marked.marks.append(int(fault is None))
            if fault:
                marked.notes.append(f"Goal {task.step + 1}: {fault}")
    return marked


def _fault(reader: HandInReader, hand_in: HandIn, step: int) -> str | None:
    """None if the goal is earned. It is empty if the goal was not tried."""
    if step in hand_in.homework.shown:
        return "the solution was shown."
    if (run := hand_in.homework.earned.get(step)) is None:
        return hand_in.refusals.get(step, "")
    challenge = reader.challenge(step)
    try:
        check_locks(Setup(challenge.given, run.dataset).experiment, run.experiment)
    except InputError:
        return "a locked setting was changed."
    missed = [f"{e.name} is {spelled(e.found)}" for e in challenge.findings(run) if not e.holds]
    return f"its weights miss it ({', '.join(missed)})." if missed else None


def _note_likenesses(students: list[Marked]) -> None:
    alike: dict[tuple[str, object], list[Marked]] = defaultdict(list)
    for marked in students:
        alike["The same name", label_key(marked.student)].append(marked)
        for step, run in marked.runs.items():
            if not run.fit:
                content = b"".join(values.tobytes() for _, values in named_arrays(run.weights()))
                key = f"Goal {step + 1}: the same weights", hashlib.sha256(content).digest()
                alike[key].append(marked)
    for (what, _), twins in alike.items():
        for marked in twins:
            others = [
                e.file if e.student == marked.student else e.student
                for e in twins
                if e is not marked
            ]
            if others:
                marked.notes.append(f"{what} as {listed(others, 3)}.")
