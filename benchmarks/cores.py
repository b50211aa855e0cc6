"""Times large networks on one core and on all, and checks that they learn the same."""

from pathlib import Path

import numpy as np
from contenders import setup_of
from training import race
from workloads import WORKLOADS

from engine.common.workers import usable_cores
from engine.data.dataset import Dataset
from engine.data.reading.arrays import table_of_arrays
from engine.files.preset import read_preset
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer


def fashion_network() -> Setup:
    """On noise of the same shape, which takes as long and needs no download."""
    experiment = read_preset(Path(__file__).with_name("fashion-mnist.toml"))
    data = type(experiment.data)(target="y", task="classification", split=experiment.data.split)
    x = np.random.default_rng(0).random((8000, 28, 28, 1), np.float32)
    table = table_of_arrays(x, np.arange(len(x)) % 10)
    return Setup(experiment.changed(data=data), Dataset.prepare(table, data))


def main() -> None:
    cores = usable_cores()
    print(f"| ms an epoch | 1 core | {cores} cores | faster | same weights |\n" + "|---" * 5 + "|")
    for name, setup in (
        ("Fashion-MNIST", fashion_network()),
        ("wide", setup_of(WORKLOADS["wide"])),
    ):
        trainers = [Trainer(Run.start(setup), count) for count in (1, cores)]
        contenders = {
            str(index): lambda epochs, own=trainer: own.advance(last_epoch=own.epoch + epochs)
            for index, trainer in enumerate(trainers)
        }
        one, many = race(contenders, 25).values()
        first, second = (trainer.run().network().memory for trainer in trainers)
        times = f"{1000 * one:.0f} | {1000 * many:.0f} | {one / many:.2f}x"
        print(f"| {name} | {times} | {np.array_equal(first, second)} |")


if __name__ == "__main__":
    main()
