"""The default forecast beside the last season and exponential smoothing, on the end of each file.

    python benchmarks/forecasts.py FOLDER [--seed N]

Each CSV file in FOLDER has a time, perhaps a column that names the series, and the value last.
Its last steps are kept back and forecast from the rest. ETS needs statsmodels.
"""

import argparse
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.experiments.suggestion import SUGGESTED_CODING, suggest
from engine.predicting.outlook import Outlook
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer

SHARE = 0.9
STEPS = {4: 8, 5: 20, 7: 28, 12: 24, 24: 48, 52: 26}  # by the steps in a season; otherwise 10
MOST_FOR_ETS = 1500


def ets(values: Numbers, season: int, steps: int) -> Numbers:
    """The model with the lowest AICc, among those that R's forecast package would try."""
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    kinds = ["add", "mul"] if values.min() > 0 else ["add"]
    seasons = [None, *kinds] if 1 < season <= len(values) / 2 else [None]
    fits = []
    with warnings.catch_warnings(action="ignore"):
        for error, trend, seasonal in product(kinds, ("none", "linear", "damped"), seasons):
            if (error, seasonal) != ("add", "mul"):
                model = ETSModel(
                    values[-MOST_FOR_ETS:],
                    error,
                    None if trend == "none" else "add",
                    trend == "damped",
                    seasonal,
                    season if seasonal else None,
                )
                fits.append(model.fit(disp=False))
        return np.asarray(
            min(fits, key=lambda f: np.nan_to_num(f.aicc, nan=np.inf)).forecast(steps)
        )


def compare(path: Path, seed: int) -> list[float]:
    """The three RMSEs, each a geometric mean over the series; the band's share; the seconds."""
    data = Data(file=str(path), task="forecast", coding=SUGGESTED_CODING, seed=seed)
    table = load_table(data)
    whole = Dataset.prepare(table, data).backtest.panel
    season = whole.framing.calendar.season
    steps = min(STEPS.get(season, 10), int(np.ptp(whole.steps)) // 4)
    is_early = whole.steps <= whole.steps[whole.is_known].max() - steps

    began = time.perf_counter()
    dataset = Dataset.prepare(table.keep(np.sort(whole.rows[is_early])), data)
    experiment = suggest(data, dataset).changed(seed=seed)
    trainer = Trainer(Run.start(Setup(experiment, dataset)))
    trainer.advance(last_epoch=experiment.training.epochs)
    future = Outlook(trainer.run()).future(steps, SHARE)
    seconds = time.perf_counter() - began

    errors, inside = [], []
    for series in np.unique(future.series):
        known, ours = whole.entries_of(series), future.series == series
        grid = np.arange(whole.steps[known[0]], future.steps[ours][-1] + 1)
        values = np.interp(grid, whole.steps[known], whole.values[known, 0])
        past, actual = values[:-steps], values[-steps:]
        if len(past) >= 10 and (is_known := np.isin(grid[-steps:], whole.steps[known])).any():
            last_season = np.resize(past[-max(season, 1) :], steps)
            answers = np.array([future.answers[ours, 0], last_season, ets(past, season, steps)])
            errors.append(np.sqrt(np.mean(np.square(answers - actual)[:, is_known], axis=1)))
            assert future.bounds is not None
            lower, upper = future.bounds[ours, :, 0].T
            inside += ((lower <= actual) & (actual <= upper))[is_known].tolist()
    return [*np.exp(np.log(errors).mean(axis=0)), float(np.mean(inside)), seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments, results = parser.parse_args(), []
    print(f"{'':28}{'RMSE':>11}{'last season':>13}{'ETS':>11}{'in band':>9}{'seconds':>9}")
    for path in sorted(arguments.folder.glob("*.csv")):
        results.append(found := compare(path, arguments.seed))
        print("{:28}{:11.4g}{:13.4g}{:11.4g}{:9.0%}{:9.1f}".format(path.stem, *found), flush=True)
    ours, *others, inside, _ = np.array(results).T
    for name, theirs in zip(("the last season", "ETS"), others, strict=True):
        ratio = np.exp(np.log(ours / theirs).mean())
        print(f"Against {name}: {ratio:.2f} times the RMSE, and lower on {np.sum(ours < theirs)}.")
    print(f"The {SHARE:.0%} band held {inside.mean():.0%}, over {len(ours)} files.")


if __name__ == "__main__":
    main()
