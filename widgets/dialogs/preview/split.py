"""The preview's controls for the split: by what, with which columns, and any test file."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.data.preview import Preview
from engine.data.settings import Data
from engine.data.splitting.rule import SplitRule
from widgets.toolkit.controls import button
from widgets.toolkit.fitting import shortened
from widgets.toolkit.forms import field_choice, field_tip
from widgets.toolkit.layout import column, grow, holder, row, titled
from widgets.toolkit.text import for_button, label

_TITLES = {"rows": "Rows", "group": "Group", "time": "Time"}


class SplitControls(QWidget):
    chosen = Signal(object)  # the keys of `data` that are to change
    test_file_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._has_choice = False
        self.split_by, self.group, self.time = (
            field_choice(Data, key, {}) for key in ("split_by", "group", "time")
        )
        self.split_by.chosen.connect(lambda by: self.chosen.emit({"split_by": by}))
        self.group.chosen.connect(lambda name: self._choose_column("group", name))
        self.time.chosen.connect(lambda name: self._choose_column("time", name))
        self.test_file = button("", field_tip(Data, "test_file"), self.test_file_requested.emit)
        self.test_file.setAccessibleName("Test file")
        self.remove_test_file = button(
            "Remove",
            "Take the test rows from the training file again.",
            lambda: self.chosen.emit({"test_file": None}),
        )
        files = row(grow(self.test_file), self.remove_test_file)
        self._file_field = holder(column(label("Test file", "muted"), files, spacing=3))
        self._fields = [titled(each) for each in (self.split_by, self.group, self.time)]
        self.setLayout(row(*map(grow, (*self._fields, self._file_field)), spacing=10))

    def show_settings(self, data: Data, preview: Preview | None) -> None:
        """The lists stay usable without a dataset, as they may be what has to be corrected."""
        dataset = preview.dataset if preview else None
        rule = dataset.split.rule if dataset else None
        is_forecast = bool(dataset and dataset.problem.series)
        self._has_choice = dataset is not None and not is_forecast
        self.split_by.set_options({None: _automatic(rule, data)} | _TITLES)
        self.split_by.show_value("time" if is_forecast else data.split_by)
        self.split_by.setEnabled(not is_forecast)
        has_pixels = bool(preview and preview.table.shape)
        names = [
            each.column.name
            for each in (preview.columns if preview else ())
            if each.role != "target" and not (has_pixels and each.column.kind == "number")
        ]
        group = time = ""
        if rule:
            group = rule.group or "none"
            time = ", ".join(rule.time) or ("the file's order" if rule.by == "time" else "none")
        for choice, named, found in ((self.group, data.group, group), (self.time, data.time, time)):
            automatic = f"Auto: {found}" if found and not named else "Auto"
            options = {name: name for name in (*names, *filter(None, [named]))}
            choice.set_options({None: automatic} | options)
            choice.show_value(named)
        name = Path(data.test_file).name if data.test_file else "Choose…"
        shown = shortened(self.fontMetrics(), name, 130)
        self.test_file.setText(for_button(shown))
        self.remove_test_file.setVisible(data.test_file is not None)
        self._file_field.setVisible(data.file is not None)

    def _choose_column(self, key: str, name: str | None) -> None:
        """To name a column is to split by it, unless this may be a forecast."""
        by = key if name and self._has_choice else None
        self.chosen.emit({key: name, "split_by": by})


def _automatic(rule: SplitRule | None, data: Data) -> str:
    return f"Auto: {_TITLES[rule.by]}" if rule and data.split_by is None else "Auto"
