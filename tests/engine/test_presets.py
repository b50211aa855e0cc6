"""Every example in the gallery learns, and is left in peace by the diagnosis on its way."""

import pytest
from helpers import shipped, trained

from engine.analysis.diagnosis import diagnose
from presets import EXAMPLES

TESTED_ELSEWHERE = "thirty-layers", "grokking", "mode-collapse", "casino"
TESTED_ELSEWHERE += "cart-pole", "acrobot", "mountain-car", "frozen-lake", "cliff-walking", "grid"
MEANT_TO_GO_WRONG = "overfitting", "perceptron-xor"
SLOW = {"names", "tiny-gpt", "dates", "diffusion", "flow-matching", "vae", "gan"}
SLOW |= {"spiking", "photo-colours", "draw-a-digit", "plane-of-digits"}
FLOORS = {"overfitting": 0.7, "perceptron-xor": 0.2, "ridge-regression": 0.35, "autoencoder": 0.4}
FLOORS |= {
    "names": 0.34,
    "tiny-gpt": 0.48,
    "spiking": 0.94,
    "k-means": 0.5,
    "penguin-groups": 0.4,
    "self-organising-map": 0.4,
    "photo-colours": 0.35,
    "shopping-baskets": 0.2,
    "vae": 0.85,
    "gan": 0.85,
}


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        (name, seed)
        for name in EXAMPLES
        if name not in TESTED_ELSEWHERE
        for seed in range(1 if name in {*SLOW, *MEANT_TO_GO_WRONG} else 5)
    ],
)
@pytest.mark.long
def test_a_preset_learns_and_is_left_in_peace_all_the_way(name, seed):
    run = shipped(name, seed)
    epochs = run.experiment.training.epochs
    for tenth in range(1, 11):
        run = trained(run, epochs * tenth // 10 - run.state.counters.epoch)
        diagnosis = name not in MEANT_TO_GO_WRONG and diagnose(run)
        assert not diagnosis, (run.state.counters.epoch, diagnosis.text)
    scores = run.final_scores()
    scores = scores["validation"] or scores["train"]
    r2 = None if name == "mixture-density" else scores.get("r2")
    score = scores.get("quality") or scores.get("accuracy") or scores.get("silhouette")
    score = score or r2 or 1 - scores["loss"]
    assert seed or score > FLOORS.get(name, 0.92)
