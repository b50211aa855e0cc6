"""The built-in data sets: a few on the first screen, and all of them in a dialog."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from engine.analysis.plane import make_plane
from engine.data.builtin import BUILTIN, LANGUAGE
from engine.data.builtin.downloads import DOWNLOADS
from engine.data.builtin.points import BISHOP, GATES, GENERATED, SHAPES
from engine.data.builtin.real import SHIPPED
from engine.data.settings import Data
from engine.experiments.experiment import Experiment
from engine.training.setup import Setup
from widgets.charts.thumbnails import text_picture, thumbnail
from widgets.toolkit.controls import button
from widgets.toolkit.icons import symbol
from widgets.toolkit.layout import dialog_column, grid, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.theme import Theme, enlarged, theme
from widgets.toolkit.tile import Tile

_FIRST = ("spirals", "circles", "xor", "moons", "blobs", "wave")
_PICTURE, _WIDTH, _TILE_HEIGHT = 44, 92, 76


def _shelves() -> dict[str, list[str]]:
    def generated(task: str) -> list[str]:
        return [name for name, each in GENERATED.items() if each.task == task]

    def shaped(group: str) -> list[str]:
        return [name for name, each in BUILTIN.items() if each.group == group]

    return {
        "Classes": generated("classification"),
        "Numbers": [*generated("regression"), *BISHOP],
        "Real tables": [*SHIPPED],
        "Images": shaped("images"),
        "Series": shaped("series"),
        "Text": shaped("text"),
        "Generating": [*SHAPES],
        "Logic gates": [*GATES],
    }


@functools.cache
def _picture(name: str, style: Theme) -> QPixmap:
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
        self.name, entry = name, BUILTIN[name]
        self.set_caption(entry.title, tip(entry.title, entry.help))

    def picture(self) -> QIcon:
        return QIcon(_picture(self.name, theme()))


class DataTiles(QWidget):
    """The first screen's data sets. The last tile stands for whichever other was last chosen."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tiles = [DataTile(name) for name in _FIRST]
        for tile in self.tiles:
            tile.chosen.connect(self.chosen)
        self.setLayout(grid(self.tiles, 3, (6, 6)))
        self.setMaximumHeight(2 * self.tiles[0].maximumHeight() + 6)

    def show_choice(self, builtin: str | None) -> None:
        if builtin and builtin not in _FIRST[:-1]:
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
        for down, (title, names) in enumerate(_shelves().items()):
            shelves.addWidget(label(title, "heading"), down, 0)
            for across, name in enumerate(names, 1):
                shelves.addWidget(tile := DataTile(name), down, across)
                shelves.setColumnMinimumWidth(across, enlarged(_WIDTH))
                tile.setFixedHeight(_TILE_HEIGHT)
                tile.chosen.connect(self._choose)
                if name == builtin:
                    tile.setChecked(True)
                    tile.setFocus()
        shelves.setColumnMinimumWidth(0, enlarged(_WIDTH))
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

    def _want_text(self) -> None:
        self.wants_text = True
        self.accept()

    def _choose(self, name: str) -> None:
        self.chosen = name
        self.accept()
