"""Snapshots of a model that generates."""

from dataclasses import replace

import numpy as np

from engine.data.split import PART_NAMES, TRAIN
from engine.generative.fidelity import SCORES
from engine.heads.scores import Scores
from engine.kernels.compiler import Kernel
from engine.training.generating import BASELINE_TITLE, SampleScorer, gaussian_scores
from engine.views.generating import ScenePainter
from engine.views.observers.base import Observer
from engine.views.snapshot import Snapshot


class SampleObserver(Observer):
    def kernels(self) -> set[Kernel]:
        return self._painter.kernels()

    def _plan(self) -> None:
        self._updates = np.zeros(1, np.int64)
        self._scorer = SampleScorer(self.setup, self._network, self._updates)
        self._painter = ScenePainter(self.setup, self._scorer.generator, self.plane, self._units)
        self._scores: dict[str, Scores | None] = {}

    def _filled(self, bare: Snapshot, *, in_haste: bool) -> Snapshot:
        """In haste, the judged part has the scores of the last whole epoch."""
        run, scorer, dataset = bare.run, self._scorer, bare.run.dataset
        self._updates[0] = run.state.counters.updates
        is_test_due = bare.is_thorough and len(self._parts) > 1
        if not in_haste or is_test_due or not self._scores:
            x = scorer.drawing.encoded()
            self._scores = {PART_NAMES[part]: scorer.scores(part, x) for part in self._parts}
        judged, curves = PART_NAMES[dataset.judged_part], run.state.history.curves
        if in_haste and curves:
            names = (name for name in ("loss", *SCORES) if f"{judged}_{name}" in curves)
            latest: Scores = {name: float(curves[f"{judged}_{name}"][-1]) for name in names}
            self._scores = self._scores | {judged: (self._scores[judged] or {}) | latest}
        samples, neurons = self._painter.paint()
        return replace(
            bare,
            samples=samples,
            neurons=neurons,
            scores=self._scores,
            training_scores=None if in_haste else dict(scorer.losses(TRAIN)),
            baselines={
                PART_NAMES[part]: (BASELINE_TITLE, gaussian_scores(dataset, part)["quality"])
                for part in self._parts
            },
        )
