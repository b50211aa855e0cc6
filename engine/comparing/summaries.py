"""A model's picture and score, for showing several side by side."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.analysis.judging import Judgement, judge
from engine.analysis.plane import Plane, make_plane
from engine.analysis.samples import sample_texts
from engine.analysis.slices import (
    Surface,
    model_surface,
    run_surface,
    surface_of_answers,
)
from engine.classical.algorithm import Algorithm
from engine.common.clustering import squared_distances
from engine.common.errors import InputError
from engine.common.numerics import Numbers, evenly, softmax
from engine.comparing.trials import Drawn, Trial, drawn_by
from engine.data.builtin.points import blob_centres, blob_variance
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.experiments.editing import use_grouping
from engine.experiments.experiment import Experiment
from engine.experiments.methods import CountedBigram
from engine.grouping.k_means import KMeans
from engine.kernels.rows import Rows
from engine.models.classical import ClassicalModel
from engine.models.model import Model
from engine.training.fitting import fit
from engine.training.run import Run
from engine.training.setup import Setup

_RESOLUTION, _TRACED, _JUDGED = 120, 40, 300


@dataclass(frozen=True, eq=False)
class Summary:
    """A model's score on the part that is judged, and a small picture of what it has learnt."""

    score: float | None = None
    surface: Surface | None = None
    ringed: Rows = field(default_factory=lambda: np.zeros(0, np.int64))
    guide: Numbers | None = None  # the best possible boundary
    trace: Numbers | None = None  # the end of a series, and its forecast
    confusion: Numbers | None = None  # each true class's shares, for pictures and sequences
    pairs: Numbers | None = None  # for their numbers: the true ones, and the predicted
    samples: tuple[str, ...] = ()  # of text
    drawn: Drawn | None = None
    refusal: str = ""
    caveats: tuple[str, ...] = ()
    is_pending: bool = False


def summarise_run(run: Run, plane: Plane) -> Summary:
    dataset = run.dataset
    (scores,) = run.final_scores([dataset.judged_part]).values()
    score = scores[run.setup.metric] if scores else None
    if not run.setup.predicts:
        return Summary(score, drawn=drawn_by(run, plane))
    if dataset.problem.text:
        return Summary(score, samples=sample_texts(run.model(), dataset))
    if dataset.problem.series:
        return Summary(score, trace=_trace(run.model(), dataset))
    if dataset.is_shaped:
        return _summarise_answers(score, run.model(), dataset)
    return Summary(score, run_surface(run, plane, 80))


def summarise_model(method: Algorithm | CountedBigram | KMeans, trial: Trial) -> Summary:
    """A task for a worker: fit a classical model, and draw it if the trial has axes."""
    dataset = trial.setup().dataset
    plane = make_plane(dataset, trial.axes, trial.experiment.data.extent)
    if isinstance(method, KMeans):
        return _summarise_groups(method, trial.experiment, plane)
    try:
        model = fit(Setup(trial.experiment.changed(method=method), dataset), dataset)
    except InputError as error:
        return Summary(refusal=str(error))
    judgement = judge(model, dataset, dataset.rows(dataset.judged_part))
    summary = Summary(judgement.score, caveats=model.caveats)
    if trial.axes is None or isinstance(method, CountedBigram):
        return summary
    (member,) = model.members
    assert isinstance(member, ClassicalModel)
    ringed = method.rows(dataset)[member.estimates[0].function.support]
    return replace(summary, surface=model_surface(model, plane, _RESOLUTION), ringed=ringed)


def _summarise_answers(score: float | None, model: Model, dataset: Dataset) -> Summary:
    judgement = judge(model, dataset, dataset.sample(dataset.judged_part, _JUDGED))
    if dataset.has_classes:
        counts = judgement.confusion
        return Summary(score, confusion=counts / counts.sum(axis=1, keepdims=True).clip(min=1))
    targets = judgement.actual.shape[1]
    pairs = np.array([judgement.actual.ravel(), judgement.answers[:, :targets].ravel()])
    return Summary(score, pairs=pairs[:, evenly(pairs.shape[1], _JUDGED)])


def _trace(model: Model, dataset: Dataset) -> Numbers:
    rows, backtest = dataset.rows(dataset.judged_part), dataset.backtest
    series = backtest.panel.series[backtest.entries[rows]]
    rows = rows[series == series.min()][-_TRACED:]
    judgement = judge(model, dataset, rows)
    return np.array([judgement.actual[:, 0], judgement.answers[:, 0]])


def _summarise_groups(method: KMeans, experiment: Experiment, plane: Plane) -> Summary:
    """The same rows with no look at their labels."""
    experiment = use_grouping(experiment, plane.dataset, method).experiment
    try:
        run, _ = Trial(experiment, plane.dataset.source).train()
    except InputError as error:
        return Summary(refusal=str(error))
    return Summary(drawn=drawn_by(run, make_plane(run.dataset, plane.axes, plane.extent)))


def summarise_bayes(data: Data, plane: Plane) -> Summary | None:
    """The best that any model can do, which is known for the generated Gaussian blobs.

    They are equally likely, round and equally wide, so the nearest centre is the likeliest.
    """
    dataset = plane.dataset
    if data.builtin != "blobs" or not dataset.has_classes or dataset.input_names != ("x1", "x2"):
        return None

    def chances(points: Numbers) -> Numbers:
        distances = squared_distances(points, blob_centres(data.classes))
        return softmax(-distances / (2 * blob_variance(data.noise)))

    rows = dataset.rows(dataset.judged_part)
    score = Judgement(dataset, rows, chances(dataset.raw_inputs(rows))).score
    surface = surface_of_answers(plane, chances(plane.cells(_RESOLUTION)), _RESOLUTION)
    return Summary(score, surface)
