"""Trains two well-known recipes on one core: a maker of names, and nanoGPT's small Shakespeare.

The files are Karpathy's: names.txt from makemore, and tinyshakespeare's input.txt from char-rnn.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

from attention import Workload, pytorch_network

from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments.experiment import Experiment
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import FOREVER, Trainer

NAMES = {"learning_rate": 0.003, "batch_size": 32, "schedule_epochs": 8, "schedule_factor": 0}
PROSE = {"learning_rate": 0.001, "batch_size": 12, "schedule_epochs": 2, "schedule_factor": 0.1}


def setup_of(data: dict[str, Any], width: int, block: dict[str, Any], own: dict[str, Any]) -> Setup:
    layers = [
        {"kind": "embedding", "units": width},
        {"kind": "transformer", "heads": 4, **block},
        {"kind": "layer_norm"},
    ]
    training = own | {"weight_decay": 0.1, "schedule": "cosine", "schedule_by": "batch"}
    settings = {"data": data | {"task": "text"}, "layers": layers, "training": training}
    return Setup.load(Experiment.parse(settings))


def playground(setup: Setup, part: int, batches: int = FOREVER) -> tuple[float, float | None]:
    """The seconds of planning, training and each epoch's scoring, and then the part's loss."""
    Trainer(Run.start(setup)).advance(1)  # compiles
    began, trainer = time.process_time(), Trainer(Run.start(setup))
    trainer.advance(batches, last_epoch=setup.experiment.training.schedule_epochs)
    seconds = time.process_time() - began
    (scores,) = trainer.run().showing("last").final_scores([part]).values()
    return seconds, scores["loss"] if scores else None


def pytorch(setup: Setup) -> tuple[float, float]:
    """The same rows and recipe. Each batch is cut to its longest row, and nothing is scored."""
    import torch
    from torch.nn.functional import cross_entropy

    dataset, training = setup.dataset, setup.experiment.training
    x, y = (torch.from_numpy(values).long() for values in (dataset.x, dataset.y))
    train, test = (torch.from_numpy(dataset.rows(part)) for part in (TRAIN, TEST))
    torch.manual_seed(0)
    network = pytorch_network(Workload(setup.head.outputs, x.shape[1], 64, 4, 2, len(train)))
    optimizer = torch.optim.AdamW(
        network.parameters(), training.rate, weight_decay=training.weight_decay, fused=True
    )
    batches = training.schedule_epochs * -(-len(train) // setup.batch_size)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, batches)

    def loss(rows: Any) -> Any:
        steps = int((y[rows] >= 0).sum(1).max())
        logits, targets = network(x[rows, :steps]), y[rows, :steps]
        return cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=-1)

    began = time.process_time()
    for _ in range(training.schedule_epochs):
        for rows in train[torch.randperm(len(train))].split(setup.batch_size):
            optimizer.zero_grad()
            loss(rows).backward()
            optimizer.step()
            schedule.step()
    return time.process_time() - began, loss(test).item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=Path)
    parser.add_argument("--shakespeare", type=Path)
    arguments = parser.parse_args()
    if arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            path, lines = Path(folder, "names.txt"), arguments.names.read_text("utf-8").split()
            path.write_text("\n".join(dict.fromkeys(lines)), "utf-8")
            data = {"file": str(path), "lines": True, "split": [0.8, 0.1, 0.1]}
            setup = setup_of(data, 64, {"repeat": 2}, NAMES)
        print("names, playground: {:.1f} s, test loss {:.3f}".format(*playground(setup, TEST)))
        print("names, PyTorch: {:.1f} s, test loss {:.3f}".format(*pytorch(setup)))
    if arguments.shakespeare:
        data = {"file": str(arguments.shakespeare), "window": 64, "split": [0.9, 0.1, 0]}
        block, own = {"repeat": 4, "activation": "gelu"}, PROSE | {"clip": 1, "rate_warm_up": 100}
        found = playground(setup_of(data, 128, block, own), VALIDATION, batches=2000)
        print("Shakespeare: {:.1f} s, validation loss {:.3f}".format(*found))


if __name__ == "__main__":
    main()
