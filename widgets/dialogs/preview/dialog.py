"""The preview's dialog. It holds the settings; whoever opened it reads the file."""

import functools
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from engine.common.shapes import IMAGE, shapes_for
from engine.common.words import counted
from engine.data.dataset import Dataset
from engine.data.preview import Preview
from engine.data.reading.suffixes import FILE_NAMES
from engine.data.settings import Data
from engine.data.tasks import TASKS
from engine.data.yes_no import are_yes_or_no
from engine.experiments.role_edits import features_for
from engine.pretrained.backbones import BACKBONES
from widgets.dialogs.preview.columns import ColumnList
from widgets.dialogs.preview.samples import Samples
from widgets.dialogs.preview.split import SplitControls
from widgets.toolkit.controls import button
from widgets.toolkit.forms import field_choice, field_tip
from widgets.toolkit.layout import dialog_column, grow, row, titled
from widgets.toolkit.text import label, set_style

OTHER_WAY = 2  # how a preview ends if the file is to be read as text, or no longer as text

OPTIONS: dict[str, dict[Any, str]] = {
    "sheet": {},
    "header": {True: "First row", False: "None"},
    "separator": {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"},
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "cp1252": "Western",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "mac_roman": "Mac",
        "cp932": "Japanese",
        "gb18030": "Chinese",
        "cp949": "Korean",
    },
    "folders": {"classes": "Classes", "parts": "Training and test"},
    "target": {},
    "task": {
        name: task.title
        for name, task in TASKS.items()
        if task.predicts not in ("tokens", "actions")
    },
    "shape": {},
}
_PHOTOS = {name: f"a photo, through {each.title}" for name, each in BACKBONES.items()}
# Changing one of these may change the columns themselves, so their roles are chosen afresh.
_RESHAPING = {"sheet", "header", "separator", "encoding", "folders"}


