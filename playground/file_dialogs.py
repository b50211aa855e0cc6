"""Asking which file to open, and where to save one."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.data.reading import DATA_SUFFIXES
from engine.data.reading.images import IMAGE_SUFFIXES
from engine.files.saved_run import RUN_SUFFIX
from playground.messages import ask
from playground.sources import PRESET_SUFFIX

_DATA_PATTERNS = " ".join(f"*{suffix}" for suffix in DATA_SUFFIXES)
DATA_FILTER = f"Data ({_DATA_PATTERNS});;All files (*)"
IMAGE_FILTER = (
    f"Images and data ({' '.join(f'*{suffix}' for suffix in IMAGE_SUFFIXES)} "
    f"{_DATA_PATTERNS});;All files (*)"
)
WORK_FILTER = (
    f"Runs, presets and data (*{RUN_SUFFIX} *{PRESET_SUFFIX} {_DATA_PATTERNS});;All files (*)"
)


def choose_file(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), kinds)
    return Path(name) if name else None


def choose_destination(parent: QWidget, title: str, start: Path) -> Path | None:
    """It gets the ending of `start`, if the user leaves that out."""
    name, _ = QFileDialog.getSaveFileName(parent, title, str(start), f"*{start.suffix}")
    if not name or Path(name).suffix.lower() == start.suffix:
        return Path(name) if name else None
    path = Path(name + start.suffix)
    question = f"{path.name} exists already. Replace it?"
    is_refused = path.exists() and ask(parent, title, question, "Replace", "Cancel") == "Cancel"
    return None if is_refused else path
