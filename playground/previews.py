"""The shipped presets, trained for the gallery's pictures."""

from engine.analysis.snapshot import Observer, Snapshot, Viewpoint
from engine.files.preset import read_preset
from engine.progress import Progress
from engine.training.run import Setup
from engine.training.trainer import Trainer
from engine.warmup import compile_elsewhere
from presets import SHIPPED_PRESETS


def train_shipped_presets(progress: Progress) -> dict[str, Snapshot]:
    setups = {name: Setup.load(read_preset(path)) for name, path in SHIPPED_PRESETS.items()}
    pairs = {
        name: (Trainer(setup.start()), Observer(setup, Viewpoint()))
        for name, setup in setups.items()
    }
    compile_elsewhere(
        {k for pair in pairs.values() for each in pair for k in each.kernels()}, progress
    )
    snapshots = {}
    for name, (trainer, observer) in pairs.items():
        trainer.advance(last_epoch=setups[name].experiment.training.epochs)
        snapshots[name] = observer.observe(trainer.run())
    return snapshots
