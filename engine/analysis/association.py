"""Association rules (Agrawal and others, 1993), from frequent sets that Eclat finds (Zaki, 2000).

support = P(if and then)    confidence = P(then | if)    lift = confidence / P(then)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.shapes import Indices
from engine.data.baskets import Baskets

USUAL_CONFIDENCE = 0.5
MAX_RULES, MAX_CANDIDATES = 200_000, 2_000_000

_MOST_WORDS, _MOST_HELD = 3e9, 50_000_000  # of 64 baskets each: compared in all, and kept at once
_USUAL_PER_MILLE = 1000, 950, 900, 800, 700, 500, 300, 200, 100, 50, 20, 10, 5, 2, 1
_ENOUGH_RULES, _TELLING_LIFT, _FEWEST_BASKETS = 30, 1.2, 10

ItemSet = tuple[int, ...]


class Rule(NamedTuple):
    given: tuple[str, ...]
    then: tuple[str, ...]
    support: float
    confidence: float
    lift: float


@dataclass(frozen=True)
class Rules:
    rules: list[Rule]  # from the highest lift down
    support: float  # the least that was asked for
    confidence: float


class TooManyRules(InputError):
    def __init__(self, support: float) -> None:
        super().__init__(
            f"A support of {support:g} is too low for this data: there would be too many rules "
            "to work out or read. Raise the support."
        )


def association_rules(baskets: Baskets, support: float | None, confidence: float) -> Rules:
    """With no support given, the highest round one that gives a page of telling rules is taken."""
    if support is not None:
        return _rules(baskets, support, confidence)
    found = None
    for usual in (each / 1000 for each in _USUAL_PER_MILLE):
        telling = sum(rule.lift >= _TELLING_LIFT for rule in found.rules) if found else 0
        is_chance = usual * baskets.count < (_FEWEST_BASKETS if telling else 3)
        if found and (telling >= _ENOUGH_RULES or is_chance):
            break
        try:
            found = _rules(baskets, usual, confidence)
        except TooManyRules:
            if found is None:
                raise
            break
        if len(found.rules) > MAX_RULES // 10:
            break
    assert found
    return found


def _rules(baskets: Baskets, support: float, confidence: float) -> Rules:
    total = baskets.count
    names = [name for name, rows in baskets.holders.items() if len(rows) / total >= support]
    counts, rules = _frequent_sets(baskets, names, support), []
    for items, count in counts.items():
        for size in range(len(items) - 1, 0, -1):
            sure = [g for g in combinations(items, size) if count / counts[g] >= confidence]
            if not sure:  # With fewer conditions, it would be less sure still.
                break
            rules += [(given, items) for given in sure]
        if len(rules) > MAX_RULES:
            raise TooManyRules(support)

    def spelled_out(given: ItemSet, items: ItemSet) -> Rule:
        then, count = tuple(item for item in items if item not in given), counts[items]
        sides = (tuple(sorted(names[item] for item in side)) for side in (given, then))
        lift = count * total / (counts[given] * counts[then])
        return Rule(next(sides), next(sides), count / total, count / counts[given], lift)

    found = [spelled_out(*each) for each in rules]
    found.sort(key=lambda rule: (-rule.lift, -rule.confidence, -rule.support, rule[:2]))
    return Rules(found, support, confidence)


def _frequent_sets(baskets: Baskets, names: list[str], support: float) -> dict[ItemSet, int]:
    """Each set's count. The search goes deep first, so it soon meets a set with too many rules."""
    words = -(-baskets.count // 64)
    if len(names) ** 2 * words > 2 * _MOST_WORDS or len(names) * words > _MOST_HELD:
        raise TooManyRules(support)
    bits = np.zeros((len(names), words), np.uint64)
    for row, name in zip(bits, names, strict=True):
        is_held = np.zeros(64 * words, bool)
        is_held[baskets.holders[name]] = True
        row[:] = np.packbits(is_held).view(np.uint64)

    def grown(
        start: ItemSet, items: Indices, bits: NDArray[np.uint64]
    ) -> Iterator[tuple[ItemSet, int, int]]:
        """Each frequent set that starts so, with its count and the words that it took."""
        counts = np.bitwise_count(bits).sum(axis=1, dtype=np.int64)
        is_frequent = counts / baskets.count >= support
        items, bits, counts = items[is_frequent], bits[is_frequent], counts[is_frequent]
        for place, (item, count) in enumerate(zip(items.tolist(), counts.tolist(), strict=True), 1):
            yield (*start, item), count, bits[place:].size
            if place < len(items):
                yield from grown((*start, item), items[place:], bits[place:] & bits[place - 1])

    found, candidates, work = {}, 0, 0
    for items, count, cost in grown((), np.arange(len(names)), bits):
        found[items], candidates, work = count, candidates + 2 ** len(items) + 8, work + cost
        if candidates > MAX_CANDIDATES or work > _MOST_WORDS:
            raise TooManyRules(support)
    return found
