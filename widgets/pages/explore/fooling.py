"""Saliency, and the small change that flips an answer."""

from engine.analysis.saliency import BUDGETS, Attack
from engine.views.queries import AttackQuery, Query
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.pages.explore.frame import Frame
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grid, grow, row
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import ElidedLabel, label, tip
from widgets.toolkit.wording import class_name


class FoolingView(Page):
    """See which inputs the answer hangs on, and how small a change makes it wrong."""

    def __init__(self) -> None:
        super().__init__()
        self._snapshot: Snapshot | None = None
        self.original, self.saliency, self.change, self.fooled = (Frame() for _ in range(4))
        self.before, self.after = ElidedLabel(), ElidedLabel()
        help = tip(
            "Largest change", "How far each input may move, in per cent of the data's range."
        )
        self.budget = ValueSlider("Largest change, in %", help, (100 * BUDGETS).round(1).tolist())
        self.budget.show_value(0)
        self.budget.chosen.connect(self._draw)
        self.flip_button = button(
            "", "Go to the smallest change that gives another answer.", self._flip, "small"
        )
        frames = (
            captioned(self.original, "Example", "Click another in the result.", self.before),
            captioned(
                self.saliency,
                "Saliency",
                "The gradient of the answer's lead. More of a blue input makes it surer; more of "
                "an orange one, less.",
            ),
            captioned(
                self.change,
                "The change, amplified",
                "It is found by following the gradient against the answer.",
            ),
            captioned(
                self.fooled, "Changed example", "The example with the change added.", self.after
            ),
        )
        note = label(
            "Drag the slider: a change that you can hardly see may flip the answer. Click another "
            "example in the result, or draw one, to try that.",
            "muted",
            wrap=True,
        )
        self.setLayout(
            row(
                grow(grid(frames, 2, (12, 4)), 2),
                grow(column(self.budget, self.flip_button, note, None, spacing=12)),
                spacing=12,
            )
        )

    @property
    def query(self) -> Query:
        return AttackQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._draw()

    def _flip(self) -> None:
        if self._snapshot and isinstance(attack := self._snapshot.finding, Attack):
            self.budget.show_value(round(100 * BUDGETS[attack.first_flip or -1], 1))
            self._draw()

    def _draw(self) -> None:
        if self._snapshot is None or not isinstance(attack := self._snapshot.finding, Attack):
            return
        dataset = self._snapshot.run.dataset
        chosen = abs(100 * BUDGETS - self.budget.value).argmin()
        original, changed = attack.changed[[0, chosen]]
        for frame, picture in (
            (self.original, maps.example_picture(dataset, original)),
            (self.saliency, maps.overlaid(attack.saliency.reshape(dataset.shape))),
            (self.change, maps.overlaid((changed - original).reshape(dataset.shape))),
            (self.fooled, maps.example_picture(dataset, changed)),
        ):
            frame.show_picture(picture, maps.aspect(dataset))
        for caption, verb, answer in (
            (self.before, "Says", attack.answers[0]),
            (self.after, "Now", attack.answers[chosen]),
        ):
            caption.setText(
                f"{verb} {class_name(dataset.targets.classes[answer.argmax()])}, {answer.max():.0%}"
            )
        flip = attack.first_flip
        self.flip_button.setText(
            f"Flips at {100 * BUDGETS[flip]:g}%" if flip else "It does not flip"
        )
        self.flip_button.setEnabled(bool(flip))
