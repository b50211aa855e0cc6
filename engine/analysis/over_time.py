"""Each layer's vital signs through a run."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.vitals import Monitor
from engine.common.numerics import Numbers, evenly
from engine.training.run import Run

_MOST_MOMENTS, _BINS, _MOST_VALUES = 40, 41, 4000


@dataclass(frozen=True)
class Histograms:
    span: tuple[float, float]
    shares: Numbers  # [bin, moment]


@dataclass(frozen=True)
class LayersOverTime:
    epochs: list[int]
    titles: list[str]
    gradients: Numbers  # [layer, moment]
    stuck: Numbers
    weights: list[Histograms]
    outputs: list[Histograms]


def layers_over_time(run: Run) -> LayersOverTime:
    moments = {keyframe.epoch: keyframe.weights for keyframe in run.state.keyframes} | {
        run.state.counters.epoch: run.state.weights
    }
    every = list(moments)
    epochs = [every[index] for index in evenly(len(every), _MOST_MOMENTS)]
    monitor = Monitor(run.setup)
    layers = list(zip(*(monitor.measure(moments[epoch]) for epoch in epochs), strict=True))
    return LayersOverTime(
        epochs,
        [*(f"Layer {layer[0].index + 1}" for layer in layers[:-1]), "Output"],
        np.array([[each.gradient for each in layer] for layer in layers]),
        np.array([[each.stuck for each in layer] for layer in layers]),
        [_histograms([each.weights for each in layer]) for layer in layers],
        [_histograms([each.outputs for each in layer]) for layer in layers],
    )


def _histograms(moments: list[np.ndarray]) -> Histograms:
    values = np.array([each.flat[:: each.size // _MOST_VALUES + 1] for each in moments], float)
    reach = max(float(np.quantile(np.abs(values), 0.995)), 1e-6) * 1.05
    bins = ((values / reach + 1) / 2 * _BINS).clip(0, _BINS - 1).astype(int)
    counts = np.array([np.bincount(each, minlength=_BINS) for each in bins])
    return Histograms((-reach, reach), counts.T / values.shape[1])
