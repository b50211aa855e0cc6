"""The built-in data sets: a few on the first screen, and all of them in a dialog."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from engine.analysis.plane import make_plane
from engine.data.builtin import BUILTIN, LANGUAGE, UNLABELLED
from engine.data.builtin.downloads import DOWNLOADS
from engine.data.builtin.points import BISHOP, GATES, GENERATED, SHAPES
from engine.data.builtin.real import SHIPPED
from engine.data.settings import Data
from engine.experiments import editing
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.training.setup import Setup
from engine.worlds import WORLDS
from widgets.charts.thumbnails import text_picture, thumbnail, world_picture
from widgets.toolkit.controls import button
from widgets.toolkit.icons import symbol
from widgets.toolkit.layout import dialog_column, grid, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.theme import Theme, enlarged, theme
from widgets.toolkit.tile import Tile

_FIRST = ("spirals", "circles", "xor", "moons", "blobs", "wave")
_PICTURE, _WIDTH, _TILE_HEIGHT = 44, 92, 76
_WORLD = "world:"
_WORLDS = {_WORLD + name: world for name, world in WORLDS.items()}


def _shelves() -> list[dict[str, list[str]]]:
    """Each line's shelves."""

    def generated(task: str) -> list[str]:
        return [name for name, each in GENERATED.items() if each.task == task]

    def shaped(group: str) -> list[str]:
        return [name for name, each in BUILTIN.items() if each.group == group]

    return [
        {"Classes": generated("classification")},
        {"Numbers": [*generated("regression"), *BISHOP]},
        {"Real tables": [*SHIPPED], "Generating": [*SHAPES]},
        {"Images": shaped("images"), "Series": shaped("series")},
        {"Text": shaped("text")},
        {"Worlds": [*_WORLDS]},
        {"Logic gates": [*GATES], "No labels": [*UNLABELLED]},
    ]


def tile_name(data: Data) -> str | None:
    """A data set's name, or a world's after a prefix, as both have a grid."""
    return f"{_WORLD}{data.environment}" if data.environment else data.builtin


def choose(experiment: Experiment, name: str, painted: tuple[str, ...] | None) -> Edit:
    if name in _WORLDS:
        return editing.choose_world(experiment, _WORLDS[name].name, painted)
    return editing.choose_builtin(experiment, name)


@functools.cache
def _picture(name: str, style: Theme) -> QPixmap:
    if name in _WORLDS:
        return world_picture(_WORLDS[name], 4 * _PICTURE)
    if name in DOWNLOADS:
        return symbol("download", 4 * _PICTURE)
    if name in LANGUAGE:  # Making its rows would hold the dialog up.
        return text_picture(LANGUAGE[name].glimpse.split("\n"), 4 * _PICTURE, 3)
    points = 10 if BUILTIN[name].group == "images" else 260
    data = Data(builtin=name, points=points, noise=0.02, length=10, split=(1, 0, 0))
    return thumbnail(make_plane(Setup.load(Experiment(data=data)).dataset), 4 * _PICTURE)


class DataTile(Tile):
    chosen = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(_PICTURE)
        self.setCheckable(True)
        self.clicked.connect(lambda: self.chosen.emit(self.name))
        self.stand_for(name)

    def stand_for(self, name: str) -> None:
        self.name, entry = name, _WORLDS.get(name) or BUILTIN[name]
        self.set_caption(entry.title, tip(entry.title, entry.help))

    def picture(self) -> QIcon:
        return QIcon(_picture(self.name, theme()))


class DataTiles(QWidget):
    """The first screen's data sets, with the last for whichever other was chosen; or the worlds."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tiles = [DataTile(name) for name in _FIRST]
        for tile in self.tiles:
            tile.chosen.connect(self.chosen)
        self.setLayout(grid(self.tiles, 3, (6, 6)))
        self.setMaximumHeight(2 * self.tiles[0].maximumHeight() + 6)

    def show_choice(self, builtin: str | None) -> None:
        if (builtin in _WORLDS) != (self.tiles[0].name in _WORLDS):
            for tile, name in zip(
                self.tiles, _WORLDS if builtin in _WORLDS else _FIRST, strict=True
            ):
                tile.stand_for(name)
        if builtin and builtin not in (tile.name for tile in self.tiles):
            self.tiles[-1].stand_for(builtin)
        for tile in self.tiles:
            tile.setChecked(tile.name == builtin)


class DataDialog(QDialog):
    """The data set chooser. Once accepted, `chosen` is a name, or None for a user's folder."""

    def __init__(self, parent: QWidget, builtin: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose data")
        self.chosen: str | None = None
        self.wants_text = False  # of the user's own, rather than a folder
        shelves = QGridLayout()
        for down, line in enumerate(_shelves()):
            cells: list[QWidget] = []
            for title, names in line.items():
                cells += [label(title, "heading"), *(self._tile(name, builtin) for name in names)]
            for across, cell in enumerate(cells):
                shelves.addWidget(cell, down, across)
                shelves.setColumnMinimumWidth(across, enlarged(_WIDTH))
        help = tip(
            "Your own images", "A folder with a subfolder for each class, or one of IDX files."
        )
        buttons = row(
            button("Open a folder of images…", help, self.accept),
            button(
                "Open a text…", "A book, a list of names or pairs to translate.", self._want_text
            ),
            None,
            button("Cancel", "Keep the data that is open.", self.reject),
        )
        self.setLayout(dialog_column(shelves, buttons))

    def _tile(self, name: str, chosen: str | None) -> DataTile:
        tile = DataTile(name)
        tile.setParent(self)
        tile.setFixedHeight(_TILE_HEIGHT)
        tile.chosen.connect(self._choose)
        if name == chosen:
            tile.setChecked(True)
            tile.setFocus()
        return tile

    def _want_text(self) -> None:
        self.wants_text = True
        self.accept()

    def _choose(self, name: str) -> None:
        self.chosen = name
        self.accept()
