"""Keeps the Generate page up to date while it is open, and saves its samples."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

from engine.common.progress import Progress
from engine.files import samples
from engine.models.generator import Generator, Samples
from playground.common.messages import reporting
from playground.common.tasks import run_task
from playground.files.exporting import final_model_of
from playground.files.file_predicting import Source, origin_of
from playground.files.saving import Saver, for_excel
from widgets.charts import maps
from widgets.pages.generating.generate import GeneratePage

_REFRESH_MILLISECONDS, _SHOWN = 600, 60


class Generating(QObject):
    def __init__(self, page: GeneratePage, source: Source, saver: Saver) -> None:
        super().__init__(page)
        self.page, self._source, self._saver = page, source, saver
        self._timer = QTimer(self, interval=_REFRESH_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self.refresh)
        page.changed.connect(self.refresh)
        page.save_requested.connect(self.export)

    def refresh_soon(self) -> None:
        if self.page.isVisible() and not self._timer.isActive():
            self._timer.start()

    def refresh(self) -> None:
        source, page = self._source(), self.page
        model = final_model_of(source)
        if not (page.isVisible() and model.signature.targets.samples):
            return
        generator, signature = Generator.of(model), model.signature
        page.offer(generator.space.classes, has_sheet=samples.has_pictures(signature))
        page.origin.setText(f"From {origin_of(source)}.")
        shown = next(self._pieces(generator, _SHOWN))
        if generator.space.is_picture:
            pictures = maps.row_pictures(signature, signature.targets.encode(shown.values))
            page.show_pictures(pictures, maps.aspect_of(signature.inputs))
        else:
            page.show_columns(samples.columns(generator, signature, shown))

    follow_change = predict_again = refresh

    def export(self, suffix: str = ".csv") -> None:
        model, count = final_model_of(self._source()), self.page.count.value
        name = f"{model.experiment.title} samples"
        if (path := self._saver.choose_destination("Save samples", suffix, name)) is None:
            return
        with reporting(self.page, "Cannot save these samples"):
            generator, kind = Generator.of(model), samples.kind_for(model.signature, path, count)
            pieces = self._pieces(generator, count)

            def draw(progress: Progress) -> bytes:
                drawn: list[Samples] = []
                for piece in pieces:
                    drawn.append(piece)
                    progress(sum(len(each.values) for each in drawn) / count)
                return b"".join(samples.content(kind, generator, model.signature, drawn))

            content = run_task(self.page, "Drawing samples", draw)
            self._saver.save_output(path, [for_excel(content) if suffix == ".csv" else content])

    def _pieces(self, generator: Generator, count: int) -> Iterator[Samples]:
        page = self.page
        temperature = min(max(page.temperature.value, 0), 100)
        return generator.pieces(count, page.seed, page.class_choice.value, temperature)
