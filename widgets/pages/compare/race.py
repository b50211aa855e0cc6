"""Variants of the experiment, trained live side by side."""

import numpy as np

from engine.common.jobs import Each, Job, Updates
from engine.comparing.race import Race, Runner
from engine.comparing.text_networks import NETWORK_KIND
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.plot_items import Line
from widgets.charts.plots import Plot, half_steps, round_up
from widgets.charts.rival_curves import RivalCurves, judged_curves, over_seeds
from widgets.charts.summary_grid import GridItem, SummaryGrid
from widgets.pages.compare.vary import Vary
from widgets.pages.job_view import SelfStartingView
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import tip
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import judged_title, number, score_text

_RATES = {
    "training.optimizer": " Each optimizer has its usual rate.",
    "method.kind": " Each method has its usual settings.",
    NETWORK_KIND: " The dashes are what counting pairs scores.",
}


class RaceView(SelfStartingView):
    """Train up to six variants live, from the same starting weights."""

    def __init__(self) -> None:
        super().__init__("Up to six variants train side by side, from the same starting weights.")
        self.runners: list[Runner] = []
        self.vary = Vary("Vary", "training.optimizer")
        self.vary.entered.connect(self.start)
        self.grid, self.plot = SummaryGrid("The race"), Plot()
        self.plot.setAccessibleName("The race's curves")
        self.grid.picked.connect(self._adopt)
        self._curves, self._bigram = RivalCurves(self.plot), Line()
        self.plot.addItem(self._bigram)
        self.setLayout(
            column(
                row(self.vary, self.start_button),
                self.progress,
                grow(self.grid, 5),
                grow(self.plot, 6),
                self.message,
                spacing=3,
            )
        )

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        self.vary.show_setup(run.setup, with_kinds=True)

    def plan(self, snapshot: Snapshot) -> Job:
        ((key, values),) = self.vary.values.items()

        def job(each: Each) -> Updates:
            yield from Race(snapshot.run.setup, key, values, snapshot.plane.axes).job(each)

        self.clear()
        rates = _RATES.get(key, "")
        title = judged_title(snapshot.run.dataset, snapshot.run.setup.ends.metric)
        if key != "seed" and (seeds := snapshot.run.setup.ends.seeds) > 1:
            rates = f" Each figure is for the best weights, and each band spans {seeds} seeds."
        self.message.setText(f"{title}.{rates} Click one to take it.")
        return job

    def clear(self) -> None:
        self.runners = []
        self.grid.show_items(())
        self.plot.hide()

    def show_result(self, result: list[Runner]) -> None:
        self.runners, dataset = result, result[0].run.dataset
        self.grid.show_items([_item(each, index) for index, each in enumerate(result)])
        length = max(1, *(each.run.experiment.training.epochs for each in result))
        setup = result[0].run.setup
        metric = "loss" if setup.predicts else setup.metric  # Methods' losses are not alike.
        curves = judged_curves({n: each.run for n, each in enumerate(result)}, metric, length)
        bands = [over_seeds(each.seeds, metric, length) for each in result if each.seeds]
        self._curves.show_bands([each[[0, 2, 3]] for each in bands])
        self._curves.show(curves | {n: (x, y) for n, (x, y, *_) in enumerate(bands)}, 1.5)
        counted = self.snapshot.bigram_scores.get("loss") if self.snapshot else None
        self._bigram.set_style(theme().muted, 1.2, dashed=True)
        self._bigram.set_segments([0, length], np.c_[[] if counted is None else [counted]])
        firsts, lows = zip(
            *((y[0], y.min()) for _, y in curves.values() if len(y)), (0, 0), strict=True
        )
        if self.plot.isHidden():
            self.plot.show()
            self.plot.name_axis("bottom", "epoch")
            self.plot.name_axis(
                "left",
                judged_title(dataset, setup.ends.loss_name if metric == "loss" else metric).lower(),
            )
        low = -round_up(-min(lows)) if min(lows) < 0 else 0
        span = low, round_up(1.1 * max(firsts))
        if metric != "loss":
            span = low, round_up(max((y.max() for _, y in curves.values() if len(y)), default=1))
        if counted is not None:
            span = half_steps(
                [np.array([counted]), *(y.clip(max=span[1]) for _, y in curves.values())]
            )
        span = setup.ends.charts[0].span or span
        self.plot.set_range((0, length), span, padding=0.02)

    def _adopt(self, index: int) -> None:
        runner = self.runners[index]
        self.adopted.emit(lambda _: runner.run, runner.name)


def _item(runner: Runner, index: int) -> GridItem:
    figure = score_text(runner.run.setup.ends.metric, runner.summary.score)
    figure += "" if runner.spread is None else f" ± {number(round(runner.spread, 2), 2)}"
    has_diverged = runner.stopped == "diverged"
    return GridItem(
        runner.name,
        "" if has_diverged else figure,
        runner.plane,
        runner.summary,
        "diverged" if has_diverged else "",
        tip(runner.name, f"Epoch {runner.run.state.counters.epoch:,}. Click to carry on with it."),
        theme().rival_colour(index),
    )
