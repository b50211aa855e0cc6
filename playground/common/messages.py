"""Message boxes whose text is always plain."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from engine.common.errors import InputError
from engine.common.progress import Cancelled


def ask(parent: QWidget, title: str, text: str, *answers: str, default: int = 0) -> str:
    """Return the answer that the user picks. Enter gives that at `default`, and Escape the last."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[default])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return next(
        (a for a, b in zip(answers, buttons, strict=True) if b is box.clickedButton()), answers[-1]
    )


def ask_for_text(parent: QWidget, title: str, question: str, text: str) -> str | None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    answer = dialog.textValue().strip() if dialog.exec() else None
    dialog.deleteLater()
    return answer


@contextmanager
def reporting(parent: QWidget, title: str) -> Iterator[None]:
    """Show a bad input's message instead of raising it, and let a cancellation pass quietly."""
    try:
        yield
    except InputError as error:
        ask(parent, title, str(error), "OK")
    except MemoryError:
        ask(parent, title, "There is not enough memory for this.", "OK")
    except Cancelled:
        pass
