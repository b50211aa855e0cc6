"""What `train` prints of an agent."""

from typing import Any

from engine.agents.diary import Diary
from engine.common.words import counted
from engine.data.split import PART_NAMES, TEST, TRAIN, VALIDATION
from engine.training.acting import BASELINE_TITLE, EPISODES, agent_ends, random_returns
from engine.training.run import Run
from playground.cli.console import figure

_SCORES = "return", "spread", "length"
_MEANINGS = {
    TRAIN: "the last epoch's own episodes, with their exploring",
    VALIDATION: f"{EPISODES[VALIDATION]} fresh episodes, with no exploring",
    TEST: f"{EPISODES[TEST]} others",
}


def agent_report(run: Run, stopped: str, seconds: float) -> dict[str, Any]:
    world, diary = agent_ends(run.setup).world, Diary.of(run.state.experience)
    return {
        "task": run.dataset.task.name,
        "environment": world.name,
        "parameters": run.setup.architecture.parameters,
        "epochs": run.state.counters.epoch,
        "steps": diary.steps,
        "episodes": diary.episodes,
        "stopped": stopped,
        "seconds": round(seconds, 4),
        **run.final_scores(),
        "baseline": {"test": {"return": float(random_returns(world).mean())}},
        "method": run.experiment.method.kind,
    }


def agent_text(report: dict[str, Any], run: Run) -> str:
    ends = agent_ends(run.setup)
    sizes = (counted(report[f"{noun}s"], noun) for noun in ("parameter", "epoch", "step"))
    lines = [
        f"Acting in {ends.world.name}, by {ends.method.in_a_sentence}.",
        f"{', '.join(sizes)} in {report['seconds']:.2f} s. Scores use {run.describe_weights()}.",
        "",
        f"{'':10}" + "".join(f"{name:>12}" for name in _SCORES),
    ]
    for part, meaning in _MEANINGS.items():
        if scores := report[PART_NAMES[part]]:
            cells = "".join(figure(scores.get(name)) for name in _SCORES)
            lines.append(f"{PART_NAMES[part]:10}{cells}  {meaning}")
    aim = "" if ends.world.aim is None else f" It counts as solved at {ends.world.aim:g}."
    baseline = report["baseline"]["test"]["return"]
    return "\n".join([*lines, "", f"{BASELINE_TITLE} would give {baseline:.4g}.{aim}"])
