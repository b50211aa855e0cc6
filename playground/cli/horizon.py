"""What `train` adds for a forecast: how far ahead it is scored, and every baseline."""

from collections.abc import Iterator
from typing import Any

from engine.analysis.judging import baselines
from engine.data.dataset import Dataset
from engine.data.series.backtest import LAST_SEASON, LAST_VALUE
from engine.data.split import PART_NAMES
from playground.cli.console import figure

_KEYS = {LAST_VALUE: "last_value", LAST_SEASON: "last_season"}


def horizon_report(dataset: Dataset) -> dict[str, Any]:
    if not dataset.problem.horizon:
        return {}
    found: dict[str, dict[str, Any]] = {}
    for part, name in enumerate(PART_NAMES):
        rows = dataset.rows(part)
        for each in baselines(dataset, rows) if len(rows) else ():
            scores = found.setdefault(_KEYS[each.baseline_title], dict.fromkeys(PART_NAMES))
            scores[name] = {"r2": each.score, "rmse": each.rmse(None)}
    framing = dataset.backtest.panel.framing
    return {
        "time": framing.time.main or None,
        "group": framing.group or None,
        "series": len(framing.names),
        "step": framing.calendar.counted(1),
        "horizon": dataset.problem.horizon,
        "scored": dataset.backtest.distance,
        "baselines": found,
    }


def horizon_lines(dataset: Dataset, report: dict[str, Any]) -> Iterator[str]:
    """They go under the table of scores, in its columns."""
    held_out = [name for name in PART_NAMES[1:] if report[name]] or PART_NAMES[:1]
    for title, key in _KEYS.items():
        if scores := report["baselines"].get(key):
            yield from ("", f"{title} would give:")
            yield from (f"{n:31}" + "".join(map(figure, scores[n].values())) for n in held_out)
    yield ""
    distance = dataset.backtest.distance
    yield f"r2 and rmse are of forecasts {distance}."
    if distance.startswith("up to"):
        yield "The horizon is too long for the validation rows. Test rows may be further ahead."
    yield "r2 is 0 for the last value, or for each series' own mean if that is better."
