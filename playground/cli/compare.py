import json
import sys

import click

from engine.common.errors import InputError
from engine.common.words import counted
from engine.comparing.cross_validation import BASELINE, CrossValidation, Standing, verdict
from engine.data.split import TEST
from engine.models.classical import ALGORITHMS
from playground.cli.console import INTERRUPTED, figure, notify
from playground.cli.options import json_option
from playground.cli.overrides import Request, takes_run
from playground.cli.working import finish, worker_options


@click.command()
@takes_run
@click.option("--folds", metavar="K", default="5", help="5 by default; loo leaves one row out.")
@worker_options
@json_option
def compare(
    request: Request, folds: str, jobs: int | None, scheduler: str | None, as_json: bool
) -> None:
    """Cross-validate the network beside the classical models."""
    if folds != "loo" and not (folds.isdecimal() and len(folds) < 12 and int(folds) > 1):
        raise InputError(f"--folds takes a whole number from 2, or loo, not “{folds}”.")
    dataset = request.work.run.dataset
    models = {name: model for name, model in ALGORITHMS.items() if model.applies_to(dataset)}
    plan = CrossValidation.plan(
        request.work.run.setup, models, None if folds == "loo" else int(folds)
    )
    if kept_out := len(dataset.rows(TEST)):
        notify(f"The folds leave out {counted(kept_out, 'test row')}, for the final score.")
    finished = finish(plan.tasks, jobs, scheduler)
    *standings, trivial = everyone = plan.standings(finished)
    for each in standings:
        if each.failure:
            notify(f"{each.name}: {each.failure}")
    conclusion = verdict(everyone, {each.name: each.name for each in everyone}) + plan.caveat
    if as_json:
        report = {
            "metric": dataset.metric,
            "folds": len(finished),
            "split_by": dataset.split.rule.by,
            "models": list(map(_entry, standings)),
            BASELINE: _entry(trivial),
            "verdict": conclusion,
        }
        click.echo(json.dumps(report, allow_nan=False))
    else:
        measures = f"on {dataset.split.rule.held_out(dataset.split.rule.by)}"
        click.echo(
            f"{counted(len(finished), 'fold'):20}{dataset.metric:>12}{'std':>12}  {measures}"
        )
        for each in everyone:
            click.echo(f"{each.name:20}{figure(each.mean)}{figure(each.std)}")
        click.echo(f"\n{conclusion}")
    sys.exit(INTERRUPTED if len(finished) < len(plan.tasks) else 0)


def _entry(standing: Standing) -> dict[str, object]:
    return {
        "name": standing.name,
        "mean": standing.mean,
        "std": standing.std,
        "scores": standing.scores.tolist(),
    }
