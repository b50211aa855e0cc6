"""The first layer's filters, sliding over the example."""

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from engine.analysis.filters import sliding_layer
from engine.networks.activations import ACTIVATIONS
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.sliding_filter import Slide, SlidingFilter
from widgets.pages.page import Page
from widgets.toolkit.controls import Choice, Tick
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, label

_SWEEP_SECONDS, _FRAME_MILLISECONDS = 25, 60


class SlidingView(Page):
    """Watch a filter slide over the picture, with every product of its sum."""

    def __init__(self) -> None:
        super().__init__()
        self._snapshot: Snapshot | None = None
        self._progress = 0.3  # through the map, row by row
        self._pointed: tuple[float, float] | None = None
        self.filter, self.channel = Choice("Filter"), Choice("Channel")
        self.slides = Tick("Slide", "Or point at a place in the picture.")
        self.slides.setChecked(True)
        self.chart, self.sum = SlidingFilter(), label(wrap=True)
        self.chart.pointed_at.connect(self._point)
        for choice in (self.filter, self.channel):
            choice.setMinimumWidth(96)
            choice.chosen.connect(self._draw)
        self.slides.chosen.connect(self._draw)
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._advance)
        hint = ElidedLabel("muted")
        hint.setText("Point at a place to hold it there.")
        top = row(self.filter, self.channel, self.slides, grow(hint), spacing=10)
        self.setLayout(column(top, grow(self.chart), self.sum, spacing=4))

    def show_run(self, run: Run) -> None:
        layer = sliding_layer(run.setup.architecture)
        assert layer
        for choice, count in ((self.filter, layer.filters), (self.channel, run.dataset.shape[0])):
            if choice.count() != count:
                choice.set_options({n: f"{choice.accessibleName()} {n + 1}" for n in range(count)})
        self.channel.setVisible(self.channel.count() > 1)
        self._snapshot = None

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _advance(self) -> None:
        if self.slides.isChecked() and not self._pointed:
            self._progress = (self._progress + _FRAME_MILLISECONDS / 1000 / _SWEEP_SECONDS) % 1
            self._draw()

    def _point(self, shares: tuple[float, float] | None) -> None:
        self._pointed = shares
        self._draw()

    def _draw(self) -> None:
        if not ((snapshot := self._snapshot) and (showcase := snapshot.showcase)):
            return
        layer, chosen = sliding_layer(snapshot.run.setup.architecture), self.filter.value or 0
        if layer is None or chosen >= layer.filters:
            return
        (x, y, *_), channel = showcase.values, self.channel.value or 0
        height, width = y.shape[1:]
        if self._pointed:
            across, down = (np.array(self._pointed).clip(0, 0.999) * (width, height)).astype(int)
            self._progress = (down * width + across + 0.5) / (height * width)
        down, across = divmod(int(self._progress * height * width), width)
        weights, margin = snapshot.run.weights()[0], layer.sliding(x.shape).margins[0]
        kernel = weights["weight"][chosen]
        under = layer.window_at(x, np.array([down, across])).reshape(kernel.shape)
        left, top = (each * layer.stride - margin for each in (across, down))
        slide = Slide(
            maps.example_picture(snapshot.run.dataset, x),
            QRectF(left, top, layer.size, layer.size),
            under[channel],
            kernel[channel],
            y[chosen],
            (down, across),
            is_whole=bool(self._pointed) or not self.slides.isChecked(),
        )
        self.chart.show_slide(slide)
        total, bias = float((under * kernel).sum()), float(weights["bias"][chosen])
        products = "The products" if len(kernel) == 1 else "All channels' products"
        text = (
            f"{products} add up to {total:z.2f}. With the bias {bias:z.2f}, "
            f"{ACTIVATIONS[layer.activation].title} gives {y[chosen, down, across]:z.2f}."
        )
        self.sum.setText(text.replace("-", "−"))
