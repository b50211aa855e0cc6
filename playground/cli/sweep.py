import json
import sys
from typing import Any

import click

from engine.common.errors import InputError
from engine.common.values import parse_values
from engine.common.words import counted, spelled
from engine.comparing.sweeps import Outcomes, Sweep
from engine.data.split import PART_NAMES
from playground.cli.console import INTERRUPTED, figure, notify
from playground.cli.options import json_option
from playground.cli.overrides import Request, takes_run
from playground.cli.working import finish, worker_options


@click.command()
@takes_run
@click.option(
    "--vary", metavar="KEY=A,B,C", multiple=True, required=True, help="A preset key and its values."
)
@click.option(
    "--seeds",
    metavar="N",
    type=click.IntRange(1),
    help="For each combination: 1, or 3 for an agent.",
)
@worker_options
@json_option
def sweep(
    request: Request,
    vary: tuple[str, ...],
    seeds: int | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Train from the start with each combination of some settings."""
    setup, values = request.work.run.setup, _parse(vary)
    plan = Sweep.plan(setup, values, seeds or (1 if "seed" in values else setup.ends.seeds))
    outcomes: Outcomes = finish(plan.trials, jobs, scheduler)
    refusals = [each.refusal for each in outcomes.values() if each.refusal]
    if len(refusals) == len(plan.trials):
        raise InputError(refusals[0])
    for refusal in dict.fromkeys(refusals):
        notify(refusal)
    click.echo(_as_json(plan, outcomes) if as_json else _as_text(plan, outcomes))
    sys.exit(INTERRUPTED if len(outcomes) < len(plan.trials) else 0)


def _parse(assignments: tuple[str, ...]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, equals, text = map(str.strip, assignment.partition("="))
        if not equals or key in values:
            raise InputError(
                f"--vary takes KEY=A,B,C, such as layers.0.units=2,4,8, and each key once: not "
                f"“{assignment}”."
            )
        values[key] = parse_values(text)
    return values


def _best_settings(plan: Sweep, outcomes: Outcomes) -> dict[str, Any] | None:
    best = plan.best(outcomes)
    return None if best is None else {k: plan.settings[best * plan.seeds][k] for k in plan.values}


def _as_json(plan: Sweep, outcomes: Outcomes) -> str:
    trials = [
        {
            "settings": plan.settings[index],
            "epochs": each.epochs,
            "stopped": each.stopped,
            "train": each.train,
            "validation": each.validation,
        }
        for index, each in outcomes.items()
    ]
    return json.dumps({"trials": trials, "best": _best_settings(plan, outcomes)}, allow_nan=False)


def _as_text(plan: Sweep, outcomes: Outcomes) -> str:
    dataset, widths = plan.setup.dataset, {key: max(len(key), 10) + 2 for key in plan.values}
    heading = "".join(f"{key:{width}}" for key, width in widths.items())
    loss = plan.setup.ends.loss_name
    part = f"({PART_NAMES[dataset.judged_part]}) {dataset.split.rule.measures(dataset.judged_part)}"
    names = loss, dataset.metric
    if is_agent := dataset.problem.world is not None:
        names, part = (dataset.metric, "spread"), f"(validation) over {counted(plan.seeds, 'seed')}"
    lines = [f"{heading}{names[0]:>12}{names[1]:>12}  {part}"]
    for cell, settings in zip(plan.cells(outcomes), plan.settings[:: plan.seeds], strict=True):
        if cell.outcomes:
            values = "".join(f"{spelled(settings[key]):{width}}" for key, width in widths.items())
            scores = figure(cell.mean("loss")) + figure(cell.mean(dataset.metric))
            if is_agent:
                scores = figure(cell.mean(dataset.metric)) + figure(cell.spread(dataset.metric))
            mark = cell.failure if cell.failure in ("", "diverged") else "refused"
            lines.append(f"{values}{scores}  {mark}".rstrip())
    if best := _best_settings(plan, outcomes):
        lines += ["", "Best: " + ", ".join(f"{key} = {spelled(v)}" for key, v in best.items())]
    return "\n".join(lines)
