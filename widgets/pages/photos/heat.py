"""The heat maps of the photos on a page, worked out behind the window."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from engine.analysis.heat_maps import LastMaps, heat_map, with_heat
from engine.common.jobs import Each, Updates
from engine.data.encoding import InputEncoding
from engine.data.photos import Photo
from engine.models.model import Model
from widgets.charts.photos import colour_picture, photo_picture
from widgets.pages.photos.backbone_jobs import BackboneJobs

HEAT_HELP = (
    "The places that speak most for the answer glow yellow. If they are not on the thing itself, "
    "the model has learnt something else, such as the background."
)
_MOST_KEPT = 200

_Pictures = dict[tuple[Photo, int], QImage]  # by photo and class


class HeatMaps(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = BackboneJobs(self)
        self.jobs.updated.connect(self._take)
        self._maps: LastMaps | None = None
        self._pictures: _Pictures = {}

    def picture(self, photo: Photo, chosen: int) -> QImage:
        """The photo with its latest heat map for this class, or plain while it has none."""
        return self._pictures.get((photo, chosen)) or photo_picture(photo)

    def ask(self, model: Model, inputs: InputEncoding, wanted: Mapping[Photo, int]) -> None:
        """`wanted` has the class to explain in each photo."""
        assert inputs.backbone
        if self._maps is None or self._maps.backbone != inputs.backbone:
            self._maps = LastMaps(inputs.backbone)
        last_maps = self._maps

        def job(_: Each) -> Updates:
            found: _Pictures = {}
            for photo, maps in last_maps.of(list(wanted)):
                heat = heat_map(model, inputs, maps, wanted[photo])
                picture = colour_picture(with_heat(photo.pixels(), heat))
                found = found | {(photo, wanted[photo]): picture}
                yield len(found) / len(wanted), found

        self.jobs.ask(job)

    def _take(self, found: _Pictures) -> None:
        older = [item for item in self._pictures.items() if item[0] not in found]
        self._pictures = dict(older[-_MOST_KEPT:]) | found
        self.changed.emit()
