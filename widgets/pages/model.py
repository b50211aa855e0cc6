"""The page that takes the network's place while another model is in use."""

from PySide6.QtWidgets import QSizePolicy

from engine.experiments.editing import change, use_method
from engine.experiments.methods import Backpropagation
from engine.teaching.views import View
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.bars import Bars
from widgets.pages.explaining.profiler import ProfilerView
from widgets.pages.explaining.scenario import Scenario
from widgets.pages.method_form import MethodForm
from widgets.pages.page import Page
from widgets.pages.text.pairs import PairTable
from widgets.toolkit.controls import Tick, button
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.wording import judged_title

FINAL_FIT = "Final fit on all the rows"

_NO_CURVES = (
    "Single pixels or steps mean little, so there is no curve for each input. Judge shows the "
    "errors, and Compare the other models."
)


class ModelPage(Page):
    """What the model is, its settings, and a curve for each input or else its score."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.about = label(style="heading"), label(style="muted", wrap=True)
        self.caveats = label(style="warning", wrap=True)
        for each in (self.about, self.caveats):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.form, self.curves = MethodForm(columns=4), ProfilerView(Scenario())
        self.pairs = PairTable()
        self.scores, self._scores_title = Bars(), label(style="muted")
        self.scores.setAccessibleName("Scores")
        self._scores_box = holder(
            column(self._scores_title, self.scores, label(_NO_CURVES, "muted", wrap=True))
        )
        self.all_rows = Tick(
            FINAL_FIT,
            tip(
                FINAL_FIT,
                "Predictions and exports then use a second fit, which has also learnt from the "
                "validation and test rows. The scores stay those of the first, as no rows are "
                "left to judge the second by.",
            ),
        )
        self.back_button = button(
            "Back to the network",
            "Your network is as you left it.",
            lambda: self.edited.emit(lambda e: use_method(e, Backpropagation())),
            "small",
        )
        self.form.changed.connect(self._change)
        self.all_rows.chosen.connect(lambda is_on: self._change("all_rows", is_on))
        heading = row(self.title, None, self.all_rows, self.back_button, spacing=10)
        self._layout = column(
            heading,
            self.about,
            self.caveats,
            self.form,
            grow(self.curves, 100),
            grow(self.pairs, 100),
            self._scores_box,
            None,
        )
        self.setLayout(self._layout)

    def show_run(self, run: Run) -> None:
        if not run.fit:
            self.curves.discard()
            return
        method = run.experiment.method
        self.title.setText(method.title)
        self.about.setText(method.about)
        self.caveats.setText(" ".join(run.final_model().caveats))
        self.caveats.setVisible(bool(self.caveats.text()))
        self.form.show_method(method)
        self.all_rows.show_value(run.final_fit is not None)
        self.curves.setVisible(View.PROFILER.applies_to(run.setup))
        self._scores_box.setVisible(self.curves.isHidden() and not run.dataset.problem.text)
        self.curves.show_run(run)
        self.pairs.setVisible(bool(run.dataset.problem.text))
        self.pairs.show_dataset(run.dataset)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.run.fit and not self.curves.isHidden():
            self.curves.show_snapshot(snapshot)
        elif snapshot.run.fit and self.pairs.isHidden():
            self._show_scores(snapshot)

    def _show_scores(self, snapshot: Snapshot) -> None:
        run, metric = snapshot.run, snapshot.run.dataset.metric
        own = (next(iter(snapshot.scores.values())) or {}).get(metric)
        baselines = snapshot.forecast_baselines or dict(list(snapshot.baselines.values())[:1])
        scores = {run.experiment.method.title: own, **baselines}
        known = {name: score for name, score in scores.items() if score is not None}
        self._scores_title.setText(f"{judged_title(run.dataset)}, beside learning nothing")
        self._scores_box.setVisible(bool(known))
        self.scores.show_bars(known, ".1%" if metric == "accuracy" else "z.3f", full=1)

    def _change(self, key: str, value: object) -> None:
        self.edited.emit(lambda experiment: change(experiment, "method", **{key: value}))
