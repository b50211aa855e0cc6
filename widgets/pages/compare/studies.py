"""Ready-made sweeps: the error against the amount of data, and against the network's width."""

import numpy as np

from engine.common.jobs import Job
from engine.comparing.studies import WIDTH, amount_study, description_lengths, width_study
from engine.comparing.sweeps import Outcomes
from engine.views.snapshot import Snapshot
from widgets.pages.compare.sweep import SweepingView
from widgets.pages.compare.sweep_charts import SweepCurve, part_key
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.theme import theme


class StudyView(SweepingView):
    """Would more data help? How wide should the network be?"""

    def __init__(self) -> None:
        super().__init__("Your network is trained again and again, with three seeds each time.")
        self.question = Choice(
            "Study",
            options={"amount": "Error against the amount of data", "width": "Error against width"},
        )
        self.question.setMinimumWidth(230)
        self.question.chosen.connect(self.start)
        self.lengths = SweepCurve("Description length")
        self._charts = holder(row(self.curve, self.lengths))
        heading = row(self.question, self.legend, self.start_button, spacing=12)
        self.setLayout(
            column(
                heading,
                self.progress,
                grow(self.heat),
                grow(self._charts, 2),
                self.message,
                spacing=3,
            )
        )

    def plan(self, snapshot: Snapshot) -> Job:
        setup, is_width = snapshot.run.setup, self.question.value == "width"
        study = width_study(setup, snapshot.plane.axes) if is_width else amount_study(setup)
        values = [f"{value:,}" for value in next(iter(study.values.values()))]
        for chart in (self.curve, self.lengths):
            chart.name_axis("bottom", "neurons a layer" if is_width else "training rows", values)
        self.curve.name_axis(
            "left", {"accuracy": "error (%)", "r2": "RMS error", "loss": "loss"}[study.metric]
        )
        self.lengths.name_axis("left", "bits over the shortest")
        self._charts.show()
        self.heat.setVisible(is_width)
        self.lengths.setVisible(is_width)
        return self.begin(study, snapshot)

    def clear(self) -> None:
        self.heat.show_items(())
        self.heat.show()
        self.legend.show_entries(())
        self._charts.hide()

    def show_result(self, result: Outcomes) -> None:
        assert self.sweep is not None
        study, shortest = self.sweep, None
        self.legend.show_entries(part_key(study.setup.dataset))
        if study.setup.dataset.has_classes:
            self.curve.show_cells(
                study.cells(result), "accuracy", lambda values: 100 * (1 - values)
            )
        else:
            self.curve.show_cells(study.cells(result), "loss" if study.metric == "loss" else "rmse")
        text = (
            "If the validation error is still falling on the right, more data would help. If the "
            "curves have met, only a better model can."
        )
        if WIDTH in study.values:
            bits, text = description_lengths(study, result), "Training…"
            if np.isfinite(bits).any():
                shortest = int(np.nanargmin(bits))
                widths, best = study.values[WIDTH], study.best(result) or 0
                text = (
                    f"Width {widths[shortest]} has the minimum description length: the fewest bits "
                    "for its weights and its training errors together. That rule charges a lot for "
                    f"each weight. The validation rows favour width {widths[best]}."
                )
                bits -= bits[shortest]
            self.lengths.show_series([[b[np.isfinite(b)] for b in bits[:, None]]], [theme().accent])
            self.lengths.mark(shortest)
            if shortest is not None:  # On a scale for the widest networks, the dip looks flat.
                self.lengths.view_box.setYRange(
                    0, 1.5 * np.nanmax(bits[: shortest + 3]) + 1, padding=0.05
                )
            self.show_trials(result, shortest)
        self.curve.mark(shortest)
        self.message.setText(text)
