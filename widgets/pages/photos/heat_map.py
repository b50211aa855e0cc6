"""The page with one photo beside its heat map."""

from engine.data.photos import Photo
from engine.experiments.decision import choose_classes
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.photos import photo_picture
from widgets.pages.explore.frame import Frame
from widgets.pages.page import Page, captioned
from widgets.pages.photos.heat import HEAT_HELP, HeatMaps
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, label
from widgets.toolkit.wording import class_name


class HeatMapView(Page):
    """See where in a photo the model finds its answer."""

    def __init__(self) -> None:
        super().__init__()
        self._snapshot: Snapshot | None = None
        self._classes: tuple[str, ...] = ()
        self._subject: tuple[Photo, int] | None = None
        self.photo, self.heat, self.heat_maps = Frame(), Frame(), HeatMaps(self)
        self.name, self.verdict = ElidedLabel("muted"), ElidedLabel()
        self.chosen = Choice("Class", "The class whose evidence is shown.")
        self.chosen.setMaximumWidth(220)
        self.chosen.chosen.connect(self._ask)
        self.heat_maps.changed.connect(self._draw)
        frames = row(
            grow(captioned(self.photo, "Photo", "Click another in the result.", self.name)),
            grow(captioned(self.heat, "Heat map", HEAT_HELP, self.verdict)),
            spacing=12,
        )
        note = label(f"{HEAT_HELP} Click another photo in the result.", "muted", wrap=True)
        self.setLayout(
            column(row(self.chosen, self.heat_maps.jobs.offer, None), grow(frames), note)
        )

    def show_run(self, run: Run) -> None:
        if (classes := run.dataset.targets.classes) != self._classes:
            self._classes, self._snapshot = classes, None
            titles = {n: f"Evidence for {class_name(name)}" for n, name in enumerate(classes)}
            self.chosen.set_options({None: "Evidence for its answer"} | titles)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._ask()

    def _ask(self) -> None:
        if not (self._snapshot and (showcase := self._snapshot.showcase)):
            return
        run, answer = self._snapshot.run, showcase.answer
        dataset, classes = run.dataset, run.dataset.targets.classes
        if showcase.row is None or not dataset.table.photos:
            return
        cut_off = run.setup.decision.cut_off_in_use
        said = int(choose_classes(answer[None], cut_off)[0])
        chosen = self.chosen.value if self.chosen.value in range(len(classes)) else said
        self.verdict.setText(f"{class_name(classes[chosen])}: {answer[chosen]:.0%}")
        self._subject = (photo := dataset.table.photos[showcase.row]), chosen
        self.name.setText(photo.name)
        self.heat_maps.ask(run.model(), dataset.inputs, {photo: chosen})
        self._draw()

    def _draw(self) -> None:
        if self._subject:
            plain = photo_picture(self._subject[0])
            for frame, picture in (
                (self.photo, plain),
                (self.heat, self.heat_maps.picture(*self._subject)),
            ):
                frame.show_picture(picture, (plain.width(), plain.height()))
