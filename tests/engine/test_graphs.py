"""Networks with skips and branches: against the reference, under edits, and in every analysis."""

from contextlib import suppress

import numpy as np
import pytest
import reference
from helpers import GuardedMemory, dense, same_weights, shipped, start, trained
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis.autoencoding import code_space
from engine.analysis.diagnosis import diagnose
from engine.analysis.walkthrough import Walkthrough
from engine.common.errors import InputError
from engine.data.split import VALIDATION
from engine.experiments import layer_edits
from engine.experiments.rewiring import projection
from engine.files.saved_run import read_run, save_run
from engine.kernels import memory
from engine.networks.layers import LAYERS, Add, Concatenate, Dense
from engine.training.edits import apply_edit
from engine.training.timeline import Timeline
from engine.training.trainer import Trainer
from engine.uncertainty.laplace import Laplace


def add(*inputs, **more):
    return {"kind": "add", "inputs": inputs, **more}


def concatenate(*inputs, **more):
    return {"kind": "concatenate", "inputs": inputs, **more}


RESIDUAL = [dense(4, name="a"), dense(4, name="b"), add("b", "a"), dense(3)]
BRANCHED = [
    dense(4, name="a"),
    {"kind": "dropout", "rate": 0.2, "name": "b"},
    dense(3, name="c", inputs=["a"]),
    concatenate("c", "b", "input"),
]

_CONV = {"kind": "conv", "filters": 3, "size": 2, "stride": 1, "padding": "same"}
FLAT_LAYERS = [dense(3), dense(17), {"kind": "activation", "activation": "silu"}]
IMAGE_LAYERS = [
    _CONV | {"activation": "tanh"},
    _CONV | {"activation": "relu"},
    {"kind": "pool", "size": 2, "mode": "max"},
    {"kind": "pool", "size": 2, "mode": "average"},
    {"kind": "upsample", "size": 2},
    {"kind": "global_pool", "mode": "average"},
    dense(3),
]


@st.composite
def graphs(draw):
    """A row's shape, and layers that each read any earlier one, with joins wherever they fit."""
    shape = draw(st.sampled_from([(3,), (5, 4, 3), (9, 3)]))
    layers, shapes, unread = [], {"input": (shape[-1], *shape[:-1])}, []

    def append(layer, *inputs):
        name, kind = f"n{len(layers)}", LAYERS[layer["kind"]].parse(layer)
        joined = kind.joined_shape([shapes[each] for each in inputs])
        if not kind.refusal(joined):
            layers.append(layer | {"name": name, "inputs": inputs})
            shapes[name] = kind.output_shape(joined)
            unread[:] = [*(each for each in unread if each not in inputs), name]

    for _ in range(draw(st.integers(2, 8))):
        first = draw(st.sampled_from(list(shapes)[::-1]))
        join = draw(st.sampled_from([None, Add(), None, Concatenate()]))
        if join:
            fitting = [name for name in shapes if join.fits(shapes[first], shapes[name])]
            others = draw(st.lists(st.sampled_from(fitting), min_size=1, max_size=2))
            append({"kind": join.kind}, first, *others)
        else:
            append(draw(st.sampled_from(FLAT_LAYERS if len(shape) == 1 else IMAGE_LAYERS)), first)
    if len(unread) > 1:
        for name in list(unread):
            append(dense(2), name)
        append({"kind": "add"}, *unread)
    return shape, layers


def reference_outputs(layers, weights, x):
    values = {"input": x}
    for layer, own in zip(layers, weights, strict=False):
        inputs = [values[name] for name in layer["inputs"]]
        if layer["kind"] == "add":
            x = sum(inputs)
        elif layer["kind"] == "concatenate":
            x = np.concatenate(inputs, axis=1)
        else:
            x = reference.shaped_forward([layer], [own], *inputs)
        values[layer["name"]] = x
    return reference.shaped_forward([dense(2, "linear")], weights[-1:], x)


