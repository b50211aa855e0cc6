"""Other models ranked beside the network, on the same split and encoding. Any can be used."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.classical.algorithm import SAMPLED, UNCONVERGED, Algorithm
from engine.classical.algorithms import ALGORITHMS
from engine.classical.method import LayerlessMethod, MethodSettings
from engine.common.errors import InputError
from engine.common.jobs import Job, gather
from engine.comparing.folds import BASELINE, NETWORK
from engine.comparing.summaries import Summary, summarise_bayes, summarise_model, summarise_run
from engine.comparing.trials import Trial
from engine.data.split import PART_NAMES
from engine.experiments.editing import change, use_grouping, use_method
from engine.experiments.methods import TRAINED_NETWORK, Backpropagation, CountedBigram
from engine.grouping.k_means import KMeans
from engine.models.fit import Fit
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.summary_grid import GridItem, SummaryGrid
from widgets.pages.compare.ranking import Entry, Ranking
from widgets.pages.compare.search import SearchBar
from widgets.pages.job_view import JobView
from widgets.pages.method_form import MethodForm
from widgets.toolkit.controls import Tick, button
from widgets.toolkit.layout import column, grow, holder, row, scrolled
from widgets.toolkit.text import label, tip
from widgets.toolkit.wording import score_text

_BAYES, _OWN, _YOURS = "bayes", "own", "Your network"
_BAYES_HELP = (
    "No model can do better on average: it knows the Gaussians that the points came from. Its "
    "boundary is the dark line on the others."
)

Classical = Algorithm | CountedBigram | KMeans


class ModelsView(JobView):
    """Linear models, neighbours, SVMs and trees, ranked beside the network. Find the best."""

    follows_run = True

    def __init__(self) -> None:
        super().__init__("")
        self.models: dict[str, Classical] = {
            each.kind: each for each in (*ALGORITHMS.values(), CountedBigram(), KMeans(groups=3))
        }
        self.summaries: dict[Classical, Summary] = {}
        self.chosen = NETWORK
        self._fitting: list[Classical] = []
        self._pictured: list[str] = []
        self._bayes: Summary | None = None
        self._subject_fitted: object = None
        self._network: tuple[Run, Summary] | None = None
        self.search, self.ranking = SearchBar(lambda: self.algorithms), Ranking()
        self.grid, self.form = SummaryGrid("Other models"), MethodForm(columns=1)
        self.pictures = Tick("Pictures", "Show what each model has learnt, or else the ranking.")
        self.pictures.setChecked(True)
        self._title, self._help = label(style="heading"), label(style="muted", wrap=True)
        self.use_button = button(
            "Use this model",
            "Make it the one that is judged, explained, saved, predicted with and exported.",
            self._use,
            "small",
        )
        self._help.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        about = column(self._title, row(self.use_button, None), self._help, self.form, None)
        details = scrolled(holder(about))
        details.setFixedWidth(200)
        self.search.changed.connect(self._draw)
        self.search.found.connect(self._choose_winner)
        self.pictures.chosen.connect(self._draw)
        self.search.started.connect(self._show_ranking)
        self.ranking.picked.connect(self._choose)
        self.grid.picked.connect(lambda index: self._choose(self._pictured[index]))
        self.form.changed.connect(self._change)
        self.message.hide()
        self.progress.setFixedSize(0, 0)  # The rows show what is still to come.
        top = row(grow(self.search), self.pictures)
        body = row(grow(self.ranking), grow(self.grid), details, spacing=10)
        self.setLayout(column(top, grow(body), self.message, spacing=2))

    @property
    def algorithms(self) -> dict[str, Algorithm]:
        """As they are set."""
        return {name: each for name, each in self.models.items() if isinstance(each, Algorithm)}

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        self.search.show_run(run)
        self.search.setVisible(not run.dataset.problem.text)  # Text is not cross-validated.
        if isinstance(method := run.experiment.method, Algorithm):
            self.models[method.kind] = method.changed(all_rows=False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        self.search.show_snapshot(snapshot)
        run, plane = snapshot.run, snapshot.plane
        if (subject := (run.dataset, run.setup.objective.class_weights)) != self._subject_fitted:
            self._subject_fitted, self.summaries, self._fitting = subject, {}, []
            self._bayes = summarise_bayes(run.experiment.data, plane)
        if self._unfitted and not set(self._unfitted) <= set(self._fitting):
            self.start()
        self._draw()

    def leave_off(self) -> None:
        """The models that are left wait until the page is seen again."""
        self._slot.cancel()
        self._fitting = []

    def plan(self, snapshot: Snapshot) -> Job:
        trial = Trial.of(snapshot.run.setup, {}, snapshot.plane.axes if self._has_plane else None)
        self._fitting = self._unfitted
        return gather([functools.partial(summarise_model, each, trial) for each in self._fitting])

    def clear(self) -> None:
        self._subject_fitted = None

    def show_result(self, result: Mapping[int, Summary]) -> None:
        if self._fitting:
            self.summaries |= {self._fitting[index]: summary for index, summary in result.items()}
        self._draw()

    def end(self, error: str) -> None:
        super().end(error)
        self.message.setVisible(bool(error))

    @property
    def _offered(self) -> dict[str, Classical]:
        dataset = self.snapshot.run.dataset if self.snapshot else None
        is_plane = self._has_plane and dataset is not None and len(dataset.inputs.numeric) == 2
        return {
            name: each
            for name, each in self.models.items()
            if dataset and (is_plane if isinstance(each, KMeans) else each.applies_to(dataset))
        }

    @property
    def _unfitted(self) -> list[Classical]:
        return [each for each in self._offered.values() if each not in self.summaries]

    @property
    def _has_plane(self) -> bool:
        dataset = self.snapshot.run.dataset if self.snapshot else None
        return dataset is not None and len(dataset.input_names) <= 2 and not dataset.is_shaped

    @property
    def _methods(self) -> dict[str, MethodSettings]:
        """By the name of each row: the one in use, those that a search found, and the others."""
        assert self.snapshot
        own, findings = self.snapshot.run.experiment.method, self.search.findings
        found = (findings.methods or findings.search.methods) if findings else {}
        network = own if own.is_like(TRAINED_NETWORK) else Backpropagation()
        methods: dict[str, MethodSettings] = {**found, **self._offered, NETWORK: network}
        return methods if any(map(own.is_like, methods.values())) else methods | {_OWN: own}

    def _draw(self) -> None:
        if (snapshot := self.snapshot) is None:
            return
        methods, findings = self._methods, self.search.findings
        self.chosen = self.chosen if self.chosen in (*methods, _BAYES) else NETWORK
        summaries = {name: self._summary(name, method) for name, method in methods.items()}
        titles = {name: each.title for name, each in methods.items()} | {NETWORK: _YOURS}
        titles |= findings.search.titles if findings else {}
        shows_pictures = self._has_plane and self.pictures.isChecked()
        self.pictures.setVisible(self._has_plane)
        self.grid.setVisible(shows_pictures)
        self.ranking.setVisible(not shows_pictures)
        if shows_pictures:
            self._draw_pictures(snapshot, {n: s for n, s in summaries.items() if s}, titles)
        else:
            dataset, entries = snapshot.run.dataset, list(self._entries(summaries, titles))
            part = PART_NAMES[dataset.judged_part].capitalize()
            self.ranking.show_entries(entries, part, dataset.metric, self.chosen)
        method, summary = methods.get(self.chosen), summaries.get(self.chosen) or Summary()
        self._title.setText(titles.get(self.chosen, "Bayes optimal"))
        about = method.about if method else _BAYES_HELP
        self._help.setText(" ".join([summary.refusal, *summary.caveats, about]).strip())
        self.form.show_method(method if self.chosen in self.models else None)
        is_in_use = method is not None and method.is_like(snapshot.run.experiment.method)
        self.use_button.setVisible(method is not None)
        self.use_button.setEnabled(not is_in_use)
        self.use_button.setText("In use" if is_in_use else "Use this model")

    def _summary(self, name: str, method: MethodSettings) -> Summary | None:
        assert self.snapshot
        run, plane = self.snapshot.run, self.snapshot.plane
        if isinstance(method, Classical) and name in self.models:
            return self.summaries.get(method, Summary(is_pending=True))
        if method.is_like(run.experiment.method):
            scores = next(iter(self.snapshot.scores.values())) or {}
            caveats = run.fit.caveats if run.fit else ()
            return Summary(scores.get(run.dataset.metric), self.snapshot.surface, caveats=caveats)
        if name != NETWORK or isinstance(run.experiment.method, LayerlessMethod):
            return None  # The weights of a method with no layers are not the network's.
        if not self._network or self._network[0].setup is not run.setup:
            self._network = run, summarise_run(run.back_to_network(), plane)
        return self._network[1]

    def _entries(
        self, summaries: Mapping[str, Summary | None], titles: Mapping[str, str]
    ) -> Iterator[Entry]:
        assert self.snapshot
        own, methods, findings = (
            self.snapshot.run.experiment.method,
            self._methods,
            self.search.findings,
        )
        is_untrained = not self.snapshot.run.state.counters.epoch
        standings = {each.name: each for each in (findings.standings if findings else ())}
        for name in dict.fromkeys([*summaries, *standings]):
            summary, standing = summaries.get(name) or Summary(), standings.get(name)
            if name == BASELINE or isinstance(methods.get(name), KMeans):
                continue
            caveats = " ".join([*summary.caveats, *(standing.caveats if standing else ())])
            notes = {
                "in use": name in methods and methods[name].is_like(own),
                "untrained": is_untrained and isinstance(methods.get(name), Backpropagation),
                "cannot fit": summary.refusal or (standing and standing.failure),
                "slow: no folds": name not in standings and name in ALGORITHMS and standings,
                "sample": SAMPLED in caveats,
                "not converged": UNCONVERGED in caveats,
            }
            note = ", ".join(text for text, holds in notes.items() if holds)
            mean = standing.mean if standing else None
            yield Entry(name, titles[name], summary.score, mean, note, summary.is_pending)
        _, score = next(iter(self.snapshot.baselines.values()))
        trivial = standings[BASELINE].mean if standings else None
        if not self.snapshot.bigram_scores:  # A text's baseline is among the models.
            yield Entry(BASELINE, "Baseline", score, trivial, "learns nothing")

    def _draw_pictures(
        self, snapshot: Snapshot, summaries: dict[str, Summary], titles: dict[str, str]
    ) -> None:
        plane, best = snapshot.plane, self._bayes.surface if self._bayes else None
        summaries = {NETWORK: summaries.pop(NETWORK), **summaries}
        summaries |= {_BAYES: self._bayes} if self._bayes else {}
        scores = [each.score for name, each in summaries.items() if name != _BAYES]
        top = max((score for score in scores if score is not None), default=None)

        def item(name: str, summary: Summary) -> GridItem:
            title = titles.get(name, "Bayes optimal")
            if summary.is_pending:
                return GridItem(title, "…")
            figure = score_text(plane.dataset.metric, summary.score)
            return GridItem(
                title,
                "" if summary.drawn is not None else f"{figure} *" if summary.caveats else figure,
                plane,
                replace(summary, guide=best.boundary if best else None),
                "cannot fit" if summary.refusal else "",
                tip(title, summary.refusal, *summary.caveats),
                is_best=name != _BAYES and top is not None and summary.score == top,
            )

        self._pictured = list(summaries)
        self.grid.show_items([item(name, summary) for name, summary in summaries.items()])
        self.grid.select(self._pictured.index(self.chosen) if self.chosen in summaries else None)

    def _show_ranking(self) -> None:
        self.pictures.setChecked(False)
        self._draw()

    def _choose(self, name: str) -> None:
        if name != BASELINE:
            self.chosen = name
        self._draw()

    def _choose_winner(self, winner: Fit) -> None:
        assert self.search.findings
        found, method = self.search.findings.methods, winner.experiment.method
        self._choose(next(name for name, each in found.items() if each.is_like(method)))

    def _use(self) -> None:
        method = self._methods[self.chosen]
        if isinstance(method, KMeans) and self.snapshot:
            dataset = self.snapshot.run.dataset
            self.edited.emit(lambda experiment: use_grouping(experiment, dataset, method))
        else:
            self.edited.emit(lambda experiment: use_method(experiment, method))

    def _change(self, key: str, value: object) -> None:
        assert self.snapshot
        old = self.models[self.chosen]
        with contextlib.suppress(InputError):  # The form then goes back to what is set.
            self.models[self.chosen] = old.changed(**{key: value})
            self.start()
            if old.is_like(self.snapshot.run.experiment.method):
                self.edited.emit(lambda experiment: change(experiment, "method", **{key: value}))
        self._draw()
