"""The built-in data sets, a group at a time."""

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from engine.analysis.plane import make_plane
from engine.data.builtin import BUILTIN, DOWNLOADS, GENERATED, SHAPED
from engine.data.settings import Data
from engine.experiment import Experiment
from engine.training.run import Setup
from widgets.controls import grid
from widgets.icons import icon
from widgets.text import tip
from widgets.theme import Theme, theme
from widgets.thumbnails import thumbnail
from widgets.tile import Tile

_PICTURED = (*GENERATED, "iris", "penguins", *SHAPED, *DOWNLOADS)
_TILE, _COLUMNS = 38, 4


def _picture(name: str) -> QIcon:
    if name in DOWNLOADS:
        return icon("download")
    points = 260 if name in GENERATED or name == "waves" else 10
    data = Data(builtin=name, points=points, noise=0.02, length=10, split=(1, 0, 0))
    dataset = Setup.load(Experiment(data=data)).dataset
    return QIcon(thumbnail(make_plane(dataset), 4 * _TILE))


class DataTiles(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tiles: dict[str, Tile] = {}
        self._themes: dict[str, Theme] = {}  # that each tile was drawn in
        self._group, layout = "points", grid((), _COLUMNS)
        for name in _PICTURED:
            entry = BUILTIN[name]
            place = sum(BUILTIN[other].group == entry.group for other in self.tiles)
            self.tiles[name] = tile = Tile(entry.title, tip(entry.title, entry.help), _TILE)
            tile.setCheckable(True)
            tile.clicked.connect(lambda _=False, name=name: self.chosen.emit(name))
            layout.addWidget(tile, *divmod(place, _COLUMNS))
        self.setLayout(layout)
        self.show_group(self._group)

    def show_group(self, group: str) -> None:
        self._group = group
        shown = [tile for name, tile in self.tiles.items() if BUILTIN[name].group == group]
        self.setMaximumHeight(-(-len(shown) // _COLUMNS) * (shown[0].maximumHeight() + 4))
        for name, tile in self.tiles.items():
            tile.setVisible(BUILTIN[name].group == group)
            if BUILTIN[name].group == group and self._themes.get(name) is not theme():
                self._themes[name] = theme()
                tile.set_picture(_picture(name))

    def show_choice(self, builtin: str | None) -> None:
        for name, tile in self.tiles.items():
            tile.setChecked(name == builtin)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.show_group(self._group)
        super().changeEvent(event)
