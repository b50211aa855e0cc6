"""Times one epoch of each workload in the playground and in its peers, on one core, in one run."""

import argparse
import math
import os
import time
from collections.abc import Callable

import peak
from contenders import PEERS, Train, playground
from threadpoolctl import threadpool_limits
from workloads import WORKLOADS

TURN_SECONDS = 0.02


def seconds_per_epoch(train: Train, epochs: int, clock: Callable[[], float]) -> float:
    began = clock()
    train(epochs)
    return (clock() - began) / epochs


def race(
    contenders: dict[str, Train], rounds: int, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    """They take turns, so that a busy moment hits them all. Each is judged by its best turn."""
    best = {}
    for name, train in contenders.items():
        train(1)  # compiles
        best[name] = seconds_per_epoch(train, 3, clock)
    for _ in range(rounds):
        for name, train in contenders.items():
            epochs = math.ceil(TURN_SECONDS / best[name])
            best[name] = min(best[name], seconds_per_epoch(train, epochs, clock))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=25)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # JAX has no setting for threads.
    print("| ms an epoch | playground |", " | ".join(PEERS), "| against the fastest | of peak |")
    print("|---" * (len(PEERS) + 4) + "|")
    for name in arguments.workloads:
        makers = {"playground": playground, **PEERS}
        if WORKLOADS[name].front:
            del makers["scikit-learn"]  # It has dense layers only.
        contenders = {who: make(WORKLOADS[name]) for who, make in makers.items()}
        with threadpool_limits(1):
            spin, ours, *theirs = race({"peak": peak.spin, **contenders}, arguments.rounds).values()
        times = " | ".join(f"{1000 * seconds:.3g}" for seconds in (ours, *theirs))
        times += " | " * (len(PEERS) - len(theirs))
        most = peak.SPIN_OPERATIONS / spin
        share = f"{peak.operations(WORKLOADS[name]) / ours / most:.0%} of {most / 1e9:.0f} GFLOP/s"
        print(f"| {name} | {times} | {min(theirs) / ours:.2f}x | {share} |")


if __name__ == "__main__":
    main()
