"""What the views of text work out, against cases whose answers are known."""

import numpy as np
import pytest

from engine.analysis.embeddings import embedding_map, numerals
from engine.analysis.samples import sampling_steps
from engine.analysis.writing import Writer
from engine.comparing.variables import variables
from engine.data.settings import Data
from engine.experiments.experiment import Experiment
from engine.training.run import Run
from engine.training.setup import Setup


def roundness(points, turns):
    """How nearly number n lies at the angle of turns × n: 1 on a perfect circle."""
    places, count = points[:, 1] + 1j * points[:, 0], len(points)
    wanted = np.exp(2j * np.pi * turns * np.arange(count) / count)
    return np.vdot(wanted, places).real / np.sqrt(count * np.vdot(places, places).real)


def test_a_circle_is_found_behind_larger_components_and_never_in_noise():
    dataset = Setup.load(Experiment(data=Data(builtin="modular"))).dataset
    numbers, random = numerals(dataset.problem.text), np.random.default_rng(0)
    noise = random.normal(0, 0.1, (48, 32))
    circles = embedding_map(dataset, ({"weight": noise},), 0).circles
    best = int(circles.shares.argmax())
    assert roundness(circles.points[best], best + 1) < 0.6

    angles, planted = 2 * np.pi * 7 * np.arange(31) / 31, noise.copy()
    planted[:2, numbers] += np.cos(angles), np.sin(angles)
    planted[2:4] += random.normal(0, 1, (2, 32))
    circles = embedding_map(dataset, ({"weight": planted},), 0).circles
    assert circles.shares.argmax() + 1 == 7
    assert circles.shares.sum() == pytest.approx(1)
    assert roundness(circles.points[6], 7) > 0.85


@pytest.mark.parametrize("is_faithful", [True, False])
def test_only_long_stretches_of_running_text_count_as_copied(tmp_path, is_faithful):
    (path := tmp_path / "text.txt").write_text("abcdefg\n" * 200)
    run = Run.start(Setup.load(Experiment(data=Data(file=str(path), task="text"), layers=())))
    order = np.eye(8)[[1, 2, 3, 4, 5, 6, 7 if is_faithful else 0, 0]]
    writer = Writer(run.model(), lambda x: order[x.astype(int)])
    *_, samples = sampling_steps(writer, run.dataset, 1, 1)
    assert writer.form.decode(samples[0].tokens).startswith("abcdef")
    assert set(samples[0].is_copied) == {is_faithful}


def test_a_transformer_alone_offers_no_width_to_vary():
    layers = [{"kind": "transformer", "heads": 1}]
    setup = Setup.load(Experiment.parse({"data": {"builtin": "modular"}, "layers": layers}))
    assert {"layers.*.units", "layers.0.heads"} & variables(setup).keys() == {"layers.0.heads"}
