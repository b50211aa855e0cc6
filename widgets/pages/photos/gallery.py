"""Pictures with a model's answers, and for photos, a heat map of where it looked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QImage, QShowEvent

from engine.data.encoding import InputEncoding
from engine.data.photos import Photo
from engine.models.model import Model
from widgets.charts.picture_list import Caption, PictureList
from widgets.pages.photos.heat import HEAT_HELP, HeatMaps
from widgets.toolkit.controls import Tick
from widgets.toolkit.layout import holder, row
from widgets.toolkit.text import tip


@dataclass(frozen=True, eq=False)
class Answered:
    """Some pictures, by their places in the gallery, and what a model made of them."""

    model: Model
    inputs: InputEncoding
    count: int
    picture: Callable[[int], QImage]
    caption: Callable[[int], Caption]
    photos: Sequence[Photo]  # if they are photos
    classes: Sequence[int]  # as predicted, if there are any


class Gallery(PictureList):
    """Its page lays out `controls`, which are shown for photos alone."""

    def __init__(self, name: str, width: int) -> None:
        super().__init__(name, width)
        self._shown: Answered | None = None
        self.heat_maps, self.heat = HeatMaps(self), Tick("Heat map", tip("Heat map", HEAT_HELP))
        self._offer = holder(row(self.heat_maps.jobs.offer))
        self.controls = holder(row(self._offer, self.heat))
        self.controls.hide()
        self.heat_maps.changed.connect(self.viewport().update)
        self.heat.chosen.connect(self._catch_up)
        self.sight_changed.connect(self._catch_up)

    def show_answers(self, shown: Answered | None) -> None:
        self._shown = shown
        self.controls.setVisible(bool(shown and shown.inputs.pretrained))
        if shown:
            self.show_pictures(shown.count, self._picture, shown.caption)
        else:
            self.show_pictures(0, self._picture, lambda _: Caption("", ""))
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _picture(self, index: int) -> QImage:
        assert self._shown
        if self._shown.photos and self.heat.isChecked():
            return self.heat_maps.picture(self._shown.photos[index], self._shown.classes[index])
        return self._shown.picture(index)

    def _catch_up(self) -> None:
        self.viewport().update()
        self._offer.setVisible(self.heat.isChecked())
        if (shown := self._shown) and shown.photos and self.heat.isChecked() and self.isVisible():
            wanted = {shown.photos[index]: shown.classes[index] for index in self.in_sight}
            self.heat_maps.ask(shown.model, shown.inputs, wanted)
