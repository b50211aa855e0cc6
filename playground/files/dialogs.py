"""Asking which file to open, and where to save one."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.data.reading.suffixes import DATA_SUFFIXES, IMAGE_SUFFIXES
from engine.files.suffixes import PRESET_SUFFIX, RUN_SUFFIX
from playground.common.messages import ask

_DATA_PATTERNS = " ".join(f"*{suffix}" for suffix in DATA_SUFFIXES)
DATA_FILTER = f"Data ({_DATA_PATTERNS});;All files (*)"
TEXT_FILTER = "Texts and tables (*.txt *.md *.text *.csv *.tsv *.xlsx *.gz);;All files (*)"
IMAGE_FILTER = (
    f"Images and data ({' '.join(f'*{suffix}' for suffix in IMAGE_SUFFIXES)} "
    f"{_DATA_PATTERNS});;All files (*)"
)
WORK_FILTER = (
    f"Runs, presets and data (*{RUN_SUFFIX} *{PRESET_SUFFIX} {_DATA_PATTERNS});;All files (*)"
)


def choose_file(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(folder), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def choose_folder(parent: QWidget, title: str, folder: Path) -> Path | None:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _chosen(dialog)


def choose_destination(parent: QWidget, title: str, start: Path) -> Path | None:
    """Ask where to save. The name gets the ending of `start` if the user leaves that out."""
    dialog = QFileDialog(parent, title, str(start.parent), f"*{start.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(start.name)
    path = _chosen(dialog)
    if path is None or path.suffix.lower() == start.suffix:
        return path
    path = path.with_name(path.name + start.suffix)
    question = f"{path.name} exists already. Replace it?"
    is_refused = path.exists() and ask(parent, title, question, "Replace", "Cancel") == "Cancel"
    return None if is_refused else path


def _chosen(dialog: QFileDialog) -> Path | None:
    names = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return Path(names[0]) if names else None
