"""Scoring a file's predictions against the true answers that it holds."""

import numpy as np
from numpy.typing import NDArray

from engine.analysis.cut_offs import CutOffs
from engine.common.numerics import Numbers
from engine.common.words import counted, listed
from engine.data.labels import EMPTY
from engine.data.table import Table
from engine.experiments.decision import USUAL_CUT_OFF
from engine.heads.r2 import r2
from engine.models.predictor import Predictor
from engine.predicting.rows import Prediction

_MOST_NAMED = 4  # targets that each get a score of their own


def true_answers(model: Predictor, table: Table) -> Numbers | None:
    """[row, target], if the table has any: NaN for a gap, and -1 for a class new to the model."""
    targets = model.signature.targets
    if not model.signature.task.is_supervised:
        return None
    truth = np.full((len(table), len(targets.names)), np.nan)
    for target, name in enumerate(targets.names):
        if name not in table or table[name].refusal:
            continue
        if classes := targets.classes_of(target):
            found = table[name].indices_in(classes)
            # A column of blanks or of placeholders is waiting for its answers.
            if np.isin(found, [n for n, each in enumerate(classes) if each != EMPTY]).any():
                truth[:, target] = found
        elif table[name].labels is None:
            truth[:, target] = table[name].values
    return None if np.isnan(truth).all() else truth


def score_sentence(prediction: Prediction, truth: Numbers) -> str:
    """The scores on the rows that have both an answer and a prediction, or nothing if none do."""
    targets = prediction.signature.targets
    is_known = ~np.isnan(truth) & ~np.isnan(prediction.answers).any(axis=1, keepdims=True)
    if not (scored := np.flatnonzero(is_known.any(axis=0)).tolist()):
        return ""
    names = [f"“{targets.names[target]}”" for target in scored]
    if targets.classes:
        scores = _class_scores(prediction, truth[:, 0])
    elif len(scored) > _MOST_NAMED:
        scores = f"{_scores(prediction, truth, is_known, scored)} over all"
    else:
        each = [_scores(prediction, truth, is_known, [target]) for target in scored]
        scores = each[0] if len(each) == 1 else "; ".join(map("{} {}".format, names, each))
    rows = counted(int(is_known.any(axis=1).sum()), "row")
    ahead = ", each forecast a step ahead" if prediction.signature.problem.series else ""
    return f"Against the file's own {listed(names)} in {rows}{ahead}: {scores}."


def _scores(
    prediction: Prediction, truth: Numbers, is_known: NDArray[np.bool_], targets: list[int]
) -> str:
    signature, known = prediction.signature, is_known[:, targets]
    actual = truth[:, targets][known]
    if signature.targets.pairs:
        said = signature.targets.likeliest(prediction.answers)[:, targets][known]
        return f"accuracy {np.mean(said == actual):.1%}"
    answers = prediction.answers[:, targets][known]
    errors = answers - actual
    rmse, mae = np.sqrt(np.square(errors).mean()), np.abs(errors).mean()
    text = f"RMSE {_figure(rmse)}, mean absolute error {_figure(mae)}"
    # Pooled over series or targets, R² would take credit for their different levels.
    if signature.problem.series or len(targets) > 1:
        return text
    share = r2(answers[:, None], actual[:, None], pooled=True)
    return text if share is None else f"R² {share:z.3f}, {text}"


def _class_scores(prediction: Prediction, truth: Numbers) -> str:
    is_known, decision = ~np.isnan(truth), prediction.decision
    actual, said = truth[is_known], prediction.classes()[is_known]
    scores = [f"accuracy {np.mean(said == actual):.1%}"]
    if decision.cut_off_in_use != USUAL_CUT_OFF:
        scores[0] += f" at the cut-off {decision.cut_off_in_use:.3g}"
    if strangers := int(np.sum(actual < 0)):
        scores.append(f"counting as wrong {counted(strangers, 'row')} of a class new to the model")
    elif len(prediction.signature.targets.classes) == 2:
        cut_offs = CutOffs.of(prediction.answers[is_known, 1], actual == 1)
        if cut_offs.has_both_classes:
            scores.append(f"ROC area {cut_offs.roc_area:.3f}")
        if decision.has_costs:
            ours, usual = (
                cut_offs.cost_at(each, decision)
                for each in (decision.cut_off_in_use, USUAL_CUT_OFF)
            )
            scores.append(f"cost a row {_figure(ours)} ({_figure(usual)} at {USUAL_CUT_OFF})")
    return ", ".join(scores)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.3g}"