@settings(max_examples=200)
@given(graph=graphs(), batch=st.sampled_from([1, 2, 17, 70]))
def test_any_graph_matches_the_reference_and_stays_in_its_buffers(graph, batch):
    """Two batches of the trainer itself. The second's gradient is read from its step of SGD."""
    (shape, layers), random, rate = graph, np.random.default_rng(batch), 0.03
    # Small inputs keep tanh from saturating, where float32 knows little of its slope.
    x, t = random.normal(0, 0.3, (2 * batch, *shape)), random.normal(size=(2 * batch, 2))
    data = {"x": x.reshape(len(x), -1).tolist(), "y": t.tolist(), "split": [1, 0, 0]}
    guarded = GuardedMemory(np.full(1024, np.nan))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "_aligned_zeros", guarded.allocate)
        trainer = Trainer(
            start(
                data=data | {"shape": shape if shape[1:] else None, "scaling": "none"},
                layers=layers,
                training={
                    "optimizer": "sgd",
                    "learning_rate": rate,
                    "batch_size": batch,
                    "shuffle": False,
                },
            )
        )
        trainer.advance(1)
        before = trainer.run()
        trainer.advance(1)
        after, found = trainer.run(), before.final_scores()["train"]["loss"]
    assert guarded.is_intact()

    def loss(rows, depth=0, name="", nudge=0):
        weights = [{n: v.astype(float) for n, v in each.items()} for each in before.state.weights]
        if name:
            weights[depth][name] += nudge
        y = reference_outputs(layers, weights, np.moveaxis(x[rows], -1, 1))
        return reference.row_losses("mse", y, t[rows]).mean()

    assert found == pytest.approx(loss(slice(None)), rel=1e-4)
    second = slice(batch, None)
    for depth, own in enumerate(before.state.weights):
        for name, values in own.items():
            gradient = (values.astype(float) - after.state.weights[depth][name]) / rate
            way = random.normal(size=values.shape)
            rise = loss(second, depth, name, 1e-7 * way) - loss(second, depth, name, -1e-7 * way)
            assert np.sum(gradient * way) == pytest.approx(
                rise / 2e-7, abs=2e-5 + 5e-5 * np.abs(gradient * way).sum()
            )


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([dense(4, name="a"), dense(3, name="b"), add("b", "a")], "Layer 3: .* shapes 3 and 4"),
        ([dense(4, inputs=["b"]), dense(4, name="b")], "“b” is not the name of an earlier"),
        ([dense(4, name="a", inputs=["a"])], "“a” is not the name of an earlier"),
        ([dense(4, name="a"), dense(4, name="a")], "“a” is already taken"),
        ([dense(4, name="input")], "“input” is already taken"),
        ([dense(4), {"kind": "add"}], "two inputs or more"),
        ([dense(2, name="a"), dense(4, inputs=["a", "input"])], "takes one input"),
        ([dense(4), dense(4, inputs=["input"])], "No layer reads layer 1"),
    ],
)
def test_a_graph_that_cannot_work_is_refused_with_the_cause(layers, message):
    with pytest.raises(InputError, match=message):
        start(layers=layers)


def wires(run):
    return run.setup.architecture.graph.sources


def edited(run, edit, *arguments):
    return apply_edit(run, edit(run.experiment, *arguments))


def answers(run):
    return run.showing("last").model().answers(run.dataset.x[run.dataset.rows(VALIDATION)])


@pytest.fixture(scope="module")
def residual():
    return trained(start(layers=RESIDUAL), 10)


@pytest.mark.parametrize(
    ("edit", "arguments", "expected"),
    [
        (layer_edits.insert_layer, (1, Dense(units=9)), [(0,), (1,), (2,), (3, 1), (4,), (5,)]),
        (layer_edits.insert_layer, (2, Dense(units=4)), [(0,), (1,), (2,), (3, 1), (4,), (5,)]),
        (layer_edits.insert_layer, (0, Dense()), [(0,), (1,), (2,), (3, 2), (4,), (5,)]),
        (layer_edits.duplicate_layer, (0,), [(0,), (1,), (2,), (3, 1), (4,), (5,)]),
        (layer_edits.delete_layer, (1,), [(0,), (1,), (2,)]),
        (layer_edits.delete_layer, (2,), [(0,), (1,), (2,), (3,)]),
        (layer_edits.set_dropout, (0.1,), [(0,), (1,), (2,), (3,), (4, 1), (5,), (6,), (7,)]),
    ],
)
def test_an_edit_leaves_the_other_wires_where_they_are(residual, edit, arguments, expected):
    after = edited(residual, edit, *arguments)
    assert list(wires(after)) == expected
    assert trained(after, 1).state.counters.epoch == 11


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 99), st.integers(0, 99)), max_size=10))
def test_any_edits_to_a_graph_are_refused_or_leave_a_network_that_trains(residual, choices):
    run = residual
    for choice, one, other in choices:
        depths = len(run.experiment.layers) + 1
        low, high = sorted((one % depths, other % depths))
        join, shapes = (Add(), Concatenate())[one % 2], run.setup.architecture.shapes
        mend = projection(join, shapes[high], shapes[low]) if choice else None
        edit, *arguments = [
            (layer_edits.add_skip, low, high, join, mend),
            (layer_edits.add_skip, low, high, join, mend),
            (layer_edits.insert_layer, high, Dense(units=4)),
            (layer_edits.insert_layer, high, LAYERS["batch_norm"]()),
            (layer_edits.set_dropout, 0.1),
            (layer_edits.delete_layer, one % max(depths - 1, 1)),
            (layer_edits.duplicate_layer, one % max(depths - 1, 1)),
            (layer_edits.move_layer, one % max(depths - 1, 1), other % max(depths - 1, 1)),
        ][choice if depths > 1 else 2]
        with suppress(InputError):
            run = edited(run, edit, *arguments)
    assert np.isfinite(trained(run, 1).showing("last").final_scores()["train"]["loss"])


