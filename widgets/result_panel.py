"""What the network has learnt: its picture, its score, and the choice of what to look at."""

from typing import Any

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.snapshot import Snapshot, Viewpoint
from engine.data.dataset import Dataset
from engine.data.split import TEST
from widgets import colours
from widgets.controls import Card, Choice, button, holder, row
from widgets.legend import Entry, Legend, Swatch
from widgets.plane_view import PlaneView
from widgets.text import METRIC_TITLES, ElidedLabel, class_name, label, number, score_text, tip
from widgets.theme import theme

_MOST_CLASSES_NAMED = 10


class ResultPanel(Card):
    viewpoint_changed = Signal(object)  # the fields of the Viewpoint that are to change

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._heading, self._readout = label("Boundary", "heading"), ElidedLabel("muted")
        self.which = Choice({"last": "Last weights", "best": "Best weights"})
        self.which.setAccessibleName("Weights shown")
        self.which.setToolTip(
            tip(
                "Which weights are shown",
                "The last are where training stands. The best had the lowest validation loss. "
                "Training always goes on from the last.",
            )
        )
        self.which.chosen.connect(lambda which: self._look(which=which))

        self.across, self.up, self.target = Choice(), Choice(), Choice()
        for choice, title in ((self.across, "Across"), (self.up, "Up")):
            choice.setAccessibleName(title)
            choice.setToolTip(
                tip(
                    f"{title}: an input to slice along",
                    "The colours show the answer with every other input at its typical value, so a "
                    "point on the wrong colour may still be right.",
                )
            )
            choice.chosen.connect(self._choose_axes)
        self.target.setToolTip(tip("Target", "Which of the predicted columns to show."))
        self.target.chosen.connect(self._show_again)
        axes = row(label("Across", "muted"), self.across, label(" Up", "muted"), self.up)
        for choice in (self.across, self.up):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            axes.setStretchFactor(choice, 1)
        self._axes_row = holder(axes)

        self.view = PlaneView()
        self.view.hovered.connect(self._hover)
        self._colour_key, self._shape_key = Legend(), Legend()
        self._score_title, self.score = label(style="muted"), label("–", "figure")
        self.score.setFixedSize(84, 24)
        self.score.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.test_button = button("Show test score", "", style="link")
        self.test_button.setCheckable(True)
        self.test_button.clicked.connect(lambda: self._look(show_test=self.test_button.isChecked()))

        heading = row(self._heading, self._readout, self.which, spacing=8)
        heading.setStretch(1, 1)
        layout = self.fill(
            heading,
            self._axes_row,
            self.target,
            self.view,
            self._colour_key,
            self._shape_key,
            row(self.test_button, None, self._score_title, self.score),
            spacing=3,
        )
        layout.setStretchFactor(self.view, 1)
        for widget in (self._axes_row, self.target):
            widget.hide()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        dataset, viewpoint = snapshot.run.dataset, snapshot.viewpoint
        if dataset is not self._dataset:
            self._dataset = dataset
            self._show_dataset(dataset)
        for choice, axis in zip((self.across, self.up), snapshot.plane.axes, strict=False):
            if not choice.view().isVisible():
                choice.show_value(axis)
        self.view.show_snapshot(snapshot, self.target.value)
        self._show_keys(dataset, viewpoint)

        metric = "accuracy" if dataset.task == "classification" else "r2"
        (part, scores), *_ = snapshot.scores.items()
        name = METRIC_TITLES[metric] if metric == "r2" else metric
        self._score_title.setText(f"{'Training' if part == 'train' else 'Validation'} {name}")
        self.score.setText(score_text(metric, scores[metric] if scores else None))
        test = snapshot.scores.get("test")
        self.test_button.setChecked(viewpoint.show_test)
        self.test_button.setText(
            f"Test: {score_text(metric, test[metric])} (hide)" if test else "Show test score"
        )

    def _show_dataset(self, dataset: Dataset) -> None:
        self._heading.setText("Boundary" if dataset.task == "classification" else "Fit")
        for choice in (self.across, self.up):
            choice.set_options(dict(enumerate(dataset.input_names)))
        self._axes_row.setVisible(len(dataset.input_names) > 2)
        self.target.set_options(dict(enumerate(dataset.targets.names)))
        self.target.setVisible(len(dataset.targets.names) > 1)
        self.test_button.setEnabled(len(dataset.rows(TEST)) > 0)
        advice = "Look once, at the end. Tuning while you watch it makes it too optimistic."
        self.test_button.setToolTip(
            tip(
                "The score on the test rows",
                advice if self.test_button.isEnabled() else "This split has none.",
            )
        )

    def _show_keys(self, dataset: Dataset, viewpoint: Viewpoint) -> None:
        look, targets = theme(), dataset.targets
        entries: list[Entry] = [
            (
                Swatch.SQUARE,
                look.class_colour(place).name(),
                name if len(targets.classes) > 4 else class_name(name),
            )
            for place, name in enumerate(targets.classes[:_MOST_CLASSES_NAMED])
        ]
        if not entries and len(dataset.input_names) == 1:
            entries = [(Swatch.LINE, look.text, "the network's prediction")]
        elif not entries:
            name, span = (
                targets.names[self.target.value],
                colours.target_range(dataset, self.target.value),
            )
            entries = [
                (Swatch.SQUARE, colour, f"{name} = {number(value)}")
                for colour, value in zip((look.negative, look.positive), span, strict=True)
            ]
        self._colour_key.show_entries(entries)
        shapes = [(Swatch.DOT, look.muted, "train"), (Swatch.RING, look.muted, "validation")]
        self._shape_key.show_entries(
            shapes + [(Swatch.CROSS, look.muted, "test")] * viewpoint.show_test
        )

    def _show_again(self) -> None:
        if self.view.snapshot:
            self.show_snapshot(self.view.snapshot)

    def _hover(self, point: QPointF | None) -> None:
        self._readout.setText("" if point is None else self.view.describe(point))

    def _choose_axes(self) -> None:
        axes: tuple[int, ...] = self.across.value, self.up.value
        if axes[0] == axes[1] and self.view.snapshot:
            axes = self.view.snapshot.plane.axes[::-1]
        self._look(axes=axes)

    def _look(self, **changes: Any) -> None:
        self.viewpoint_changed.emit(changes)