class PreviewDialog(QDialog):
    changed = Signal()

    def __init__(self, parent: QWidget, data: Data) -> None:
        super().__init__(parent)
        self.setWindowTitle(Path(data.file or "Columns").name)
        self.data = data
        self._preview: Preview | None = None
        self.choices = {key: field_choice(Data, key, {}) for key in OPTIONS}
        self._fields: dict[str, QWidget] = {}
        for key, choice in self.choices.items():
            choice.chosen.connect(functools.partial(self._choose, key))
            self._fields[key] = titled(choice)
        self._fields["folders"].setHidden(True)
        self.missing = QLineEdit("; ".join(data.missing), placeholderText="such as -200; unknown")
        self.missing.setToolTip(field_tip(Data, "missing", "Part several with semicolons."))
        self.missing.editingFinished.connect(self._read_missing)
        self.missing.setAccessibleName("Also missing")
        self._fields["missing"] = titled(self.missing)
        self.split = SplitControls()
        self.split.chosen.connect(lambda changes: self._change(**changes))
        self.columns, self.samples = ColumnList(), Samples()
        self.samples.hide()
        self.columns.toggled.connect(self._toggle)
        self.summary, self.message = label(style="heading"), label(wrap=True)
        self.use_button = button("Use this data", "Start training on these columns.", self.accept)
        self.use_button.setDefault(True)
        self.text_button = button(
            "As text…",
            "Learn to translate one column of text into another, or to write more like one.",
            lambda: self.done(OTHER_WAY),
        )

        fields = self._fields
        roles = row(
            fields["target"], fields["task"], fields["shape"], None, self.summary, spacing=10
        )
        fields["target"].setFixedWidth(260)
        fields["task"].setFixedWidth(230)
        fields["shape"].setFixedWidth(220)
        reading = row(
            *(grow(fields[key]) for key in fields if key not in ("target", "task", "shape")),
            spacing=10,
        )
        cancel = button("Cancel", "Keep what is open.", self.reject)
        buttons = row(grow(self.message), self.text_button, cancel, self.use_button)
        self.setLayout(
            dialog_column(roles, self.samples, self.columns, self.split, reading, buttons)
        )
        self.text_button.setVisible(Path(data.file or "").is_file())
        self.resize(980, 600)

    @property
    def dataset(self) -> Dataset | None:
        return self._preview.dataset if self._preview else None

    def use_test_file(self, path: Path) -> None:
        self._change(test_file=str(path))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keep the dialog open on Enter in the missing-values box, to show the effect."""
        if not (
            self.focusWidget() is self.missing
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        ):
            super().keyPressEvent(event)

    def show_preview(self, preview: Preview) -> None:
        self._preview, dataset, found = preview, preview.dataset, preview.table.format
        self.columns.show_columns(preview.columns)
        self.summary.setText(
            f"{counted(len(preview.table), 'row')}, {counted(len(preview.columns), 'column')}"
        )
        if len(targets := self._named("target")) > 1:
            self.summary.setText(f"{self.summary.text()}, {len(targets)} targets")
        self._show_choices(vars(found) | {"task": dataset and dataset.task.name})
        self.split.show_settings(self.data, preview)
        self.split.setVisible(self.data.task != "clustering")
        self._show_shapes(preview)
        self._show_images(preview)
        names = preview.table.targets if preview.table.photos else preview.table.names
        self.choices["target"].set_options({name: name for name in names})
        self.choices["target"].show_value(next(iter(self._named("target")), None))
        texts = sum(each.column.kind == "text" for each in preview.columns)
        may_translate = preview.error and texts > 1 and not self.text_button.isHidden()
        hint = " To translate one column into another, take it as text." if may_translate else ""
        self._show_message(preview.error + hint, dataset.notices if dataset else ())

    def show_failure(self, message: str) -> None:
        self._preview = None
        self.columns.show_columns(())
        self.samples.hide()
        self.columns.show()
        self.summary.clear()
        if "data.folders" in message:
            self._fields["folders"].show()
        self._show_choices({})
        self.split.show_settings(self.data, None)
        self._show_message(message, ())

    def _show_choices(self, found: dict[str, Any]) -> None:
        """Fill the lists of options, each starting with what was worked out from the file."""
        for key, choice in self.choices.items():
            options = (
                {name: name for name in found.get("sheets", ())} if key == "sheet" else OPTIONS[key]
            )
            chosen, guess = getattr(self.data, key), found.get(key)
            automatic = (
                f"Auto: {options.get(guess, guess)}"
                if chosen is None and guess is not None
                else "Auto"
            )
            choice.set_options({None: automatic} | options)
            choice.show_value(chosen)
        if self.data.pretrained:  # There must be a way back, even if the file could not be read.
            self.choices["shape"].set_options({None: "a small image"} | _PHOTOS)
            self.choices["shape"].show_value(self.data.pretrained)
        if found:
            self._fields["folders"].setVisible(self.data.folders is not None)
            self._fields["sheet"].setVisible(len(found["sheets"]) > 1)
            for key in ("separator", "encoding", "header", "decimal"):
                self._fields[key].setVisible(found[key] is not None and self.data.file is not None)
            self._fields["missing"].setVisible(self.data.file is not None)

    def _show_images(self, preview: Preview) -> None:
        """Show sample images, if any. Image files have no columns worth choosing."""
        dataset = preview.dataset
        has_images = dataset is not None and dataset.inputs.takes_pictures
        self.samples.setVisible(has_images)
        self.columns.setVisible(not (has_images and preview.table.has_whole_rows))
        if dataset and has_images:
            self.samples.show_dataset(dataset)
            self.summary.setText(counted(len(preview.table), "image"))

    def _show_shapes(self, preview: Preview) -> None:
        dataset, targets, own = preview.dataset, self._named("target"), preview.table.shape
        count = sum(c.kind == "number" and c.name not in targets for c in preview.table.columns)
        has_files = bool(preview.table.photos or (own and FILE_NAMES in preview.table))
        sizes = [(side, side, channels) for side in (16, 32, 48, 64) for channels in (1, 3)]
        shapes = [*(sizes if has_files else shapes_for(count)), *filter(None, [self.data.shape])]
        titles = {
            shape: f"{'an image' if len(shape) == IMAGE else 'a sequence'} of "
            f"{'×'.join(map(str, shape))}"
            for shape in [*shapes, *filter(None, [own])]
        }
        plain = "a small image" if has_files else "a row of a table"
        options: dict[Any, str] = {None: titles[own] if own and not self.data.shape else plain}
        self.choices["shape"].set_options(
            options | {each: titles[each] for each in shapes} | (_PHOTOS if has_files else {})
        )
        self.choices["shape"].show_value(self.data.pretrained or self.data.shape)
        self._fields["shape"].setVisible(bool(shapes) and not (dataset and dataset.problem.series))

    def _show_message(self, error: str, notices: tuple[str, ...]) -> None:
        self.message.setText((error or " ".join(notices))[:600])
        set_style(self.message, "warning" if error else "muted")
        self.use_button.setEnabled(not error)

    def _named(self, role: str) -> list[str]:
        return (
            [each.column.name for each in self._preview.columns if each.role == role]
            if self._preview
            else []
        )

    def _choose(self, key: str, value: object) -> None:
        forgotten: tuple[str, ...] = (
            ("target", "inputs", "task", "features") if key in _RESHAPING | {"target"} else ()
        )
        # In these tasks `inputs` means something else, and a new target does not undo the choice.
        sharing = {name for name, task in TASKS.items() if task.shares_columns}
        if key == "shape" or (key == "task" and {value, self.data.task} & sharing):
            forgotten = ("inputs", "features", "window")
        elif key == "target" and self.data.task in sharing:
            forgotten = ("inputs",)
        if key in _RESHAPING or (key == "target" and value in (self.data.group, self.data.time)):
            forgotten += ("split_by", "group", "time")
        elif key == "task" and {value, self.data.task} & sharing:
            forgotten += ("split_by",)
        uncoded = {"categories": ()} if key in _RESHAPING else {}
        chosen = {key: value}
        if key == "shape":  # Its list has the pretrained networks too.
            chosen = {"shape": None, "pretrained": None}
            chosen["pretrained" if value in BACKBONES else "shape"] = value
        self._change(**(dict.fromkeys(forgotten) | uncoded | chosen))

    def _read_missing(self) -> None:
        spellings = tuple(filter(None, map(str.strip, self.missing.text().split(";"))))
        if spellings != self.data.missing:
            self._change(missing=spellings)

    def _toggle(self, name: str, role: str) -> None:
        inputs, targets = set(self._named("input")), set(self._named("target"))
        if role == "codes":
            coded = self._in_order(set(self.data.categories) ^ {name})
            task = None if name in targets else self.data.task
            self._change(categories=coded, features=None, task=task)
        elif role == "input" and name not in targets:
            if chosen := self._in_order(inputs ^ {name}):
                self._change(
                    inputs=chosen,
                    target=self._in_order(targets),
                    features=self.dataset and features_for(self.dataset, self.data, chosen),
                )
        elif role == "target" and targets != {name}:
            if self._joins_targets(name, targets):
                kept = self.data.inputs and self._in_order(inputs - {name})
                self._change(
                    target=self._in_order(targets ^ {name}), inputs=kept or None, features=None
                )
            else:
                self._choose("target", name)

    def _joins_targets(self, name: str, targets: set[str]) -> bool:
        """Whether a tick adds to the targets, or takes from them, rather than replaces them.

        Numbers go together, and so do yes/no columns. A target that was only guessed is replaced.
        """
        dataset, preview = self.dataset, self._preview
        if not preview or (dataset and dataset.task.shares_columns):
            return False
        if name in targets or not self.data.target:
            return name in targets
        if dataset and not dataset.has_classes and not dataset.source[name].labels:
            return True
        return self.data.task != "regression" and are_yes_or_no(preview.table, (*targets, name))

    def _in_order(self, names: set[str]) -> tuple[str, ...]:
        return (
            tuple(name for name in self._preview.table.names if name in names)
            if self._preview
            else ()
        )

    def _change(self, **changes: object) -> None:
        self.data = self.data.changed(**changes)
        self.changed.emit()
