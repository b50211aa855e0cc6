"""What is remembered from one start to the next."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray, QSettings

_MOST_RECENT = 8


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
        paths = dict.fromkeys([path.absolute(), *self.recent_files])
        self._store.setValue("recent", "\n".join(map(str, list(paths)[:_MOST_RECENT])))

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
