"""The evidence for networks of several widths."""

import functools
from collections.abc import Mapping

import numpy as np

from engine.common.jobs import Job, gather
from engine.comparing.studies import WIDTH
from engine.comparing.sweeps import Sweep
from engine.uncertainty.evidence import evidence_study, log_evidence
from engine.views.snapshot import Snapshot
from widgets.pages.compare.sweep_charts import SweepCurve
from widgets.pages.job_view import SelfStartingView
from widgets.toolkit.layout import column, grow, keep_room, row
from widgets.toolkit.theme import theme


class EvidenceView(SelfStartingView):
    """Which width makes the training data most probable? It needs no validation rows."""

    def __init__(self) -> None:
        super().__init__(
            "The evidence is how probable the training data is under a network of some width, "
            "averaged over all its weights. Too narrow cannot fit; too wide spreads its bets."
        )
        self._study: Sweep | None = None
        self.curve = SweepCurve("Evidence")
        keep_room(self.curve)
        heading = row(grow(self.message), self.start_button, spacing=12)
        self.setLayout(column(heading, self.progress, grow(self.curve), spacing=3))

    def plan(self, snapshot: Snapshot) -> Job:
        self._study = study = evidence_study(snapshot.run.setup)
        self.curve.name_axis("bottom", "neurons a layer", list(map(str, study.values[WIDTH])))
        self.curve.name_axis("left", "log evidence")
        return gather([functools.partial(log_evidence, trial) for trial in study.trials])

    def clear(self) -> None:
        self.curve.hide()

    def show_result(self, result: Mapping[int, float | None]) -> None:
        assert self._study is not None
        found = np.array([result.get(n) for n in range(len(self._study.trials))], float)
        series = [each[np.isfinite(each)] for each in found.reshape(-1, self._study.seeds)]
        self.curve.show_series([series], [theme().accent])
        self.curve.show()
        means = np.array([each.mean() if each.size else -np.inf for each in series])
        if not np.isfinite(means).any():
            self.message.setText("Training diverges. Try a lower learning rate.")
            return
        self.curve.mark(best := int(means.argmax()))
        widths = np.array(self._study.values[WIDTH])
        close = ", ".join(str(w) for w in widths[means > means[best] - 3] if w != widths[best])
        self.message.setText(
            f"The evidence favours width {widths[best]}"
            + (f", but not clearly over {close}" if close else "")
            + ". A gap of 3 makes one width 20 times as probable as another."
        )
