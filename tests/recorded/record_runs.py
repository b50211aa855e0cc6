"""Adds a small saved run of each kind to format-2, with its answers. It replaces none."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from helpers import first_answers, trained

from engine.experiments.keys import with_changes
from engine.files.preset import read_preset
from engine.files.saved_run import save_run
from engine.training.fitting import fitted
from engine.training.run import Run
from engine.training.setup import Setup
from presets import SHIPPED_PRESETS

FEW, THIN = {"data.points": 60}, {"layers": [{"kind": "dense", "units": 4}]}
TINY_TEXT = {"layers": [{"kind": "embedding", "units": 4}, {"kind": "transformer", "heads": 2}]}
KINDS = {
    "skips": ("lesson-skips", FEW | {"layers.1.repeat": 2, "layers.1.residual": True}),
    "forest": ("iris", {"method.kind": "random_forest", "method.trees": 3}),
    "forecast": ("forecast", FEW | {"data.coding": "rich", "data.window": 6}),
    "fuzzy": ("xor", FEW | {"layers": [{"kind": "fuzzy", "units": 3}]}),
    "spiking": ("xor", FEW | {"layers": [{"kind": "spiking", "units": 4}]}),
    "text": ("names", TINY_TEXT),
    "translation": ("grokking", TINY_TEXT),
    "hmm": ("casino", {}),
    **{kind: (kind, FEW | THIN) for kind in ("diffusion", "vae", "gan")},
    "q-learning": ("cliff-walking", {}),
    "dqn": ("acrobot", THIN | {"method.replay": 100}),
    "ppo": ("cart-pole", THIN),
    "k-means": ("k-means", FEW),
    "gaussian-mixture": ("penguin-groups", {}),
    "som": ("self-organising-map", FEW | {"method.side": 3}),
}

if __name__ == "__main__":
    (folder := Path(__file__).with_name("format-2")).mkdir(exist_ok=True)
    for name, (preset, changes) in KINDS.items():
        if not (path := folder / f"{name}.nnp").exists():
            experiment = with_changes(read_preset(SHIPPED_PRESETS[preset]), changes)
            run = fitted(Run.start(Setup.load(experiment)))
            save_run(run := trained(run, 1) if run.setup.is_live else run, path)
            path.with_suffix(".json").write_text(json.dumps(first_answers(run)), "utf-8")
