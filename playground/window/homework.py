"""A student's work in the open lesson: kept from day to day, and handed in."""

import contextlib
from pathlib import Path

from engine.common.errors import InputError
from engine.files.hand_in import HandInReader, save_hand_in
from engine.files.suffixes import RUN_SUFFIX
from engine.teaching.homework import Homework
from engine.teaching.lesson import lesson_key
from engine.training.setup import Setup
from playground.common.preferences import Preferences, settings_folder


class Notebook:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences, self._key = preferences, ""
        self._homework = Homework()

    def of(self, start: Setup) -> Homework:
        if (key := lesson_key(start.experiment)) != self._key:
            self._key, self._homework = key, Homework()
            if self._path.is_file():
                with contextlib.suppress(InputError):  # It is then written anew.
                    self._homework = HandInReader(start).read(self._path).homework
        return self._homework

    def keep(self, start: Setup, homework: Homework) -> None:
        """An InputError means that it lasts only until the program closes."""
        if homework is not self.of(start):
            self._homework = homework
            self._preferences.keep_goals_earned(start.experiment, len(homework.earned))
            with contextlib.suppress(OSError):  # Saving then says what is wrong.
                self._path.parent.mkdir(parents=True, exist_ok=True)
            save_hand_in("", start.experiment, homework, self._path)

    @property
    def _path(self) -> Path:
        return settings_folder() / "homework" / f"{self._key}{RUN_SUFFIX}"
