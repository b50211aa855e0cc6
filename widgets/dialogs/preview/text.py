"""The preview of a text, or of a table of texts. Whoever opened it reads the file."""

import functools
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.table import Table
from widgets.charts.excerpt import TOKEN_TITLES, Excerpt, describe_text
from widgets.charts.passages import Passages, Span
from widgets.dialogs.preview.dialog import OPTIONS, OTHER_WAY
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.forms import field_choice
from widgets.toolkit.layout import dialog_column, grow, row, titled
from widgets.toolkit.text import label, set_style

_KINDS = {
    "running": "Running text",
    "lines": "An example on each line",
    "column": "One column of a table",
    "translation": "Two columns, to translate",
}
_MOST_SYMBOLS, _LOOKED_AT = 400, 200


class TextDialog(QDialog):
    """It ends with `OTHER_WAY` if the file is to be read as an ordinary table after all."""

    changed = Signal()

    def __init__(self, parent: QWidget, data: Data) -> None:
        super().__init__(parent)
        self.setWindowTitle(Path(data.file or "Text").name)
        self.data = data
        self.dataset: Dataset | None = None
        self.kind = Choice(
            "Learn from",
            "Running text, such as a book, is cut into windows. A line or a cell, such as a name, "
            "has a start and an end. A translation turns one column into another.",
            options=_KINDS,
        )
        own = "lines" if data.lines else "running"
        cells = "translation" if data.task == "translation" else "column"
        self.kind.show_value(own if data.read_as == "lines" else cells)
        self.kind.chosen.connect(self._choose_kind)
        self.source = Choice("Translate", "The column that the model is given.")
        self.target = Choice("Write", "The column that the model learns to write.")
        self.source.chosen.connect(lambda name: self._choose_columns(name, self.target.value))
        self.target.chosen.connect(lambda name: self._choose_columns(self.source.value, name))
        self.choices = {"tokens": field_choice(Data, "tokens", TOKEN_TITLES)} | {
            key: field_choice(Data, key, {}) for key in ("encoding", "separator", "header")
        }
        for key, choice in self.choices.items():
            choice.chosen.connect(functools.partial(self._choose, key))
        controls = self.kind, self.source, self.target, *self.choices.values()
        self._fields = {each: titled(each) for each in controls}
        self.excerpt = Excerpt()
        self.symbols = Passages("Symbols", "Every token that the model will know.")
        self.symbols.setFixedHeight(60)
        self.summary, self.message = label(style="heading"), label(wrap=True)
        self.use_button = button("Use this text", "Build a network that suits it.", self.accept)
        self.use_button.setDefault(True)
        self.table_button = button(
            "As a table…",
            "Predict one column of the file from the others.",
            lambda: self.done(OTHER_WAY),
        )
        fields = [grow(each, 3 if n == 0 else 2) for n, each in enumerate(self._fields.values())]
        cancel = button("Cancel", "Keep what is open.", self.reject)
        self.setLayout(
            dialog_column(
                row(*fields[:4], spacing=10),
                row(self.summary, None, label("Each stripe is one token", "muted")),
                grow(self.excerpt),
                titled(self.symbols),
                row(*fields[4:], spacing=10),
                self.message,
                row(self.table_button, None, cancel, self.use_button),
            )
        )
        self.resize(740, 500)

    def show_table(self, table: Table) -> None:
        """Offer its columns, and settle on some if there are none yet."""
        data, names = self.data, table.names
        for choice in (self.source, self.target):
            choice.set_options({name: name for name in names})
        if data.read_as == "cells" and not data.target:
            *others, last = _wordiest(table)
            if others and self.kind.value == "translation":
                self.data = data.changed(inputs=others, target=last)
            else:
                self.kind.show_value("column")
                self.data = data.changed(task="text", target=last, lines=True)
        self.source.show_value(next(iter(self.data.inputs or ()), names[0]))
        self.target.show_value(next(iter(self.data.targets), names[-1]))
        self._show_choices(vars(table.format))

    def show_dataset(self, dataset: Dataset) -> None:
        self.dataset, form = dataset, dataset.problem.text
        assert form
        self.excerpt.show_dataset(dataset)
        names = form.labels(range(min(len(form.symbols), _MOST_SYMBOLS)))
        more = " …" if len(form.symbols) > len(names) else ""
        self.symbols.show_passages([(Span(" ".join(names) + more, "muted"),)])
        self.summary.setText(describe_text(dataset))
        self._show_message(" ".join(dataset.notices), is_error=False)

    def show_failure(self, message: str) -> None:
        self.dataset = None
        for each in (self.excerpt, self.symbols):
            each.show_passages(())
        self.summary.clear()
        self._show_choices({})
        self._show_message(message, is_error=True)

    def _show_choices(self, found: dict[str, Any]) -> None:
        data, has_cells = self.data, self.data.read_as == "cells"
        for key in ("encoding", "separator", "header"):
            guess = OPTIONS[key].get(found.get(key)) if getattr(data, key) is None else None
            self.choices[key].set_options(
                {None: f"Auto: {guess}" if guess else "Auto"} | OPTIONS[key]
            )
            self.choices[key].show_value(getattr(data, key))
        self.choices["tokens"].show_value(data.tokens or "characters")
        for choice in (self.target, self.choices["separator"], self.choices["header"]):
            self._fields[choice].setVisible(has_cells and choice.count() > 0)
        self._fields[self.source].setVisible(bool(data.inputs))

    def _show_message(self, text: str, *, is_error: bool) -> None:
        self.message.setText(text[:600])
        self.message.setVisible(bool(text))
        set_style(self.message, "warning" if is_error else "muted")
        self.use_button.setEnabled(not is_error)

    def _choose_kind(self, kind: str) -> None:
        task = "text" if kind in ("running", "lines") else "translation"  # until a column is chosen
        lines = kind == "lines" if task == "text" else None
        self._change(task=task, lines=lines, target=None, inputs=None, window=None)

    def _choose_columns(self, source: str, target: str) -> None:
        if not self.data.inputs:
            self._change(target=target)
        elif source == target:  # The same column twice turns the translation round.
            self._change(inputs=self.data.targets, target=self.data.inputs[0])
        else:
            self._change(inputs=(source,), target=target)

    def _choose(self, key: str, value: object) -> None:
        if key != "tokens" and self.data.read_as == "cells":  # The columns may now be others.
            self.data = self.data.changed(task="translation", target=None, inputs=None)
        self._change(**{key: value})

    def _change(self, **changes: object) -> None:
        self.data = self.data.changed(**changes)
        self.changed.emit()


def _wordiest(table: Table) -> list[str]:
    """The two columns with the most letters, in the table's order."""
    letters = {
        column.name: sum(sum(map(str.isalpha, column.text(v))) for v in column.values[:_LOOKED_AT])
        for column in table.columns
    }
    most = sorted(letters, key=lambda name: -letters[name])[:2]
    return [name for name in letters if name in most]
