"""Runs of format 2 must open in every later version. Add to the folder, but change none."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import first_answers, flat, trained

from engine.files.saved_run import read_run

RUNS = sorted((Path(__file__).parents[1] / "recorded/format-2").glob("*.nnp"))


@pytest.mark.parametrize("path", RUNS, ids=lambda path: path.stem)
def test_a_saved_run_answers_the_same_and_trains_on(path):
    run, recorded = read_run(path), json.loads(path.with_suffix(".json").read_text("utf-8"))
    assert first_answers(run) == pytest.approx(recorded, rel=1e-3, abs=1e-4)
    if run.setup.is_live:
        assert not np.array_equal(flat(trained(run, 1).state.weights), flat(run.state.weights))
