"""What becomes of a file, a link or some text that is dropped on the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDropEvent

from engine.files.suffixes import is_data_file
from engine.files.tf_playground import is_link
from playground.files.generating import Generating
from playground.files.opening import Opener
from playground.files.predicting import Predicting
from playground.files.predicting_texts import TextPredicting


def can_drop(event: QDropEvent) -> bool:
    """One file, one TensorFlow Playground link, or text from another program."""
    if urls := event.mimeData().urls():
        return len(urls) == 1 and (urls[0].isLocalFile() or is_link(urls[0].toString()))
    return event.mimeData().hasText() and not event.source()


def accept_as_copy(event: QDropEvent) -> None:
    """After a move, the file manager would delete the file."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


def taker_of(
    dropped: QMimeData, opener: Opener, in_sight: Predicting | TextPredicting | Generating | None
) -> Callable[[], object]:
    """What takes it: the Predict page, if that is in sight and this is data, or else the opener."""
    if not dropped.urls():
        return partial(opener.open_text, dropped.text())
    url = dropped.urls()[0]
    path = url.toLocalFile() or url.toString()
    is_data = url.isLocalFile() and is_data_file(Path(path))
    if is_data and isinstance(in_sight, Predicting | TextPredicting):
        return partial(in_sight.open, Path(path))
    return partial(opener.open, path)
