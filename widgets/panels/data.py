"""Choosing the data: a set or a table's columns, how much of it, its split, and its features."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.common.shapes import IMAGE, describe
from engine.common.words import counted
from engine.data.builtin import BUILTIN, GATES, GENERATED, SHAPES
from engine.data.settings import Data
from engine.data.split import PART_NAMES
from engine.data.table import TaskName
from engine.experiments import editing
from engine.experiments.training import Training
from engine.training.painting import painting_refusal
from engine.training.setup import Setup
from widgets.charts.bars import Bars
from widgets.charts.excerpt import describe_text
from widgets.panels.column_roles import ColumnRoles
from widgets.panels.data_tiles import DataDialog, DataTiles, choose, tile_name
from widgets.panels.feature_chips import FeatureChips
from widgets.panels.text_settings import TextSettings
from widgets.toolkit.controls import Tick, button
from widgets.toolkit.forms import field_tip
from widgets.toolkit.layout import Card, column, grow, row
from widgets.toolkit.sliders import SplitBar, ValueSlider
from widgets.toolkit.text import label, tip
from widgets.toolkit.wording import class_name

_POINTS = (
    10,
    20,
    40,
    60,
    100,
    150,
    200,
    300,
    400,
    500,
    600,
    800,
    1000,
    1500,
    2000,
    3000,
    4000,
    6000,
)
_NOISES = (
    *(n / 100 for n in range(10)),
    *(n / 100 for n in range(10, 20, 2)),
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
)
_LENGTHS = (2, 3, 5, 8, 10, 12, 15, 20, 24, 30, 40, 50, 75, 100, 150, 200)
_HORIZONS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 18, 24, 28, 36, 48, 52, 60, 90, 120, 168, 365)
# The sliders: each one's section of the experiment, title and values.
_SLIDERS: dict[str, tuple[str, str, Sequence[float]]] = {
    "points": ("data", "Points", _POINTS),
    "noise": ("data", "Noise", _NOISES),
    "classes": ("data", "Arms", range(2, 6)),
    "length": ("data", "Length", _LENGTHS),
    "window": ("data", "Window", (1, *_LENGTHS)),
    "horizon": ("data", "Horizon", _HORIZONS),
    "shift": ("training", "Shift", (0.0, 0.5, 1, 1.5, 2, 3, 4)),
    "rotation": ("training", "Rotate", (0.0, 5, 10, 15, 20, 30, 45, 90, 180)),
}


class DataPanel(Card):
    edited = Signal(object)
    open_requested = Signal()
    folder_requested = Signal()
    text_requested = Signal()
    columns_requested = Signal()
    rows_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._builtin: str | None = None
        self._painted: tuple[str, ...] | None = None  # The grid's tile leads back to it.
        self.tiles = DataTiles()
        self.tiles.chosen.connect(self._choose)
        self._subject: object = None
        self._setup: Setup | None = None
        self.roles = ColumnRoles()
        self.roles.edited.connect(self.edited)
        self.roles.reread_requested.connect(self.columns_requested)
        self.text = TextSettings()
        self.text.changed.connect(lambda key, value: self._change(**{key: value}))
        self.classes = Bars()
        self.classes.setAccessibleName("Examples of each class")
        self.classes.setMinimumHeight(60)
        self.switch = button("", "", self._show_source, "link")
        self.switch.setCheckable(True)
        self.switch.setFixedHeight(18)
        rows_tip = tip("Rows", "See the table itself, and sort and filter it.")
        self.rows_button = button("Rows…", rows_tip, self.rows_requested.emit, "small")
        open_tip = tip(
            "Open your own data",
            "A CSV, text, Excel or .npz file. You can also drop it on the window.",
        )
        self.open_button = button("Open…", open_tip, self.open_requested.emit, "small")
        more_tip = tip("More data", "Curves, real tables, images, series, text, worlds and gates.")
        self.more_button = button("More…", more_tip, self._browse, "small")
        self.paint_button = button("Paint", "", style="small")
        self.paint_button.setCheckable(True)
        columns_tip = tip(
            "The file", "Choose what is predicted and from what, or correct how the file is read."
        )
        self.columns_button = button("Columns…", columns_tip, self.columns_requested.emit, "small")
        self.summary = label(style="muted", wrap=True)
        self.reconstruct = Tick(
            "Reconstruct (autoencoder)",
            tip("Autoencoder", "Learn to give the inputs back through a narrow layer, the code."),
        )
        self.reconstruct.chosen.connect(
            lambda is_on: self.edited.emit(lambda e: editing.set_reconstruction(e, is_on=is_on))
        )
        self.generate = Tick(
            "Generate more like it",
            tip("Generate", "Learn to make new rows, by diffusion, a VAE or a GAN."),
        )
        self.generate.chosen.connect(functools.partial(self._set_unsupervised, "generation"))
        self.group = Tick(
            "Find groups", tip("Find groups and unusual rows", "By k-means, a mixture or a map.")
        )
        self.group.chosen.connect(functools.partial(self._set_unsupervised, "clustering"))
        self.sliders: dict[str, ValueSlider] = {}
        for key, (section, title, values) in _SLIDERS.items():
            help = field_tip(Data if section == "data" else Training, key)
            self.sliders[key] = ValueSlider(title, help, values, one_line=True)
            self.sliders[key].setMaximumHeight(36)
            self.sliders[key].chosen.connect(functools.partial(self._slide, key))

        self.split, self._shares = SplitBar(), label()
        self._split_title = label("Train / validate / test", "muted")
        self.split.setAccessibleName(self._split_title.text())
        self.split.chosen.connect(lambda shares: self._change(split=tuple(shares)))
        self.features = FeatureChips()
        self.features.chosen.connect(lambda features: self._change(features=features))

        self._buttons = (
            self.more_button,
            self.open_button,
            self.paint_button,
            self.columns_button,
            self.rows_button,
        )
        self.fill(
            row(label("Data", "heading"), None, self.switch),
            grow(self.tiles, 100),
            grow(self.roles, 1000),
            grow(self.text, 1000),
            grow(self.classes, 100),
            row(*self._buttons),
            self.summary,
            *map(grow, self.sliders.values()),
            column(row(self._split_title, None, self._shares, spacing=2), self.split, spacing=3),
            self.features,
            self.reconstruct,
            self.generate,
            self.group,
            None,
            spacing=7,
        )

    def show_setup(self, setup: Setup) -> None:
        data, dataset = setup.experiment.data, setup.dataset
        self._builtin, world = tile_name(data), dataset.problem.world
        self._painted = data.map if data.environment == "grid" else self._painted
        self.tiles.show_choice(self._builtin)
        if data.subject != self._subject:
            self._subject = data.subject
            self.switch.setChecked(False)
        self._setup = setup
        self._show_source()
        titles = dict(BUILTIN[data.builtin].generator_settings) if data.builtin else {}
        extras = (
            ("window", "horizon")
            if dataset.problem.series
            else ("shift", "rotation")
            if len(dataset.shape) == IMAGE and setup.predicts
            else ()
        )
        titles |= {key: _SLIDERS[key][1] for key in extras}
        in_use = {"window": dataset.problem.window, "horizon": dataset.problem.horizon or 1}
        for key, slider in self.sliders.items():
            slider.setVisible(key in titles)
            slider.title.setText(titles.get(key, ""))
            value = getattr(getattr(setup.experiment, _SLIDERS[key][0]), key)
            slider.show_value(in_use.get(key, value))
        self.reconstruct.setChecked(dataset.task.name == "reconstruction")
        self.generate.setChecked(dataset.task.name == "generation")
        has_pictures = bool(dataset.inputs.shape and not dataset.problem.made_inputs)
        self.group.setChecked(is_grouping := dataset.task.name == "clustering")
        self.group.setVisible(is_grouping)
        self.generate.setVisible(self.generate.isChecked() or (has_pictures and not is_grouping))
        self.reconstruct.setVisible(
            self.reconstruct.isChecked() or (has_pictures and setup.predicts)
        )
        reason = painting_refusal(setup)
        self.paint_button.setEnabled(not reason)
        self.paint_button.setChecked(self.paint_button.isChecked() and not reason)
        self.paint_button.setToolTip(
            tip("Paint", reason or "Add, erase and move points on the plane, even while training.")
        )
        self.paint_button.setVisible(not (data.has_columns or dataset.is_shaped or world))
        self.columns_button.setVisible(bool(data.has_columns or data.file))
        self.columns_button.setText("Read as…" if dataset.problem.text else "Columns…")
        self.summary.setVisible(data.builtin not in GENERATED | SHAPES)
        self.summary.setText("\n".join(_summary(setup)))
        form = dataset.problem.text
        names = form.labels(range(len(form.symbols))) if form else dataset.input_names
        self.summary.setToolTip(
            tip("Symbols" if form else "Inputs", ", ".join(names[:40]), *dataset.notices)
        )

        shares = (1, 0, 0) if data.builtin in GATES else data.split
        self.split.setEnabled(data.builtin not in GATES)
        self.split.show_value(shares)
        self._shares.setText("/".join(f"{100 * share:.0f}" for share in shares))
        counts = ", ".join(
            f"{len(dataset.rows(part)):,} {name}" for part, name in enumerate(PART_NAMES)
        )
        for widget in (self.split, self._split_title, self._shares):
            widget.setVisible(not (world or is_grouping))
            widget.setToolTip(
                field_tip(Data, "split", f"Rows: {counts}.", "Changing it starts training again.")
            )
        if dataset.needs_plain_inputs:
            self.features.hide()
        else:
            self.features.show_inputs(dataset.inputs)

    def named_controls(self) -> Iterator[tuple[str, QWidget]]:
        """Each control, with the name that a preset knows it by."""
        for widget in (
            self.tiles,
            self.switch,
            self.roles,
            self.text,
            *self._buttons,
            self.reconstruct,
            self.generate,
            self.group,
        ):
            yield "data.source", widget
        yield from ((f"{_SLIDERS[key][0]}.{key}", each) for key, each in self.sliders.items())
        yield from (("data.split", each) for each in (self._split_title, self._shares, self.split))
        yield "data.features", self.features

    def _show_source(self) -> None:
        """Show a table's columns, a file's classes, a text, or the built-in sets' tiles."""
        if (setup := self._setup) is None:
            return
        is_table, wants_tiles = _is_table(setup), self.switch.isChecked()
        if is_table:
            self.roles.show_setup(setup)
        counts = {} if is_table else _class_counts(setup)
        self.classes.show_bars(counts, ",")
        self.text.show_setup(setup)
        is_text = setup.dataset.problem.text is not None
        is_own = is_table or is_text or bool(setup.experiment.data.file and setup.dataset.is_shaped)
        self.switch.setVisible(is_own)
        self.switch.setText("Back to your data" if wants_tiles else "Toy data")
        self.switch.setToolTip(
            tip("Your data", "Show the data in use again.")
            if wants_tiles
            else tip("Toy data", "Show the built-in data sets. Yours stays until you choose one.")
        )
        lists = is_own and not wants_tiles
        shown = {self.tiles: not lists, self.more_button: is_text or not lists}
        shown |= dict.fromkeys((self.roles, self.rows_button), lists and is_table)
        shown[self.classes] = lists and bool(counts)
        shown[self.text] = lists and is_text
        for widget in sorted(shown, key=shown.__getitem__):  # Hide first, or the panel may grow.
            widget.setVisible(shown[widget])

    def _browse(self) -> None:
        dialog = DataDialog(self, self._builtin)
        is_accepted, chosen = dialog.exec(), dialog.chosen
        dialog.deleteLater()
        if chosen:
            self._choose(chosen)
        elif dialog.wants_text:
            self.text_requested.emit()
        elif is_accepted:
            self.folder_requested.emit()

    def _slide(self, key: str, value: float) -> None:
        section, _, values = _SLIDERS[key]
        changes = {key: round(value) if isinstance(values[0], int) else value}
        self.edited.emit(lambda experiment: editing.change(experiment, section, **changes))

    def _choose(self, name: str) -> None:
        self.edited.emit(lambda experiment: choose(experiment, name, self._painted))

    def _set_unsupervised(self, task: TaskName, is_on: bool) -> None:
        self.edited.emit(lambda e: editing.set_unsupervised(e, task if is_on else None))

    def _change(self, **changes: Any) -> None:
        self.edited.emit(lambda experiment: editing.change(experiment, "data", **changes))


