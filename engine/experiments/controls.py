"""The controls that a preset can hide or lock, and that a lesson can point at."""

from typing import Annotated

from pydantic import Field

from engine.common.settings import Settings, one_of
from engine.experiments.tabs import TAB_CONTROLS

_TRAINING = {
    "loss": "Loss",
    "optimizer": "Optimizer",
    "learning_rate": "Learning rate",
    "batch_size": "Batch size",
    "weight_decay": "Weight decay and the L2 penalty",
    "l1": "L1 penalty",
    "momentum": "Momentum",
    "init": "Starting weights",
    "shuffle": "Shuffle rows",
    "train_biases": "Train biases",
    "schedule": "Schedule, with its period, factor and pace",
    "rate_warm_up": "Rate warm-up",
    "hardest_first": "Hardest first",
    "clip": "Gradient clipping",
    "input_noise": "Input noise",
    "shift": "Shift",
    "rotation": "Rotation",
    "epochs": "Epochs",
    "patience": "Patience",
    "target_loss": "Target loss",
    "min_gradient": "Least gradient",
    "min_change": "Least change",
}

# A name covers all that begin with it and a dot.
CONTROLS = {
    "data": "All of the data panel",
    "data.source": "The choice of data, and painting",
    "data.points": "Points",
    "data.noise": "Noise",
    "data.classes": "The number of classes",
    "data.length": "A sequence's length",
    "data.window": "A forecast's window",
    "data.horizon": "A forecast's horizon",
    "data.split": "The split",
    "data.features": "Input features",
    "data.scaling": "Scaling",
    "layers": "All of the network",
    "layers.structure": "Adding, moving and deleting layers",
    "layers.width": "Neurons and filters",
    "layers.activation": "Activations",
    "layers.dropout": "Dropout",
    "layers.weights": "Setting weights by hand",
    "method": "The method, and its own settings",
    "training": "All training settings",
    **{f"training.{key}": title for key, title in _TRAINING.items()},
    "play": "Play",
    "step": "Step",
    "reset": "Reset",
    "new_seed": "New seed",
    "speed": "Speed",
    "curves": "The curves, and rewinding",
    "result": "The result",
    "result.weights": "The choice of last or best weights",
    "result.test": "The test score",
    "pin": "Pin run",
    "presets": "Presets",
    "export": "Export",
    "tabs": "All the tabs but Network",
    **{name: f"The {tab.title} tab" for name, tab in TAB_CONTROLS.items()},
}

ControlName = Annotated[str, one_of(CONTROLS)]


class Controls(Settings):
    hide: tuple[ControlName, ...] = Field((), description="Out of sight, and locked too.")
    lock: tuple[ControlName, ...] = Field((), description="In sight, but not to be changed.")

    def hides(self, name: str) -> bool:
        return not {name, name.partition(".")[0]}.isdisjoint(self.hide)

    def locks(self, name: str) -> bool:
        return self.hides(name) or not {name, name.partition(".")[0]}.isdisjoint(self.lock)
