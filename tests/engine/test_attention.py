"""Networks on text: against the reference, blind to the future, under edits and in exports."""

import importlib.util
import json
import re
import runpy
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import reference
from helpers import GuardedMemory, dense, dropout, flat, same_weights, start, trained, write
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from texts import embedding, random_text, random_words, transformer

from engine.analysis.walkthrough import Walkthrough
from engine.common.errors import InputError
from engine.data.split import TRAIN
from engine.experiments import layer_edits
from engine.files.exports import EXPORTS
from engine.files.onnx_export import onnx_model
from engine.files.saved_run import read_run, save_run
from engine.heads.head import Head
from engine.heads.tokens import TokenHead
from engine.kernels import memory
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.networks.graph import ShapeError
from engine.networks.layers import LAYERS, Dropout, Transformer
from engine.training import shards
from engine.training.edits import apply_edit
from engine.training.learning import plan_gradient
from engine.training.state import State
from engine.training.trainer import Trainer

TASKS = ("lines", "running", "translation")
REFUSED = {"pool", "global_pool", "upsample", "batch_norm", "rbf", "fourier", "spiking", "fuzzy"}
EVERY_KIND = [
    embedding(positions="sine") | {"name": "start"},
    {"kind": "conv", "filters": 8},
    {"kind": "attention", "heads": 4, "silenced": [2]},
    *({"kind": kind, "units": 8} for kind in ("rnn", "gru", "lstm")),
    dense(8, silenced=[1]),
    dropout(0.0),
    {"kind": "activation", "name": "bent"},
    {"kind": "add", "inputs": ["bent", "start"], "name": "added"},
    {"kind": "concatenate", "inputs": ["added", "input"]},
    embedding(),
    transformer(),
    {"kind": "layer_norm"},
]
TRANSLATOR = [embedding(), transformer(side="source"), transformer(side="target", repeat=2)]
NETWORKS = [(task, EVERY_KIND) for task in TASKS] + [("translation", TRANSLATOR), ("lines", [])]
each_network = pytest.mark.parametrize(
    ("task", "layers"), NETWORKS, ids=[*TASKS, "two sides", "bigram"]
)


def shaken(run, spread=0.2):
    """The run with every weight moved, as gains of 1 and biases of 0 would hide mistakes."""
    random = np.random.default_rng(0)
    weights = (
        {n: v + random.normal(0, spread, v.shape).astype(np.float32) for n, v in each.items()}
        for each in run.state.weights
    )
    return replace(run, state=State(tuple(weights)))


@st.composite
def networks(draw):
    task, heads = draw(st.sampled_from(TASKS)), draw(st.integers(1, 3))
    width, smooth = heads * draw(st.integers(1, 9)), st.sampled_from(["tanh", "linear", "gelu"])
    sides = st.sampled_from(["both", "source", "target"] if task == "translation" else ["both"])
    vectors = st.builds(embedding, st.just(width), st.sampled_from(["learned", "sine", "none"]))
    conv = {"kind": "conv", "filters": width, "stride": 1, "padding": "same", "activation": "tanh"}
    others = (
        st.builds(dense, st.just(width), smooth)
        | st.sampled_from(["rnn", "gru", "lstm"]).map(lambda kind: {"kind": kind, "units": width})
        | st.integers(1, 4).map(lambda size: conv | {"size": size})
    )
    attention = st.lists(st.integers(0, 2), max_size=1).map(
        lambda silenced: {"kind": "attention", "heads": heads, "silenced": silenced}
    )
    blocks = st.builds(transformer, st.just(heads), st.integers(1, 2), smooth, side=sides)
    later = attention | blocks | others | vectors if width > 2 else attention
    return task, [draw(vectors | others), *draw(st.lists(later, max_size=2))]


