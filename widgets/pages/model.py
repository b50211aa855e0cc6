"""The page that takes the network's place while another model is in use."""

from PySide6.QtWidgets import QSizePolicy

from engine.experiments.editing import change, use_method
from engine.experiments.methods import Backpropagation
from engine.teaching.views import View
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.pages.explaining.profiler import ProfilerView
from widgets.pages.explaining.scenario import Scenario
from widgets.pages.method_form import MethodForm
from widgets.pages.page import Page
from widgets.pages.text.pairs import PairTable
from widgets.toolkit.controls import Tick, button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import label, tip

FINAL_FIT = "Final fit on all the rows"


class ModelPage(Page):
    """What the model is, its settings, and a curve for each input."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.about = label(style="heading"), label(style="muted", wrap=True)
        self.caveats = label(style="warning", wrap=True)
        for each in (self.about, self.caveats):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.form, self.curves = MethodForm(columns=4), ProfilerView(Scenario())
        self.pairs = PairTable()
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
        self.curves.show_run(run)
        self.pairs.setVisible(bool(run.dataset.problem.text))
        self.pairs.show_dataset(run.dataset)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.run.fit and not self.curves.isHidden():
            self.curves.show_snapshot(snapshot)

    def _change(self, key: str, value: object) -> None:
        self.edited.emit(lambda experiment: change(experiment, "method", **{key: value}))
