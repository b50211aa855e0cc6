"""Choosing the data: a set, how much of it, its split, and the features the network gets."""

import functools
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu

from engine import editing
from engine.analysis.plane import make_plane
from engine.data.builtin import BUILTIN, GATES, GENERATED, SHIPPED
from engine.data.settings import Data
from engine.data.split import PART_NAMES
from engine.data.table import counted
from engine.experiment import Experiment
from engine.painting import why_not_paintable
from engine.training.run import Setup
from widgets.controls import Card, button, grid, row
from widgets.feature_chips import FeatureChips
from widgets.forms import field_tip
from widgets.sliders import SplitBar, ValueSlider
from widgets.text import ElidedLabel, label, tip
from widgets.theme import Theme, theme
from widgets.thumbnails import thumbnail
from widgets.tile import Tile

_PICTURED = {name: BUILTIN[name] for name in (*GENERATED, "iris", "penguins")}
_POINTS = (10, 20, 40, 60, 100, 150, 200, 300, 400, 500, 600, 800, 1000, 1500, 2000, 3000, 5000)
_NOISES = (
    *(n / 100 for n in range(10)),
    *(n / 100 for n in range(10, 20, 2)),
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
)
_TILE = 38


def _picture(name: str) -> QIcon:
    data = Data(builtin=name, points=260, noise=0.02, split=(1, 0, 0))
    dataset = Setup.load(Experiment(data=data)).dataset
    return QIcon(thumbnail(make_plane(dataset), 4 * _TILE))


class DataPanel(Card):
    edited = Signal(object)
    open_requested = Signal()
    columns_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._tiles_theme: Theme | None = None
        self.tiles: dict[str, Tile] = {}
        for name, entry in _PICTURED.items():
            self.tiles[name] = tile = Tile(entry.title, tip(entry.title, entry.help), _TILE)
            tile.setCheckable(True)
            tile.clicked.connect(functools.partial(self._choose, name))
        tiles = grid(self.tiles.values(), 4)
        self._draw_tiles()

        open_tip = tip(
            "Open your own data",
            "A CSV, text, Excel or .npz file. You can also drop it on the window.",
        )
        self.open_button = button("Open…", open_tip, self.open_requested.emit, "small")
        self.more_button = button(
            "More…", tip("More data", "Further real tables, and logic gates."), style="small"
        )
        more = QMenu(self, toolTipsVisible=True)
        for name in (*SHIPPED, *GATES):
            table = BUILTIN[name]
            if name == next(iter(GATES)):
                more.addSeparator()
            more.addAction(table.title, functools.partial(self._choose, name)).setToolTip(
                table.help
            )
        self.more_button.setMenu(more)
        self.paint_button = button("Paint", "", style="small")
        self.paint_button.setCheckable(True)
        columns_tip = tip(
            "Columns", "Choose the target and the inputs, or correct how the file is read."
        )
        self.columns_button = button("Columns…", columns_tip, self.columns_requested.emit, "small")
        self._name = ElidedLabel("muted")
        self._name.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.summary = label(style="muted", wrap=True)

        self.points = ValueSlider("Points", field_tip(Data, "points"), _POINTS, one_line=True)
        self.noise = ValueSlider("Noise", field_tip(Data, "noise"), _NOISES, one_line=True)
        self.classes = ValueSlider("Arms", field_tip(Data, "classes"), range(2, 6), one_line=True)
        self.points.chosen.connect(lambda count: self._change(points=round(count)))
        self.noise.chosen.connect(lambda noise: self._change(noise=noise))
        self.classes.chosen.connect(lambda count: self._change(classes=round(count)))

        self.split, self._shares = SplitBar(), label()
        self._split_title = label("Train / validate / test", "muted")
        self.split.setAccessibleName(self._split_title.text())
        self.split.chosen.connect(lambda shares: self._change(split=tuple(shares)))
        self.features = FeatureChips()
        self.features.chosen.connect(lambda features: self._change(features=features))

        heading = row(label("Data", "heading"), self._name)
        heading.setStretch(1, 1)
        self.fill(
            heading,
            tiles,
            row(
                self.more_button,
                self.open_button,
                self.paint_button,
                self.columns_button,
                spacing=4,
            ),
            self.summary,
            self.points,
            self.noise,
            self.classes,
            row(self._split_title, None, self._shares, spacing=2),
            self.split,
            self.features,
            None,
            spacing=5,
        ).setStretchFactor(tiles, 100)

    def show_setup(self, setup: Setup) -> None:
        data, dataset = setup.experiment.data, setup.dataset
        generated = GENERATED.get(data.builtin or "")
        for name, tile in self.tiles.items():
            tile.setChecked(name == data.builtin)
        entry = BUILTIN.get(data.builtin or "")
        self._name.setText(entry.title if entry else Path(data.file or "Your points").name)
        for slider, value in zip(
            (self.points, self.noise, self.classes), data.generation, strict=True
        ):
            slider.show_value(value)
            slider.setVisible(generated is not None)
        self.classes.setVisible(bool(generated and generated.classes_title))
        self.classes.title.setText(generated.classes_title if generated else "")
        reason = why_not_paintable(setup)
        self.paint_button.setEnabled(not reason)
        self.paint_button.setChecked(self.paint_button.isChecked() and not reason)
        self.paint_button.setToolTip(
            tip("Paint", reason or "Add, erase and move points on the plane, even while training.")
        )
        has_columns = data.file is not None or data.builtin in SHIPPED
        self.paint_button.setVisible(not has_columns)
        self.columns_button.setVisible(has_columns)
        self.summary.setVisible(generated is None)
        inputs = counted(len(dataset.input_names), "input column")
        facts = f"{counted(len(dataset.parts), 'row')}, {inputs}."
        left_out = (
            len(dataset.source.columns) - len(dataset.input_names) - len(dataset.targets.names)
        )
        lines = (
            [facts, f"Target: {', '.join(dataset.targets.names)}"[:70]] if has_columns else [facts]
        )
        self.summary.setText(
            "\n".join(lines + [f"{counted(left_out, 'column')} left out."] * (left_out > 0))
        )
        self.summary.setToolTip(
            tip("Inputs", ", ".join(dataset.input_names[:40]), *dataset.notices)
        )

        shares = (1, 0, 0) if data.builtin in GATES else data.split
        self.split.setEnabled(data.builtin not in GATES)
        self.split.show_value(shares)
        self._shares.setText("/".join(f"{100 * share:.0f}" for share in shares))
        counts = ", ".join(
            f"{len(dataset.rows(part)):,} {name}" for part, name in enumerate(PART_NAMES)
        )
        for widget in (self.split, self._split_title, self._shares):
            widget.setToolTip(
                field_tip(Data, "split", f"Rows: {counts}.", "Changing it starts training again.")
            )
        self.features.show_inputs(dataset.inputs)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw_tiles()
        super().changeEvent(event)

    def _draw_tiles(self) -> None:
        if self._tiles_theme is not theme():
            self._tiles_theme = theme()
            for name, tile in self.tiles.items():
                tile.set_picture(_picture(name))

    def _choose(self, name: str) -> None:
        self.edited.emit(lambda experiment: editing.choose_builtin(experiment, name))

    def _change(self, **changes: Any) -> None:
        self.edited.emit(lambda experiment: editing.change(experiment, "data", **changes))