def test_a_skip_cannot_be_moved_to_before_its_start(residual):
    with pytest.raises(InputError, match="must go round"):
        edited(residual, layer_edits.move_layer, 2, 1)


@pytest.mark.parametrize(
    ("join", "source", "through"),
    [
        (Concatenate(), 0, None),
        (Concatenate(), 1, None),
        (Add(), 0, Dense(units=4, activation="linear")),
    ],
)
def test_a_new_branch_changes_no_answer_then_learns_and_can_be_deleted(join, source, through):
    run = trained(start(layers=[dense(5), dense(4), dense(3)]), 10)
    after = edited(run, layer_edits.add_skip, source, 2, join, through)
    assert answers(after) == pytest.approx(answers(run), abs=1e-6)
    depth = 2 if through else 3
    assert trained(after, 1).state.weights[depth]["weight"][:, -1].any()
    assert wires(edited(after, layer_edits.delete_layer, 3 if through else 2)) == wires(run)


@pytest.mark.parametrize(
    ("join", "main", "skip", "kind"),
    [
        (Add(), (6,), (8,), "dense"),
        (Add(), (6,), (1, 8, 8), "dense"),
        (Add(), (8, 8, 8), (1, 8, 8), "conv"),
        (Add(), (8, 4, 4), (4, 8, 8), "conv"),
        (Add(), (8, 3, 3), (4, 7, 7), "conv"),
        (Add(), (8, 6, 6), (4, 8, 8), "conv"),
        (Concatenate(), (8, 8, 8), (4, 4, 4), "upsample"),
        (Add(), (8, 8, 8), (4, 4, 4), None),
    ],
)
def test_the_projection_that_mends_a_join(join, main, skip, kind):
    assert getattr(projection(join, main, skip), "kind", None) == kind


@pytest.mark.parametrize("layers", [RESIDUAL, BRANCHED])
def test_a_graph_is_saved_rewound_and_approximated(layers, tmp_path):
    run = trained(first := start(layers=layers), 30)
    save_run(run, tmp_path / "a.nnp")
    assert same_weights(trained(read_run(tmp_path / "a.nnp"), 2), trained(run, 2))
    assert np.isfinite(Laplace(run).fit().covariance).all()
    assert same_weights(Timeline.of(first).noting(run).at(7, run), trained(first, 7))


def test_the_walk_through_sums_what_comes_back_along_each_wire(residual):
    walk = Walkthrough(residual, 0)
    first, second, joined = walk.traces[:3]
    assert joined.y == pytest.approx(first.y + second.y)
    assert first.dy == pytest.approx(second.weights["weight"].T @ second.dz + joined.dy, abs=1e-6)
    formulas = {(s.phase, s.column, s.unit): s.formulas() for s in walk.steps}
    assert r"\right] + \left[" in formulas["Backward", 1, 0][0]


def test_a_code_is_shown_unless_a_skip_goes_round_it():
    def space(*layers):
        run = start(data={"builtin": "wine", "task": "reconstruction"}, layers=list(layers))
        return code_space(run.setup, run.network())

    assert space(dense(2, name="a"), dense(6, name="b"), concatenate("b", "a")).width == 2
    assert space(dense(6, name="a"), dense(2, name="b"), concatenate("b", "a")) is None


@pytest.mark.long
def test_thirty_sigmoid_layers_learn_the_spirals_only_with_skips():
    def accuracies(name):
        runs = (shipped(name, seed) for seed in range(5))
        return sorted(
            trained(run, run.experiment.training.epochs).final_scores()["test"]["accuracy"]
            for run in runs
        )

    assert accuracies("thirty-layers")[-1] < 0.7
    assert accuracies("thirty-layers-with-skips")[1] >= 0.95


def test_vanishing_gradients_are_not_blamed_where_skips_carry_them():
    def blames_depth(name):
        found = diagnose(trained(shipped(name), 100))
        return found is not None and "Vanishing" in found.text

    assert blames_depth("thirty-layers")
    assert not blames_depth("thirty-layers-with-skips")
