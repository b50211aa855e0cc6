"""What `train` prints for a model that finds groups."""

from typing import Any

from engine.analysis.grouping.descriptions import describe_groups
from engine.analysis.grouping.unusual import unusual_rows
from engine.common.shapes import describe
from engine.common.words import counted, listed
from engine.data.split import PART_NAMES
from engine.models.groups import GroupModel
from engine.training.run import Run

_MOST_UNUSUAL = 5


def group_report(run: Run, stopped: str, seconds: float) -> dict[str, Any]:
    dataset, model = run.dataset, run.model()
    assert isinstance(model, GroupModel)
    found = describe_groups(model, dataset)
    return {
        "task": dataset.task.name,
        "target": dataset.class_column or None,
        "inputs": list(dataset.input_names),
        "rows": {name: len(dataset.rows(part)) for part, name in enumerate(PART_NAMES)},
        "parameters": model.parameters,
        "epochs": run.state.counters.epoch,
        "stopped": stopped,
        "seconds": round(seconds, 4),
        **run.final_scores(),
        "method": model.method.kind,
        "groups": model.method.groups,
        "suggested_groups": found.survey.best,
        "has_real_groups": found.are_real,
        "verdict": found.verdict,
        "descriptions": [{"share": each.share, "text": each.text} for each in found.groups],
        "unusual": [
            {
                "row": dataset.row_number(each.row),
                "score": each.score,
                "columns": each.columns,
                "reason": each.reason,
            }
            for each in unusual_rows(dataset).worst[:_MOST_UNUSUAL]
        ],
    }


def group_text(report: dict[str, Any], run: Run) -> str:
    dataset, scores = run.dataset, report["train"]
    what = (
        f"rows of {describe(dataset.shape)}" if dataset.is_shaped else listed(dataset.input_names)
    )
    agreement = ""
    if "agreement" in scores:
        agreement = f" Adjusted Rand index with “{report['target']}”: {scores['agreement']:.3f}."
    lines = [
        f"Finding {counted(report['groups'], 'group')} in {what}, by "
        f"{run.experiment.method.in_a_sentence}.",
        f"{counted(report['epochs'], 'epoch')} in {report['seconds']:.2f} s. "
        f"Silhouette: {scores['silhouette']:.3f}.{agreement}",
        report["verdict"],
        "",
        f"{'group':>7} {'share':>8}  what sets it apart",
        *(f"{n:7} {e['share']:8.1%}  {e['text']}" for n, e in enumerate(report["descriptions"], 1)),
        "",
        f"{'row':>7} {'unusual':>8}  why",
        *(f"{e['row']:7,} {e['score']:8.3g}  {e['reason']}".rstrip() for e in report["unusual"]),
    ]
    return "\n".join(lines)