@settings(max_examples=150)
@given(
    network=networks(),
    rows=st.integers(8, 50),
    longest=st.integers(1, 13),
    letters=st.integers(2, 20),
    is_fused=st.booleans(),
)
def test_any_text_matches_the_reference_and_stays_in_its_buffers(
    tmp_path_factory, network, rows, longest, letters, is_fused
):
    (task, layers), random = network, np.random.default_rng(rows)
    data = random_text(tmp_path_factory.getbasetemp(), task, rows, longest, letters)
    guarded = GuardedMemory(np.full(1024, np.nan))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "_aligned_zeros", guarded.allocate)
        try:
            run = shaken(start(data=data | {"split": [1, 0, 0]}, layers=layers), 0.1)
        except ShapeError:
            assume(False)
        engine, train = (
            run.network().fused() if is_fused else run.network(),
            run.dataset.rows(TRAIN),
        )
        gradients = memory.allocate(engine.architecture.size)
        feed = engine.architecture.feed(len(train))
        program = Program([feed.over(train, plan_gradient(run.setup, engine, feed, gradients)[0])])
        program.run()
        program.run()  # Nothing may be left over from the batch before.
        found = run.final_scores()["train"]
    assert guarded.is_intact()
    text, (x, y) = run.dataset.targets.text, (v.astype(int) for v in (run.dataset.x, run.dataset.y))

    def loss(place=0, name="", nudge=0):
        weights = [{n: v.astype(float) for n, v in each.items()} for each in run.state.weights]
        if name:
            weights[place][name] += nudge
        total, chosen = reference.token_loss(
            layers, weights, x, y, len(text.symbols), text.has_source
        )
        return total / np.sum(y >= 0), chosen == y

    mean, hits = loss()
    accuracy = (hits | (y < 0)).all(axis=1).mean() if text.has_source else hits[y >= 0].mean()
    assert found == pytest.approx({"loss": mean, "accuracy": accuracy}, rel=2e-5)
    for place, slopes in enumerate(engine.architecture.views(gradients)):
        for name, slope in slopes.items():
            way = random.normal(size=slope.shape)
            ahead, behind = (loss(place, name, nudge * way)[0] for nudge in (1e-7, -1e-7))
            assert np.sum(slope * way) == pytest.approx(
                (ahead - behind) / 2e-7, abs=1e-6 + 2e-5 * np.abs(slope * way).sum()
            )


def test_every_kind_of_layer_is_either_tried_on_text_or_refused(tmp_path):
    assert {layer["kind"] for layer in EVERY_KIND} | REFUSED == set(LAYERS)
    for layer in (*({"kind": kind} for kind in REFUSED), {"kind": "conv", "stride": 2}):
        with pytest.raises(InputError, match=r"Layer 2: In a text task, .* would"):
            start(data=random_text(tmp_path, "lines"), layers=[embedding(), layer])


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"training": {"optimizer": "levenberg_marquardt"}}, "needs a squared loss"),
        ({"training": {"loss": "mse"}}, "not for text. It must be one of cross_entropy.$"),
        ({"training": {"variational": True}}, "training.variational"),
        ({"training": {"input_noise": 0.1}}, "training.input_noise"),
        ({"training": {"class_weights": "balanced"}}, "training.class_weights"),
        ({"layers": [embedding(), transformer(3)]}, "3 heads cannot share a width of 8"),
        ({"layers": TRANSLATOR}, "in “Encoder”: Only a translation has sides"),
    ],
)
def test_settings_that_make_no_sense_for_text_are_refused(tmp_path, settings, reason):
    with pytest.raises(InputError, match=reason):
        start(data=random_text(tmp_path, "lines"), **settings)


@each_network
def test_no_output_depends_on_a_later_token_or_on_padding(tmp_path, task, layers):
    run = shaken(start(data=random_text(tmp_path, task, longest=9), layers=layers))
    model, x, is_scored = run.model(), run.dataset.x, run.dataset.y >= 0
    answers, random = model.answers(x), np.random.default_rng(0)
    for step in range(1, x.shape[1]):
        changed, rows = x.copy(), is_scored[:, step - 1]
        changed[:, step:] = random.integers(answers.shape[2], size=changed[:, step:].shape)
        found = model.answers(changed)
        assert np.array_equal(found[rows, :step], answers[rows, :step])
        assert not rows.any() or not np.array_equal(found[rows, step:], answers[rows, step:])


