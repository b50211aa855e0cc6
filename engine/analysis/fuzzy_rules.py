"""A fuzzy layer's rules in the terms of the table's own columns."""

import functools
from dataclasses import dataclass

import numpy as np

from engine.analysis.explaining.factors import Factor, factors_of
from engine.common.numerics import Numbers, softmax
from engine.common.words import counted, joined, rounded
from engine.data.dataset import Dataset
from engine.kernels.memory import Array
from engine.networks.architecture import Weights
from engine.networks.layers.base import LayerWeights
from engine.networks.layers.fuzzy import Fuzzy
from engine.networks.layers.rbf import precisions
from engine.networks.network import Network
from engine.networks.probe import outputs
from engine.training.setup import Setup

_MOST_COLUMNS, _MOST_CONDITIONS = 200, 4
_MEMBER = 0.5  # A rule whose membership never falls below this does not care about the column.
_TERMS = "low", "fairly low", "medium", "fairly high", "high"


@dataclass(frozen=True, eq=False)
class Membership:
    factor: Factor
    curves: Numbers  # [rule, level], each with 1 at its peak

    def condition(self, rule: int) -> str:
        factor, curve = self.factor, self.curves[rule]
        if factor.has_labels:
            labels = [factor.spell(level) for level in factor.levels[curve >= _MEMBER]]
            return f"{factor.name} is {' or '.join(labels[:3])}{' or …' if len(labels) > 3 else ''}"
        peak, (low, high) = factor.levels[curve.argmax()], factor.levels[[0, -1]]
        term = _TERMS[round((peak - low) / (high - low) * (len(_TERMS) - 1))]
        value = factor.spell(peak) if factor.input.port == "times" else rounded(peak)
        return f"{factor.name} is {term} ({value})"


@dataclass(frozen=True, eq=False)
class FuzzyRules:
    memberships: list[Membership]  # starting with the column that tells the rules apart best
    sentences: list[str]
    shares: Numbers  # each rule's mean share of the training rows


def has_fuzzy_rules(setup: Setup) -> bool:
    """Whether the first layer is fuzzy, and so speaks of a table's columns."""
    is_table = not setup.dataset.is_shaped and len(setup.dataset.input_names) <= _MOST_COLUMNS
    return is_table and isinstance(setup.architecture.layers[0], Fuzzy)


def fuzzy_rules(setup: Setup, weights: Weights) -> FuzzyRules:
    memberships = []
    for factor, x in _sweeps(setup.dataset):
        logs = _log_strengths(weights[0], x).T
        memberships.append(Membership(factor, np.exp(logs - logs.max(axis=1, keepdims=True))))
    memberships.sort(key=lambda each: -np.ptp(each.curves, axis=0).mean())
    sentences = []
    for rule, conclusion in enumerate(_conclusions(setup, weights)):
        cares = [each for each in memberships if each.curves[rule].min() < _MEMBER]
        keenest = sorted(cares, key=lambda each: each.curves[rule].mean())[:_MOST_CONDITIONS]
        conditions = [each.condition(rule) for each in cares if each in keenest]
        if len(cares) > len(conditions):
            conditions.append(counted(len(cares) - len(conditions), "weaker condition"))
        start = f"If {joined(conditions)}, then" if cares else "Otherwise"
        sentences.append(f"{start} {conclusion}.")
    logs = _log_strengths(weights[0], setup.dataset.x[setup.training_sample])
    return FuzzyRules(memberships, sentences, softmax(logs).mean(axis=0))


def _log_strengths(weights: LayerWeights, x: Array) -> Numbers:
    """[row, rule]."""
    rules = zip(weights["centre"].astype(float), precisions(weights), strict=True)
    return np.column_stack([np.nan_to_num(-0.5 * np.square(x - c) @ p) for c, p in rules])


@functools.lru_cache(maxsize=1)
def _sweeps(dataset: Dataset) -> list[tuple[Factor, Array]]:
    """For each column, encoded rows that differ only in it. One column may give several inputs."""
    factors, sweeps = factors_of(dataset), []
    for column, factor in enumerate(factors):
        cells = np.tile([each.usual for each in factors], (len(factor.levels), 1))
        cells[:, column] = factor.levels
        sweeps.append((factor, dataset.inputs.encode(cells)))
    return sweeps


def _conclusions(setup: Setup, weights: Weights) -> list[str]:
    """What the later layers make of each rule, if it has the whole share."""
    later, targets, rules = (
        setup.architecture.layers[1:],
        setup.dataset.targets,
        len(weights[0]["centre"]),
    )
    if any(layer.inputs for layer in later):  # They may also read the data itself.
        return [f"neuron {rule + 1} is on" for rule in range(rules)]
    network = Network(setup.architecture.after(1))
    network.load(weights[1:])
    answers = setup.head.answers(outputs(network, np.eye(rules, dtype=np.float32)))
    name, classes = targets.names[0], targets.classes_of(0)
    if not classes:
        return [f"{name} is {rounded(value)}" for value in answers[:, 0]]
    chances = targets.chances(answers, 0)
    return [f"{name} is {classes[each.argmax()]} ({each.max():.0%})" for each in chances]
