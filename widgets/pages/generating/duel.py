"""A GAN's generator beside its discriminator."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from engine.analysis.generating.duel import Duel
from engine.analysis.plane import Plane
from engine.views.generating import DuelQuery
from engine.views.snapshot import Snapshot
from widgets.charts import colours, maps
from widgets.charts.legend import Legend, Swatch
from widgets.charts.picture_rows import PictureRows
from widgets.charts.plot_items import arrows
from widgets.charts.sample_points import opinion_pixels, placed
from widgets.pages.generating.base import BentPlane, GeneratorView, PlanePlot, strokes
from widgets.pages.page import captioned
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.theme import faded, theme

_LONGEST_ARROW, _PICTURES = 0.3, 6


class DuelView(GeneratorView):
    """See how the generator bends its noise, and where the discriminator pushes each sample."""

    def __init__(self) -> None:
        super().__init__()
        self.bent, self.plot = BentPlane("Generator's grid"), PlanePlot()
        self.pictures, self._key, self._judged = PictureRows("Verdicts"), Legend(), QStackedWidget()
        self.plot.setAccessibleName("Discriminator's opinion")
        for widget in (self.plot, self.pictures):
            self._judged.addWidget(widget)
        generator = captioned(
            self.bent,
            "The generator bends a grid of noise",
            "Where the lines crowd together, samples are common.",
        )
        discriminator = captioned(
            self._judged,
            "The discriminator pushes each sample",
            "The generator learns by moving its samples towards what is taken for real.",
        )
        both = row(grow(generator), grow(discriminator), spacing=12)
        self.setLayout(column(grow(both), row(self.class_choice, self._key, spacing=10)))

    @property
    def query(self) -> DuelQuery:
        return DuelQuery(self.chosen)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, Duel):
            return
        plane, style = snapshot.plane, theme()
        self.bent.show_bent(plane, found.bent)
        self._judged.setCurrentIndex(plane.dataset.is_shaped)
        if plane.dataset.is_shaped:
            self._show_pictures(found, plane)
            key = [
                (Swatch.SQUARE, style.positive, "lighter"),
                (Swatch.SQUARE, style.negative, "darker"),
            ]
        else:
            self._show_points(found, plane)
            key = [(Swatch.DOT, style.muted, "real"), (Swatch.DOT, style.accent, "generated")]
        if found.opinion is not None:
            key += [
                (Swatch.SQUARE, style.positive, "taken for real"),
                (Swatch.SQUARE, style.negative, "for fake"),
            ]
        self._key.show_entries(key)

    def _show_points(self, found: Duel, plane: Plane) -> None:
        plot = self.plot
        plot.show_plane(plane)
        plot.samples.set_groups([(placed(plane, found.samples), faded(theme().accent, 0.8))])
        pushes = arrows(found.samples.astype(float), found.pushes, _LONGEST_ARROW)
        plot.bold.set_style(faded(theme().text, 0.6))
        plot.bold.set_segments(*strokes(plane, pushes))
        plot.bold.setVisible(len(plane.axes) == 2)
        plot.backdrop.setVisible(found.opinion is not None)
        if found.opinion is not None:
            plot.backdrop.set_image(colours.image(opinion_pixels(found.opinion)))

    def _show_pictures(self, found: Duel, plane: Plane) -> None:
        order, dataset, rows = np.argsort(found.beliefs), plane.dataset, []
        for title, shown in (("Most", order[: -_PICTURES - 1 : -1]), ("Least", order[:_PICTURES])):
            belief = f"{title} believed, at {found.beliefs[shown].mean():.0%}"
            rows.append((belief, maps.row_pictures(dataset.signature, found.samples[shown])))
            pushes = found.pushes[shown].reshape(-1, *dataset.shape)
            rows.append(("and their pushes", [maps.overlaid(each) for each in pushes]))
        self.pictures.show_rows(rows, maps.aspect(dataset))
