"""Baum-Welch against hmmlearn, and association rules against mlxtend, on one core.

uv run --with hmmlearn --with mlxtend python benchmarks/syllabus.py
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM
from mlxtend import frequent_patterns
from threadpoolctl import threadpool_limits

from engine.analysis.association import association_rules
from engine.classical.hidden_markov import Chain
from engine.data.baskets import Baskets

ROUNDS = 5


def race(title: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    seconds = []
    for work in (ours, theirs):
        times = []
        for _ in range(3):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        seconds.append(min(times))
    print(f"{title}: {seconds[0]:.3f} s against {seconds[1]:.3f} s, {seconds[1] / seconds[0]:.1f}x")


def baum_welch(states: int, symbols: int, rows: int, steps: int) -> None:
    random = np.random.default_rng(0)
    sequences = random.integers(symbols, size=(rows, steps))
    moves, gives = (random.dirichlet(np.ones(n), states) for n in (states, symbols))

    def ours() -> None:
        chain = Chain(moves[0], moves, gives)
        for _ in range(ROUNDS):
            chain = chain.reestimated(sequences)

    def theirs() -> None:
        model = CategoricalHMM(states, n_iter=ROUNDS, tol=-np.inf, implementation="scaling")
        model.fit(sequences.reshape(-1, 1), [steps] * rows)

    race(f"Baum-Welch, {states} states, {rows} rows of {steps}", ours, theirs)


def rules(count: int, items: int, support: float) -> None:
    held = np.random.default_rng(0).random((count, items)) < 1 / np.arange(2, items + 2)
    frame = pd.DataFrame(held)

    def ours() -> None:
        holders = {str(n): np.flatnonzero(each) for n, each in enumerate(held.T)}
        association_rules(Baskets(count, holders), support, 0.3)

    def theirs() -> None:
        sets = frequent_patterns.fpgrowth(frame, support)
        frequent_patterns.association_rules(sets, min_threshold=0.3)

    race(f"Rules, {count:,} baskets of {items} items", ours, theirs)


if __name__ == "__main__":
    with threadpool_limits(1):
        baum_welch(2, 6, 200, 128)
        baum_welch(12, 60, 3000, 32)
        rules(10_000, 170, 0.002)
        rules(100_000, 500, 0.002)
