"""The gallery's entries: what ships, and the user's own presets."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from engine.common.words import counted
from engine.experiments.experiment import Experiment
from engine.files.preset import outside_files, read_preset
from playground.common.messages import ask
from playground.common.preferences import Preferences
from playground.document.jobs import Jobs
from playground.files.opening import Opener
from presets import EXAMPLES, LESSONS
from widgets.dialogs import gallery
from widgets.dialogs.gallery import Entry, Gallery

HAND_IN = "Hand in…"


class Library(QObject):
    def __init__(
        self, window: QWidget, opener: Opener, preferences: Preferences, jobs: Jobs
    ) -> None:
        super().__init__(window)
        self._window, self._opener, self._preferences, self._jobs = (
            window,
            opener,
            preferences,
            jobs,
        )

    @cached_property
    def gallery(self) -> Gallery:
        dialog = Gallery(self._window)
        self._jobs.serve(dialog)
        return dialog

    def browse(self, topic: str = "") -> None:
        self.gallery.show_entries(list(self._entries()), topic)
        is_chosen = self.gallery.exec()
        if is_chosen:
            self._opener.open(str(self.gallery.chosen.path))

    def offer_next(self, finished: Experiment, standing: str) -> str:
        """Returns the answer. Only a lecturer's own lesson is offered for handing in."""
        lessons = [entry for entry in self._entries() if entry.path in LESSONS.values()]
        steps = [entry.experiment.steps for entry in lessons]
        later = lessons[steps.index(finished.steps) + 1 :] if finished.steps in steps else []
        text = f"You have reached the end of “{finished.title}”. {standing}"
        text += f" The next lesson is “{later[0].experiment.title}”." if later else ""
        first = ["Next lesson"] if later else [] if finished.steps in steps else [HAND_IN]
        answer = ask(self._window, "Lesson finished", text, *first, "All lessons", "Stay here")
        if answer == "Next lesson":
            self._opener.open(str(later[0].path))
        elif answer == "All lessons":
            self.browse(gallery.LESSONS)
        return answer

    def _entries(self) -> Iterator[Entry]:
        numbers = {path: f"{n}. " if n else "" for n, path in enumerate(LESSONS.values())}
        own, experiments = self._preferences.own_presets, {}
        for path in (*EXAMPLES.values(), *LESSONS.values(), *own):
            with contextlib.suppress(InputError):  # One of the user's may have moved or changed.
                experiments[path] = read_preset(path)
        for path, experiment in experiments.items():
            count, reached = len(experiment.steps), self._preferences.lesson_progress(experiment)
            goals = sum(step.goal is not None for step in experiment.steps)
            earned = self._preferences.goals_earned(experiment)
            is_done = 0 < count <= reached and earned >= goals
            topics = (
                gallery.LESSONS if count else "",
                experiment.topic,
                gallery.OWN if path in own else "",
            )
            title = _distinct_title(path, experiments) if path in own else experiment.title
            progress = f"You are at step {reached + 1} of {count}." if reached else ""
            if 0 < count <= reached:
                progress = (
                    f"You have been through it, and earned {earned} of {counted(goals, 'goal')}."
                )
            if reached and not is_done:
                title += f" ({min(reached + 1, count)}/{count})"
            yield Entry(
                path,
                experiment,
                tuple(filter(None, topics)),
                ("✓ " if is_done else "") + numbers.get(path, "") + title,
                "Finished." if is_done else progress,
                may_be_read=not outside_files(experiment, path.parent),
                is_done=is_done,
                whereabouts=str(path) if path in own else "",
            )


def _distinct_title(path: Path, experiments: Mapping[Path, Experiment]) -> str:
    """A preset's title, with its file's name, or else its folder's, if another shares the title."""
    title = experiments[path].title
    twins = [other for other, each in experiments.items() if each.title == title and other != path]
    if not twins:
        return title
    has_same_name = any(twin.name == path.name for twin in twins)
    return f"{title} ({path.parent.name if has_same_name else path.stem})"