def _is_table(setup: Setup) -> bool:
    """Whether the data has columns worth listing, as pixels are not."""
    dataset = setup.dataset
    is_rows = not dataset.is_shaped or bool(dataset.problem.series)
    return setup.experiment.data.has_columns and is_rows


def _class_counts(setup: Setup) -> dict[str, int]:
    dataset = setup.dataset
    if dataset.task.predicts != "classes" or not (classes := dataset.targets.classes):
        return {}
    counts = np.bincount(dataset.y[:, 0].astype(int), minlength=len(classes))
    return dict(zip(map(class_name, classes), counts.tolist(), strict=True))


def _summary(setup: Setup) -> Iterator[str]:
    data, dataset = setup.experiment.data, setup.dataset
    if world := dataset.problem.world:
        yield f"{world.help} An epoch is {setup.epoch_rows:,} steps."
        return
    yield (
        BUILTIN[data.builtin].title if data.builtin else Path(data.file or "Your points").name[:70]
    )
    if dataset.problem.text:
        yield describe_text(dataset)
        return
    if framing := dataset.problem.framing:
        whose = f"{len(framing.names):,} series, by" if framing.group else "By"
        step = framing.calendar.counted(1).removeprefix("1 ")
        yield f"{whose} {step}: {counted(len(dataset.parts), 'window')}."
    elif backbone := dataset.inputs.backbone:
        yield f"{counted(len(dataset.parts), 'photo')}, through {backbone.title}."
    elif dataset.is_shaped:
        noun = (
            "image"
            if len(dataset.shape) == IMAGE
            else "window"
            if dataset.problem.series
            else "sequence"
        )
        yield f"{counted(len(dataset.parts), noun)} of {describe(dataset.shape)}."
    else:
        yield (
            f"{counted(len(dataset.parts), 'row')}, "
            f"{counted(len(dataset.input_names), 'input column')}."
        )
    if _is_table(setup):  # The list of columns says the rest.
        return
    if data.has_columns and setup.ends.target_columns:
        yield f"Target: {', '.join(setup.ends.target_columns)}"[:70]
    source = dataset.source
    left_out = max(source.format.width, len(source.columns)) - len(dataset.used_source.columns)
    if left_out and not source.has_whole_rows:
        yield f"{counted(left_out, 'column')} left out."