@pytest.mark.parametrize("batch_size", [1, 23, 70])
@pytest.mark.parametrize(("task", "layers"), [NETWORKS[0], NETWORKS[3]], ids=["lines", "two sides"])
def test_leaving_out_the_padding_changes_nothing(tmp_path, monkeypatch, task, layers, batch_size):
    training = {"optimizer": "sgd", "learning_rate": 0.02, "batch_size": batch_size}
    preset = {"data": random_text(tmp_path, task, 120, 12), "layers": layers, "training": training}
    monkeypatch.setattr(shards, "count", lambda setup: 1 + setup.batch_size // 64)
    fast = trained(start(**preset), 1)
    monkeypatch.setattr(TokenHead, "lengths", Head.lengths)
    plain = trained(first := start(**preset), 1)
    assert (fast.setup.objective.lengths.differ, first.setup.objective.lengths.differ) == (
        True,
        False,
    )
    assert np.abs(flat(plain.state.weights) - flat(first.state.weights)).max() > 1e-3
    assert flat(fast.state.weights) == pytest.approx(flat(plain.state.weights), abs=2e-6)
    assert fast.final_scores()["test"] == pytest.approx(plain.final_scores()["test"], rel=1e-5)


def test_random_text_cannot_be_predicted(tmp_path):
    words = random_words(np.random.default_rng(0), 1, 12_000, 4, 12_000)
    data = {"file": str(write(tmp_path, words[0], "a.txt")), "task": "text", "window": 8}
    layers = [embedding(), {"kind": "conv"}, {"kind": "gru", "units": 8}, transformer()]
    run = trained(start(data=data, layers=layers, training={"keep": "last"}), 8)
    scores = run.final_scores()["test"]
    assert np.log(4) - 0.01 < scores["loss"] < np.log(4) + 0.05
    assert scores["accuracy"] == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize("sides", [["both"], ["source", "target"]])
@pytest.mark.long
def test_a_transformer_learns_to_sort(sides):
    layers = [embedding(32), *(transformer(4, activation="relu", side=side) for side in sides)]
    training = {"learning_rate": 0.01, "rate_warm_up": 50, "schedule": "cosine"}
    training |= {"schedule_by": "batch", "schedule_epochs": 5}
    run = trained(start(data={"builtin": "sorting"}, layers=layers, training=training), 5)
    assert run.final_scores()["test"]["accuracy"] > 0.9


@each_network
def test_resuming_is_exact_and_the_walk_through_has_every_formula(tmp_path, task, layers):
    training = {"batch_size": 7, "rate_warm_up": 9, "schedule": "cosine", "schedule_by": "batch"}
    layers = [*layers, dropout(0.1)]
    first = start(data=random_text(tmp_path, task), layers=layers, training=training)
    trainer = Trainer(first)
    trainer.advance(5)
    save_run(trainer.run(), tmp_path / "run.nnp")
    resumed = Trainer(read_run(tmp_path / "run.nnp"))
    resumed.advance(last_epoch=3)
    late = trained(first, 3)
    assert same_weights(resumed.run(), late)
    walk = Walkthrough(late, int(late.dataset.rows(TRAIN)[0]))
    assert all(step.formulas() for step in walk.steps)


@each_network
def test_onnx_takes_any_number_of_steps(tmp_path, task, layers):
    run = shaken(start(data=random_text(tmp_path, task), layers=layers))
    session, x = onnxruntime.InferenceSession(onnx_model(run.model())), run.dataset.x
    symbols = json.loads(session.get_modelmeta().custom_metadata_map["symbols"])
    assert tuple(symbols) == run.dataset.targets.text.symbols
    answers = run.model().answers(x)
    for steps in (1, 3, x.shape[1]):
        rows = (x[:, :steps] == 0).any(axis=1) | (task != "translation")  # with all their source
        if rows.any():
            found = session.run(None, {"tokens": x[rows, :steps].astype(np.int64)})[0]
            assert found == pytest.approx(answers[rows, :steps], abs=1e-5)


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
@each_network
def test_the_pytorch_script_scores_and_trains_as_the_engine_does(tmp_path, capsys, task, layers):
    training = {"optimizer": "momentum", "learning_rate": 0.2, "weight_decay": 0.05, "clip": 0.5}
    training |= {"schedule": "cosine", "schedule_by": "batch", "schedule_epochs": 3}
    training |= {"rate_warm_up": 4, "batch_size": 7, "shuffle": False, "keep": "last"}
    run = trained(start(data=random_text(tmp_path, task), layers=layers, training=training), 3)
    export, path = EXPORTS[".py"], tmp_path / "script.py"
    for file, content in zip(export.files(path), export.of_run(run, path), strict=True):
        file.write_bytes(content)
    runpy.run_path(str(path), run_name="__main__")
    lines, scores = capsys.readouterr().out.splitlines(), run.final_scores()
    assert len(lines) == 6
    for _, part, _, loss, _, accuracy in map(str.split, lines):
        found = {"loss": float(loss), "accuracy": float(accuracy)}
        assert found == pytest.approx(scores[part], abs=1e-4)


def test_the_views_get_the_queries_keys_and_weights(tmp_path):
    run = shaken(start(data=random_text(tmp_path, "lines"), layers=[embedding(), transformer()]))
    passes = run.network().plan(run.dataset.x, feed := Feed(1))
    Program([feed.over(np.array([3]), passes.forward)]).run()
    inner = {name: values[..., 0] for name, values in passes.plans[2].inner.items()}
    raised = np.tril(np.exp(inner["queries"][:, 4:] @ inner["keys"][:, 4:].T / 2))
    assert inner["attention"][1] == pytest.approx(raised / raised.sum(1, keepdims=True), abs=1e-6)
    mixed = inner["attention"][1] @ inner["values"][:, 4:]
    assert inner["mixed"][:, 4:] == pytest.approx(mixed, abs=1e-6)


@pytest.fixture
def run(tmp_path):
    layers, data = [embedding(), transformer(repeat=2)], random_text(tmp_path, "lines")
    return trained(start(data=data, layers=layers, training={"keep": "last"}), 3)


def test_a_head_of_one_repeat_is_switched_off_and_on_again(run):
    off = apply_edit(run, layer_edits.silence(run.experiment, 9, 1, silent=True))
    assert [off.experiment.unrolled.layers[n].silenced for n in (2, 9)] == [(), (1,)]
    assert off.final_scores() != run.final_scores()
    on = apply_edit(off, layer_edits.silence(off.experiment, 9, 1, silent=False))
    assert on.final_scores() == run.final_scores()


def test_a_transformer_unfolds_with_its_weights_and_each_part_can_go(run):
    unfolded = apply_edit(run, layer_edits.unfold_transformer(run.experiment, 1))
    assert unfolded.experiment.layers[1].kind == "block"
    assert same_weights(trained(unfolded, 1), trained(run, 1))
    for part in (0, 1, 2, 3, 4, 6):
        edited = apply_edit(unfolded, layer_edits.delete_layer(unfolded.experiment, (1, part)))
        assert len(edited.state.weights) == len(run.state.weights) - 2
        assert trained(edited, 1).state.counters.epoch == 4
    for each in (run, unfolded):
        wider = apply_edit(each, layer_edits.change_layer(each.experiment, 0, units=12))
        assert wider.setup.architecture.shapes[-2][0] == 12
        old, new = (r.state.weights[2]["in_proj_weight"] for r in (each, wider))
        assert np.array_equal(new.reshape(3, 12, 12)[:, :8, :8], old.reshape(3, 8, 8))


def test_other_edits_keep_a_transformers_weights(run):
    dropped = apply_edit(run, layer_edits.insert_layer(run.experiment, 1, Dropout()))
    assert np.array_equal(flat(dropped.state.weights), flat(run.state.weights))
    deeper = apply_edit(run, layer_edits.insert_layer(run.experiment, 2, Transformer()))
    assert deeper.final_scores()["train"] == pytest.approx(run.final_scores()["train"], rel=1e-3)
    bent = layer_edits.set_activations(run.experiment, "elu").experiment
    assert bent.layers[1] == run.experiment.layers[1].changed(activation="elu")


def test_the_dropout_slider_reaches_inside_a_transformer_and_keeps_its_weights(run):
    dropped = apply_edit(run, layer_edits.set_dropout(run.experiment, 0.3))
    kinds = [layer.kind for layer in dropped.experiment.unrolled.layers]
    assert kinds[2:11] == [
        *("layer_norm", "attention", "dropout", "add"),
        *("layer_norm", "dense", "dense", "dropout", "add"),
    ]
    assert np.array_equal(flat(dropped.state.weights), flat(run.state.weights))
    assert dropped.final_scores() == run.final_scores()  # Scoring drops nothing.
    inside = apply_edit(run, layer_edits.change_layer(run.experiment, 1, dropout=0.3))
    assert not np.allclose(*(flat(trained(each, 1).state.weights) for each in (inside, run)))
    unfolded = apply_edit(inside, layer_edits.unfold_transformer(inside.experiment, 1))
    assert same_weights(trained(unfolded, 1), trained(inside, 1))
    off = apply_edit(inside, layer_edits.set_dropout(inside.experiment, 0))
    assert off.experiment.layers == run.experiment.layers
    assert same_weights(off, run)


def test_a_transformer_with_no_embedding_is_as_wide_as_the_one_hot(tmp_path):
    run = trained(start(data=random_text(tmp_path, "lines"), layers=[transformer(3)]), 1)
    assert run.state.weights[4]["weight"].shape == (24, 6)
    unfolded = apply_edit(run, layer_edits.unfold_transformer(run.experiment, 0, channels=6))
    assert same_weights(trained(unfolded, 1), trained(run, 1))


def test_two_cores_give_the_same_bits(tmp_path):
    layers, data = [embedding(64), transformer(4)], random_text(tmp_path, "lines", 200, 14)
    run = start(data=data, layers=[*layers, dropout(0.1)], training={"batch_size": 50})
    assert shards.count(run.setup) > 1
    trainer = Trainer(run, cores=2)
    trainer.advance(last_epoch=2)
    assert same_weights(trainer.run(), trained(run, 2))


def test_the_walk_throughs_working_gives_the_engines_numbers():
    """With one channel and three steps, every term of a sum is spelled out."""
    random = np.random.default_rng(0)
    data = {"x": random.normal(size=(20, 3)).tolist(), "y": [0, 1] * 10, "shape": [3, 1]}
    layers = [embedding(1), {"kind": "attention", "heads": 1}, dense(2, each_step=True)]
    run = shaken(start(data=data, layers=layers), 0.5)
    checked = 0
    for step in Walkthrough(run, 0).steps:
        for formula in step.formulas() if step.column < 4 else ():
            *_, working, result = (as_python(side) for side in formula.split(" = "))
            if re.fullmatch(r"[-+*/(). \de]+", working):
                assert eval(working) == pytest.approx(eval(result), rel=0.02, abs=1e-5), formula
                checked += 1
    assert checked > 25


def as_python(latex):
    text = latex.replace(r"\text{−}", "-").replace(r"\cdot", "*")
    text = re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", text)
    return re.sub(r"\\sqrt\{(\d+)\}", r"\1**0.5", re.sub(r"e\^\{(.*?)\}", r"2.71828**(\1)", text))
