import functools
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from engine.classical.algorithms import ALGORITHMS
from engine.common.errors import InputError
from engine.common.words import counted, metric_name
from engine.comparing.cross_validation import CrossValidation, Standing, ranked
from engine.comparing.folds import BASELINE
from engine.comparing.search import MOST_ROWS, USUAL_FOLDS, Search, fit_winner, with_winner
from engine.comparing.trials import Trial
from engine.data.dataset import Dataset
from engine.data.split import TEST
from engine.training.fitting import fitted
from engine.training.run import Run
from playground.cli.console import INTERRUPTED, figure, notify, progress_bar
from playground.cli.destination import Destination
from playground.cli.options import force_option, json_option
from playground.cli.overrides import Request, takes_run
from playground.cli.working import finish_on, started, worker_options


@click.command()
@takes_run
@click.option(
    "--folds", metavar="K", help=f"5 by default, or {USUAL_FOLDS} with -o; loo leaves one row out."
)
@click.option(
    "-o",
    "--output",
    metavar="RUN.nnp",
    type=Path,
    help="Also try ensembles and a blend, and save the best model as a run.",
)
@click.option("--all-rows", is_flag=True, help="With -o, add a final fit on all the rows.")
@force_option
@worker_options
@json_option
def compare(
    request: Request,
    folds: str | None,
    output: Path | None,
    all_rows: bool,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Cross-validate the network beside the other models, and perhaps keep the best."""
    count = _fold_count(folds or str(USUAL_FOLDS if output else 5))
    if all_rows and not output:
        raise InputError("--all-rows is for the model that -o saves. Add -o RUN.nnp.")
    destination = output and Destination(output, request, force=force)
    run, dataset = request.work.run, request.work.run.dataset
    models = {name: model for name, model in ALGORITHMS.items() if model.applies_to(dataset)}
    search = Search.plan(run.setup, models, count) if output else None
    plan = (
        search.validation if search else CrossValidation.plan(run.setup, models, count, MOST_ROWS)
    )
    if kept_out := len(dataset.rows(TEST)):
        notify(f"The folds leave out {counted(kept_out, 'test row')}, for the final score.")
    best, failure = {}, None
    with started(jobs, scheduler) as workers:
        finished = finish_on(workers, plan.tasks)
        is_whole = len(finished) == len(plan.tasks)
        if search and destination and is_whole:
            name = search.winner(finished)
            method = search.methods_of(finished)[name].changed(all_rows=all_rows)
            task = functools.partial(fit_winner, Trial.of(run.setup, {}), method)
            if is_whole := bool(fits := finish_on(workers, [task])):
                with progress_bar("Fitting on all the rows") as progress:
                    run = fitted(with_winner(run, fits[0]), progress)
                failure = destination.save(replace(request.work, run=run))
                best = {"best": _best(name, run)}
    standings = (search or plan).standings(finished)
    for each in standings:
        for text in each.caveats if not each.failure else [f"{each.name}: {each.failure}"]:
            notify(text)
    conclusion = (search or plan).verdict(standings, {each.name: each.name for each in standings})
    report = _report(dataset, standings, conclusion) | best
    click.echo(json.dumps(report, allow_nan=False) if as_json else _as_text(report, standings, run))
    if failure:
        raise failure
    sys.exit(0 if is_whole else INTERRUPTED)


def _fold_count(folds: str) -> int | None:
    if folds != "loo" and not (folds.isdecimal() and len(folds) < 12 and int(folds) > 1):
        raise InputError(f"--folds takes a whole number from 2, or loo, not “{folds}”.")
    return None if folds == "loo" else int(folds)


def _report(dataset: Dataset, standings: list[Standing], conclusion: str) -> dict[str, Any]:
    *models, trivial = standings
    return {
        "metric": dataset.metric,
        "folds": len(trivial.scores),
        "split_by": dataset.split.rule.by,
        "models": list(map(_entry, models)),
        BASELINE: _entry(trivial),
        "verdict": conclusion,
    }


def _entry(standing: Standing) -> dict[str, object]:
    return {
        "name": standing.name,
        "mean": standing.mean,
        "std": standing.std,
        "scores": standing.scores.tolist(),
        "caveats": standing.caveats,
    }


def _best(name: str, run: Run) -> dict[str, Any]:
    method = run.experiment.method
    return {"name": name, "method": method.model_dump(exclude_none=True), **run.final_scores()}


def _as_text(report: dict[str, Any], standings: list[Standing], run: Run) -> str:
    metric, rule = report["metric"], run.dataset.split.rule
    heading = f"{counted(report['folds'], 'fold'):20}{metric:>12}{'std':>12}"
    lines = [
        f"{heading}  on {rule.held_out(rule.by)}",
        *(f"{each.name:20}{figure(each.mean)}{figure(each.std)}" for each in ranked(standings)),
        "",
        report["verdict"],
    ]
    if best := report.get("best"):
        lines.append(f"Kept {run.experiment.method.described}.")
        if (score := (best["test"] or {}).get(metric)) is not None:
            lines.append(f"Its test {metric_name(metric)} is {score:.4f}.")
    return "\n".join(lines)
