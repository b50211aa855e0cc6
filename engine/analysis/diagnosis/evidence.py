"""What can be measured about a run that may be going wrong.

Most checks speak only when the network fits its training rows clearly worse than nearest
neighbours do. Otherwise noisy data, which nothing fits well, would look like a fault.
"""

import functools

import numpy as np

from engine.analysis.vitals import LayerVitals, Monitor
from engine.common.clustering import squared_distances
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.heads.r2 import r2
from engine.networks.optimizers import OPTIMIZERS
from engine.training.run import Run

SETTLING_EPOCHS = 20  # after the start or an edit

_NEIGHBOURS, _NEIGHBOUR_ROWS = 5, 600


class Case:
    def __init__(self, run: Run) -> None:
        self.run, self.training, history = run, run.experiment.training, run.state.history
        since = history.epochs > (run.state.marks[-1].epoch if run.state.marks else -1)
        self.epochs = history.epochs[since]
        self.curves = {name: curve[since] for name, curve in history.curves.items()}
        self.losses = self.curves["train_loss"]
        self.hidden = [layer for layer in run.experiment.unrolled.layers if layer.edges]
        self.usual_rate = OPTIMIZERS[self.training.optimizer].usual_rate
        self.has_rate = OPTIMIZERS[self.training.optimizer].is_stepwise

    @functools.cached_property
    def vitals(self) -> list[LayerVitals]:
        return Monitor(self.run.setup).measure(self.run.state.weights)

    @functools.cached_property
    def shortfall(self) -> str:
        """The evidence that the network fits its training rows poorly, or nothing."""
        dataset = self.run.dataset
        scores = self.curves.get(f"train_{dataset.metric}")
        if scores is None or not self.run.setup.head.aims_at_close_fit:
            return ""
        ours, theirs = float(np.median(scores[-9:])), _neighbours_score(dataset)
        if ours > theirs - 0.1:
            return ""
        if not dataset.has_classes:
            return (
                f"training R² is {max(ours, -99):.2f} where nearest neighbours reach {theirs:.2f}"
            )
        return (
            f"it gets {ours:.0%} of the training rows right, "
            f"where nearest neighbours get {theirs:.0%}"
        )

    @property
    def progress(self) -> float:
        """The share by which the loss fell over the second half of the time since the last edit."""
        middle = int(np.searchsorted(self.epochs, (self.epochs[0] + self.epochs[-1]) / 2))
        before = float(np.median(self.losses[max(middle - 4, 0) : middle + 5]))
        return 1 - float(np.median(self.losses[-9:])) / max(before, 1e-30)


@functools.lru_cache(maxsize=1)
def _neighbours_score(dataset: Dataset) -> float:
    """The accuracy or R² when each of some training rows is predicted from its nearest others."""
    rows = np.random.default_rng(0).permutation(dataset.rows(TRAIN))[:_NEIGHBOUR_ROWS]
    if len(rows) < 4 * _NEIGHBOURS:
        return 1.0 if dataset.has_classes else 0.0
    x, y = dataset.x[rows].astype(float), dataset.y[rows].astype(float)
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-12)
    distances = squared_distances(x, x) + np.diag(np.full(len(x), np.inf))
    near = y[np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]]
    if not dataset.has_classes:
        return r2(near.mean(axis=1), y, pooled=dataset.targets.are_alike) or 0.0
    votes = (near[..., None] == np.arange(len(dataset.targets.classes_of(0)))).sum(axis=1)
    return float(np.mean(votes.argmax(axis=-1) == y))


@functools.lru_cache(maxsize=1)
def is_separable(dataset: Dataset) -> bool:
    """Whether some w and b give t (w·x + b) ≥ 1 for a sample of the rows: a linear program."""
    from scipy.optimize import linprog

    rows = dataset.rows(TRAIN)[:: len(dataset.parts) // 1000 + 1]
    signed = np.column_stack([dataset.x[rows], np.ones(len(rows))]) * (2 * dataset.y[rows] - 1)
    infeasible = 2
    return bool(
        linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(rows)), bounds=(None, None)).status
        != infeasible
    )
