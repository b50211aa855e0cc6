"""Which inputs a network relies on."""

import numpy as np

from engine.analysis.judging import Judgement
from engine.common.numerics import Numbers
from engine.heads.objective import Objective
from engine.kernels.rows import Rows
from engine.networks.network import Network
from engine.networks.probe import Probe

_IMPORTANCE_MULTIPLICATIONS = 2e9


def permutation_importance(
    network: Network, objective: Objective, rows: Rows, target: int = 0
) -> dict[str, float]:
    """How much the score falls when one input is shuffled among the rows."""
    dataset, random = objective.dataset, np.random.default_rng(0)
    if dataset.is_shaped:  # One pixel or step matters little by itself: saliency says more.
        return {}
    affordable = int(
        _IMPORTANCE_MULTIPLICATIONS / len(dataset.input_names) / network.architecture.size
    )
    # Few rows are used several times over, which steadies the result; of many, a sample is used.
    rows = np.resize(random.permutation(rows), min(max(affordable, 100), 2000, 5 * len(rows)))
    raw = dataset.inputs.cells(dataset.table.keep(rows))
    x = dataset.inputs.encode(raw)
    probe = Probe(network, x)

    def score(values: Numbers) -> float:
        x[...] = dataset.inputs.encode(values)
        judgement = Judgement(dataset, rows, objective.head.answers(probe.outputs()))
        measure = judgement.accuracy if dataset.has_classes else judgement.r2
        return measure(min(target, len(dataset.targets.names) - 1)) or 0.0

    intact, falls = score(raw), {}
    for index, name in enumerate(dataset.input_names):
        kept = raw[:, index].copy()
        raw[:, index] = random.permutation(kept)
        falls[name] = intact - score(raw)
        raw[:, index] = kept
    return falls
