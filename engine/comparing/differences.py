"""What sets some runs apart from each other."""

from collections.abc import Sequence

import numpy as np

from engine.common.words import metric_name, spelled
from engine.data.builtin import BUILTIN
from engine.experiments.keys import by_key, key_title
from engine.training.run import Run

# These are told in other words, or are too long to list.
_UNLISTED = {"builtin", "file", "x", "y", "parts", "extent", "labels", "weights", "biases"}
_UNLISTED |= {"layers", "folded"}


def differences(runs: Sequence[Run]) -> dict[str, list[str]]:
    """Each setting that is not the same in them all, by its title, with its value in each."""
    described = [_describe(run) for run in runs]
    shared = [title for title in described[0] if all(title in each for each in described)]
    rows = {title: [each[title] for each in described] for title in shared}
    return {title: values for title, values in rows.items() if len(set(values)) > 1}


def _describe(run: Run) -> dict[str, str]:
    experiment = run.setup.spelled_out()
    data, layers = experiment.data, experiment.layers
    painted = f"{len(data.x or ()):,} points"
    file = (data.file or "").replace("\\", "/").rpartition("/")[2]
    outline = (f"{each.title} {spelled(getattr(each, each.main_setting, ''))}" for each in layers)
    found = {
        "Data": BUILTIN[data.builtin].title
        if data.builtin
        else file or data.environment or painted,
        "Model": run.experiment.method.title,
        "Layers": ", ".join(map(str.strip, outline)) or "none",
        "Data seed": str(data.seed),
    }
    in_outline = {
        f"layers.{n}.{k}" for n, each in enumerate(layers) for k in ("kind", each.main_setting)
    }
    for key, value in by_key(experiment).items():
        if key.rpartition(".")[2] not in _UNLISTED and key not in {
            *in_outline,
            "data.seed",
            "method.kind",
        }:
            found[key_title(experiment, key)] = spelled(value)
    if fit := run.fit:
        method = {"Model": run.experiment.method.described, "Parameters": f"{fit.parameters:,}"}
        return {title: found[title] for title in ("Data", "Data seed")} | method
    metric, curves = run.setup.metric, run.state.history.curves
    if (scores := curves.get(f"train_{metric}")) is not None:
        best = run.best_in_use
        score = np.interp(best.epoch, run.state.history.epochs, scores) if best else scores[-1]
        found[f"Training {metric_name(metric)}"] = format(
            score, ".1%" if metric == "accuracy" else ".3f"
        )
    return found | {
        "Weights": run.which,
        "Parameters": f"{run.setup.architecture.parameters:,}",
        "Epochs trained": f"{run.state.counters.epoch:,}",
        "Changes mid-run": f"{len(run.state.marks):,}",
    }
