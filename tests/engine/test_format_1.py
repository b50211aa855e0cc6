"""Files of format 1 must open in every later version. Add to the folder, but change none."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import flat, trained

from engine.analysis.judging import judge
from engine.files.preset import read_preset
from engine.files.saved_run import read_run
from engine.training.run import Run
from engine.training.setup import Setup

FOLDER = Path(__file__).parents[1] / "recorded/format-1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))


def answers(run):
    return judge(run.model(), run.dataset, np.arange(4)).answers[:, :10]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_run_predicts_the_same_and_trains_on(name):
    run = read_run(FOLDER / f"{name}.nnp")
    assert answers(run) == pytest.approx(np.array(ANSWERS[name]), rel=1e-5, abs=1e-5)
    assert not np.array_equal(flat(trained(run, 1).state.weights), flat(run.state.weights))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_preset_trains_to_the_same_predictions(name):
    experiment = read_preset(FOLDER / f"{name}.toml")
    run = trained(Run.start(Setup.load(experiment)), experiment.training.epochs)
    assert answers(run) == pytest.approx(np.array(ANSWERS[name]), rel=1e-5, abs=1e-5)
