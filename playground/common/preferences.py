"""What is remembered from one start to the next."""

import contextlib
import json
import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray, QSettings

from engine.common.errors import InputError
from engine.experiments.experiment import Experiment
from engine.files.suffixes import PRESET_SUFFIX
from engine.networks.blocks import Block
from engine.teaching.lesson import lesson_key

_MOST_RECENT, _MOST_PRESETS = 8, 100


def settings_folder() -> Path:
    return Path(
        os.environ.get("PLAYGROUND_CONFIG") or platformdirs.user_config_dir("nn-playground")
    )


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(str(settings_folder() / "settings.ini"), QSettings.Format.IniFormat)

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", ""))

    @theme.setter
    def theme(self, name: str) -> None:
        self._store.setValue("theme", name)

    @property
    def recent_files(self) -> list[Path]:
        return [Path(line) for line in str(self._store.value("recent", "")).splitlines()]

    def note_file(self, path: Path) -> None:
        self._put_first("recent", path, self.recent_files, _MOST_RECENT)
        if path.suffix.lower() == PRESET_SUFFIX:
            self._put_first("presets", path, self.own_presets, _MOST_PRESETS)

    @property
    def own_presets(self) -> list[Path]:
        return [Path(line) for line in str(self._store.value("presets", "")).splitlines()]

    @property
    def own_blocks(self) -> list[Block]:
        """Those that can be read: the file may have been damaged, or written by a later version."""
        blocks = []
        for line in str(self._store.value("blocks", "")).split("\n"):
            with contextlib.suppress(InputError, ValueError):
                blocks.append(Block.parse(json.loads(line)))
        return blocks

    @own_blocks.setter
    def own_blocks(self, blocks: list[Block]) -> None:
        self._store.setValue("blocks", "\n".join(json.dumps(b.model_dump()) for b in blocks))
        self._store.sync()

    def lesson_progress(self, lesson: Experiment) -> int:
        """The step that was last open, counted from 0. One past the last means finished."""
        reached = str(self._store.value(_lesson_key(lesson), ""))
        return int(reached) if reached.isdecimal() else 0

    def keep_lesson_progress(self, lesson: Experiment, step: int) -> None:
        """Remember the step reached, unless the lesson has already been finished."""
        if self.lesson_progress(lesson) < len(lesson.steps):
            self._store.setValue(_lesson_key(lesson), step)
            self._store.sync()

    def goals_earned(self, lesson: Experiment) -> int:
        earned = str(self._store.value(f"earned/{lesson_key(lesson)}", ""))
        return int(earned) if earned.isdecimal() else 0

    def keep_goals_earned(self, lesson: Experiment, count: int) -> None:
        self._store.setValue(f"earned/{lesson_key(lesson)}", count)

    def forget_lesson(self, lesson: Experiment) -> None:
        self._store.remove(_lesson_key(lesson))

    @property
    def student(self) -> str:
        return str(self._store.value("student", ""))

    @student.setter
    def student(self, name: str) -> None:
        self._store.setValue("student", name)

    def is_first_start(self) -> bool:
        """Whether the program has never started before. Asking records that it now has."""
        is_first = not self._store.contains("has_started")
        self._store.setValue("has_started", True)
        return is_first

    @property
    def folder(self) -> Path:
        """Where file dialogs start."""
        return next((path.parent for path in self.recent_files if path.parent.is_dir()), Path.cwd())

    def layout(self, part: str) -> QByteArray:
        saved = self._store.value(f"layout/{part}")
        return saved if isinstance(saved, QByteArray) else QByteArray()

    def keep_layout(self, part: str, state: QByteArray) -> None:
        self._store.setValue(f"layout/{part}", state)
        self._store.sync()

    def _put_first(self, key: str, path: Path, others: list[Path], most: int) -> None:
        paths = list(dict.fromkeys([path.absolute(), *others]))[:most]
        self._store.setValue(key, "\n".join(map(str, paths)))


def _lesson_key(lesson: Experiment) -> str:
    return f"lessons/{lesson_key(lesson)}"
