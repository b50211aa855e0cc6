import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from helpers import same_weights, shipped, start, trained, write

from engine.classical.hidden_markov import Chain, HiddenMarkov, sequences_of
from engine.common.errors import InputError
from engine.comparing.race import Race
from engine.data.split import TEST
from engine.experiments import editing
from engine.experiments.methods import Backpropagation
from engine.files.onnx_export import onnx_model
from engine.training.edits import apply_edit

CASES = json.loads((Path(__file__).parents[1] / "recorded/hmmlearn.json").read_text("utf-8"))


def on_text(folder, *, lines):
    words = np.random.default_rng(0).choice(["abba", "cab", "bad", "dacca", "a"], 200)
    path = write(
        folder, "\n".join(f"{one} {other}" for one, other in words.reshape(-1, 2)), "a.txt"
    )
    data = {"file": str(path), "task": "text", "lines": lines, "window": None if lines else 9}
    return start(data=data, method={"kind": "hmm", "states": 3})


@pytest.mark.parametrize("case", CASES)
def test_the_likelihood_the_path_and_baum_welch_equal_hmmlearns(case):
    chain, sequences = Chain(*map(np.array, case["chain"])), case["sequences"]
    assert [chain.log_likelihood(each) for each in sequences] == pytest.approx(case["likelihoods"])
    assert [chain.likeliest_path(each).tolist() for each in sequences] == case["paths"]
    rows = np.array([each + [-1] * (len(sequences[0]) - len(each)) for each in sequences])
    for _ in range(3):
        chain = chain.reestimated(rows)
    for ours, theirs in zip(vars(chain).values(), case["trained"], strict=True):
        assert ours == pytest.approx(np.array(theirs), rel=1e-9)


@pytest.mark.parametrize("lines", [True, False])
def test_the_scores_and_the_export_follow_the_likelihood(tmp_path, lines):
    run = trained(on_text(tmp_path, lines=lines), 5)
    chain, rows = Chain.of(run.weights()[0]), run.dataset.rows(TEST)
    sequences, given = [s[s >= 0] for s in sequences_of(run.dataset, rows)], int(not lines)
    nats = sum(chain.log_likelihood(s[:given]) - chain.log_likelihood(s) for s in sequences)
    loss = run.final_scores([TEST])["test"]["loss"]
    assert loss == pytest.approx(nats / sum(len(s) - given for s in sequences), rel=1e-5)
    x, session = run.dataset.x[rows], onnxruntime.InferenceSession(onnx_model(run.model()))
    for steps in (1, 4, x.shape[1]):
        exported = session.run(None, {"tokens": x[:, :steps].astype(np.int64)})[0]
        assert exported == pytest.approx(run.model().answers(x)[:, :steps], abs=1e-5)
    assert same_weights(trained(trained(on_text(tmp_path, lines=lines), 2), 3), run)


def test_it_finds_the_casinos_dice():
    run = trained(shipped("casino"), 100)
    assert run.dataset.problem.text.symbols == tuple("123456")
    emission = np.array([[1 / 6] * 6, [0.1] * 5 + [0.5]])
    true = Chain(np.array([2, 1]) / 3, np.array([[0.95, 0.05], [0.1, 0.9]]), emission)
    rolls = run.dataset.y[run.dataset.rows(TEST)[:-1]].astype(int).ravel()
    loss = run.final_scores([TEST])["test"]["loss"]
    assert loss == pytest.approx(-true.log_likelihood(rolls) / len(rolls), abs=0.005)
    assert sorted(run.weights()[0]["emission"][:, 5]) == pytest.approx([0.17, 0.5], abs=0.04)


def test_it_races_networks_and_gives_way_to_them(tmp_path):
    run = on_text(tmp_path, lines=True)
    network = apply_edit(run, editing.use_method(run.experiment, Backpropagation()))
    assert "transformer" in [layer.kind for layer in network.experiment.layers]
    assert not apply_edit(
        network, editing.use_method(network.experiment, HiddenMarkov())
    ).experiment.layers
    for each in (run, network):
        _, runners = next(Race(each.setup, "network", ["bigram", "hmm", "gru"], None).job(None))
        kinds = [[layer.kind for layer in r.run.setup.architecture.layers] for r in runners]
        assert kinds == [["dense"], ["markov"], ["embedding", "gru", "dense"]]
    moons = apply_edit(run, editing.choose_builtin(run.experiment, "moons"))
    assert moons.experiment.layers == start().experiment.layers


def test_it_refuses_layers_and_tables():
    with pytest.raises(InputError, match="no layers"):
        start(data={"builtin": "casino"}, method={"kind": "hmm"}, layers=[{"kind": "gru"}])
    with pytest.raises(InputError, match="needs a text"):
        start(method={"kind": "hmm"})
