"""Classical models beside the network, on the same split and encoding."""

import functools
from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtWidgets import QStackedWidget

from engine.common.errors import InputError
from engine.common.jobs import Job, gather
from engine.comparing.summaries import Summary, summarise_bayes, summarise_model, summarise_run
from engine.comparing.trials import Trial
from engine.models.algorithm import Algorithm
from engine.models.classical import ALGORITHMS
from engine.views.snapshot import Snapshot
from widgets.charts.summary_grid import GridItem, SummaryGrid
from widgets.pages.job_view import JobView
from widgets.toolkit.forms import SettingsForm
from widgets.toolkit.layout import column, grid, grow, holder
from widgets.toolkit.text import tip
from widgets.toolkit.wording import judged_title, score_text

_BAYES_HELP = (
    "No model can do better on average: it knows the Gaussians that the points came from. Its "
    "boundary is the dark line on the others."
)


class ClassicalView(JobView):
    """Linear models, nearest neighbours, SVMs and trees, on the same rows as the network."""

    follows_run = True

    def __init__(self) -> None:
        super().__init__("Fitting the models…")
        self.models = dict(ALGORITHMS)
        self.summaries: dict[Algorithm, Summary] = {}
        self._offered: list[str] = []
        self._fitting: list[Algorithm] = []
        self._bayes: Summary | None = None
        self._plane: object = None
        self._chosen = "nearest_neighbours"
        self.grid, self._sheets = SummaryGrid("Other models"), QStackedWidget()
        self.grid.picked.connect(self._choose)
        self.forms = {name: SettingsForm(type(model)) for name, model in ALGORITHMS.items()}
        for name, form in self.forms.items():
            form.changed.connect(functools.partial(self._change, name))
            form.show_settings(ALGORITHMS[name])
            self._sheets.addWidget(holder(grid(form.widgets, 3, (14, 0))))
        self.setLayout(
            column(self.progress, grow(self.grid), self.message, self._sheets, spacing=3)
        )

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        if (plane := snapshot.plane) is not self._plane:
            dataset, self._plane, self.summaries = plane.dataset, plane, {}
            can_cluster = len(plane.axes) == 2 and not dataset.is_shaped
            self._offered = [
                name
                for name, model in ALGORITHMS.items()
                if model.applies_to(dataset) or (can_cluster and not model.predicts)
            ]
            self._bayes = summarise_bayes(snapshot.run.experiment.data, plane)
            self._choose(
                self._offered.index(self._chosen) + 1 if self._chosen in self._offered else 1
            )
            self.start()
        self._draw()

    def plan(self, snapshot: Snapshot) -> Job:
        trial = Trial.of(snapshot.run.setup, {}, snapshot.plane.axes)
        wanted = (self.models[name] for name in self._offered)
        self._fitting = [model for model in wanted if model not in self.summaries]
        return gather([functools.partial(summarise_model, model, trial) for model in self._fitting])

    def clear(self) -> None:
        self._plane = None

    def show_result(self, result: Mapping[int, Summary]) -> None:
        self.summaries |= {self._fitting[index]: summary for index, summary in result.items()}
        self._draw()

    def _draw(self) -> None:
        if (snapshot := self.snapshot) is None:
            return
        plane, guide = snapshot.plane, self._bayes.surface if self._bayes else None

        def item(title: str, help: str, summary: Summary | None) -> GridItem:
            if summary is None:
                return GridItem(title, "…")
            is_clustering = summary.centres is not None
            figure = "" if is_clustering else score_text(plane.dataset.metric, summary.score)
            shown = replace(summary, guide=guide.boundary if guide else None)
            note = "cannot fit" if summary.refusal else ""
            return GridItem(title, figure, plane, shown, note, tip(title, help, summary.refusal))

        scores = next(iter(snapshot.scores.values())) or {}
        network = Summary(scores.get(plane.dataset.metric), snapshot.surface)
        network = (
            replace(summarise_run(snapshot.run, plane), score=network.score)
            if plane.dataset.problem.series
            else network
        )
        items = [item("Your network", "As it is now.", network)]
        for model in (self.models[name] for name in self._offered):
            items.append(item(model.title, model.help, self.summaries.get(model)))
        if self._bayes:
            items.append(item("Bayes optimal", _BAYES_HELP, self._bayes))
        self.grid.show_items(items)

    def _choose(self, index: int) -> None:
        if self.snapshot and 0 < index <= len(self._offered):
            self._chosen, dataset = self._offered[index - 1], self.snapshot.run.dataset
            model = ALGORITHMS[self._chosen]
            self.grid.select(index)
            self._sheets.setCurrentIndex(list(ALGORITHMS).index(self._chosen))
            is_sampled = model.most_rows and self.snapshot.run.setup.training_rows > model.most_rows
            sample = f" It is fitted to {model.most_rows:,} of the rows." if is_sampled else ""
            heading = f"{judged_title(dataset)}. Click a model to set it."
            self.message.setText(f"{heading}\n{model.title}: {model.help}{sample}")

    def _change(self, name: str, key: str, value: object) -> None:
        try:
            changed = self.models[name].changed(**{key: value})
        except InputError as error:
            self.message.setText(str(error))
        else:
            self.summaries.pop(self.models[name], None)
            self.models[name] = changed
            self.start()
        self.forms[name].show_settings(self.models[name])
