"""Layers beyond the dense one: against the reference, in their buffers, and under edits."""

import re
from dataclasses import replace

import numpy as np
import pytest
import reference
from helpers import GuardedMemory, dense, flat, same_weights, start, trained
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from engine.analysis.loss_surface import loss_surface
from engine.analysis.over_time import layers_over_time
from engine.analysis.walkthrough import Walkthrough
from engine.common.errors import InputError
from engine.experiments import editing, layer_edits
from engine.files.saved_run import read_run, save_run
from engine.kernels import memory
from engine.kernels.program import Program
from engine.kernels.rows import KEY, Feed
from engine.networks.graph import ShapeError
from engine.networks.layers import LAYERS, Conv, Dense
from engine.training.edits import apply_edit
from engine.training.learning import plan_gradient
from engine.training.state import State
from engine.training.timeline import Timeline
from engine.uncertainty.laplace import Laplace

CONV, POOL = {"kind": "conv", "filters": 3}, {"kind": "pool"}
BEND, NORM = {"kind": "activation", "activation": "tanh"}, {"kind": "layer_norm"}
GLOBAL, UP = {"kind": "global_pool"}, {"kind": "upsample"}
IMAGES = {"builtin": "printed_digits", "points": 60}
SEQUENCES = {"builtin": "remember", "points": 60, "length": 9}
EVERY_KIND = {
    "images": {"data": IMAGES, "layers": [CONV, {"kind": "batch_norm"}, POOL, CONV, dense(4)]},
    "sequences": {
        "data": SEQUENCES,
        "layers": [CONV, POOL, *({"kind": kind, "units": 3} for kind in ("rnn", "gru", "lstm"))],
    },
    "patches": {
        "data": IMAGES,
        "layers": [{"kind": "embedding", "units": 8, "patch": 2}, {"kind": "transformer"}, GLOBAL],
    },
    "resized images": {"data": IMAGES, "layers": [CONV, NORM, POOL, UP, BEND, GLOBAL, NORM]},
    "resized sequences": {
        "data": SEQUENCES,
        "layers": [UP, {"kind": "gru", "units": 3}, NORM, GLOBAL | {"mode": "max"}, BEND],
    },
}

convolutions = st.fixed_dictionaries(
    {
        "kind": st.just("conv"),
        "filters": st.integers(1, 19),
        "size": st.integers(1, 5),
        "stride": st.integers(1, 4),
        "padding": st.sampled_from(["same", "valid"]),
        "activation": st.sampled_from(["tanh", "linear"]),
    }
)
pools = st.fixed_dictionaries(
    {
        "kind": st.just("pool"),
        "size": st.integers(1, 3),
        "mode": st.sampled_from(["max", "average"]),
    }
)
recurrences = st.fixed_dictionaries(
    {"kind": st.sampled_from(["rnn", "gru", "lstm"]), "units": st.integers(1, 19)}
)
smooth = st.sampled_from(["tanh", "linear", "gelu", "sigmoid"])
anywhere = st.fixed_dictionaries(
    {"kind": st.sampled_from(["activation", "layer_norm"]), "activation": smooth}
)
resizings = st.fixed_dictionaries(
    {"kind": st.just("upsample"), "size": st.integers(1, 3)}
) | st.fixed_dictionaries(
    {"kind": st.just("global_pool"), "mode": st.sampled_from(["max", "average"])}
)
embeddings = st.fixed_dictionaries(
    {
        "kind": st.just("embedding"),
        "units": st.integers(1, 19),
        "positions": st.sampled_from(["learned", "sine", "none"]),
        "patch": st.integers(1, 3),
    }
)
attentions = st.fixed_dictionaries({"kind": st.just("attention"), "heads": st.integers(1, 2)})
by_step = st.builds(dense, st.integers(1, 19), smooth, each_step=st.just(True))
tables = st.tuples(
    st.tuples(st.integers(1, 35)),
    st.lists(st.builds(dense, st.integers(1, 35), smooth) | anywhere, min_size=1, max_size=4),
)
images = st.tuples(
    st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(1, 5)),
    st.lists(convolutions | pools | anywhere | resizings, min_size=1, max_size=4),
)
sequences = st.tuples(
    st.tuples(st.integers(1, 14), st.integers(1, 5)),
    st.lists(convolutions | pools | recurrences | anywhere | resizings, min_size=1, max_size=4),
)
attending = st.tuples(
    st.tuples(st.integers(1, 14), st.integers(2, 5))
    | st.tuples(st.integers(3, 9), st.integers(3, 9), st.integers(1, 3)),
    st.tuples(
        st.lists(convolutions | by_step, max_size=1),
        st.lists(embeddings, min_size=1, max_size=1),
        st.lists(attentions | by_step | recurrences | pools, max_size=3),
    ).map(lambda parts: [layer for part in parts for layer in part]),
)


@settings(max_examples=520)
@given(
    network=tables | images | sequences | attending,
    rows=st.integers(2, 70),
    is_row_by_row=st.booleans(),
    is_fused=st.booleans(),
)
def test_any_shape_matches_the_reference_and_stays_in_its_buffers(
    network, rows, is_row_by_row, is_fused
):
    (shape, layers), random = network, np.random.default_rng(rows)
    x = random.normal(size=(rows, *shape))
    data = {"x": x.reshape(rows, -1).tolist(), "y": random.normal(size=(rows, 2)).tolist()}
    guarded = GuardedMemory(np.full(1024, np.nan))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "_aligned_zeros", guarded.allocate)
        try:
            run = start(
                data=data
                | {
                    "shape": shape if len(shape) > 1 else None,
                    "split": [1, 0, 0],
                    "scaling": "none",
                },
                layers=layers,
                training={"optimizer": "sgd", "learning_rate": 1, "batch_size": "all"},
            )
        except ShapeError:
            assume(False)
        # A gain of 1 and a shift of 0 would hide their being left out.
        weights = [
            {n: v + random.normal(0, 0.3, v.shape).astype(np.float32) for n, v in each.items()}
            if layer.kind == "layer_norm"
            else each
            for layer, each in zip(run.setup.architecture.layers, run.state.weights, strict=True)
        ]
        run = replace(run, state=State(tuple(weights)))
        engine = run.network().fused() if is_fused else run.network()
        gradients = memory.allocate(engine.architecture.size)
        batch = 1 if is_row_by_row else rows
        feed = engine.architecture.feed(batch)
        program = Program(
            [feed.over(np.arange(batch), plan_gradient(run.setup, engine, feed, gradients)[0])]
        )
        program.run()
        program.run()  # Nothing may be left over from the batch before.
        found = run.final_scores()["train"]["loss"]
    assert guarded.is_intact()

    def loss(place=0, name="", nudge=0, count=batch):
        weights = [{n: v.astype(float) for n, v in each.items()} for each in run.state.weights]
        if name:
            weights[place][name] += nudge
        y = reference.shaped_forward([*layers, dense(2, "linear")], weights, np.moveaxis(x, -1, 1))
        return reference.row_losses("mse", y, np.array(data["y"]))[:count].mean()

    assert found == pytest.approx(loss(count=rows), rel=2e-5)
    for place, slopes in enumerate(engine.architecture.views(gradients)):
        for name, slope in slopes.items():
            way = random.normal(size=slope.shape)
            expected = (loss(place, name, 1e-7 * way) - loss(place, name, -1e-7 * way)) / 2e-7
            assert np.sum(slope * way) == pytest.approx(
                expected, abs=1e-6 + 2e-5 * np.abs(slope * way).sum()
            )


@pytest.mark.parametrize(
    ("data", "layers", "reason"),
    [
        ({}, [CONV], "needs an image or a sequence.*data.shape"),
        (IMAGES, [dense(4), POOL], "Layer 2.*before the layers that flatten"),
        (IMAGES, [{"kind": "lstm"}], "LSTM needs a sequence, and here it would get an image"),
        (
            IMAGES,
            [CONV | {"size": 6, "padding": "valid"}],
            "size 6 does not fit in an input of size 9×5",
        ),
        ({}, [UP], "Upsample needs an image or a sequence.*data.shape"),
        (IMAGES, [GLOBAL, GLOBAL], "Layer 2: Global pool needs an image or a sequence"),
        (IMAGES, [NORM], "at least two channels.*after a wider layer.$"),
        ({}, [dense(1), NORM], "Layer 2.*at least two values.*after a wider layer.$"),
        (IMAGES, [UP | {"size": 32}, UP | {"size": 32}, GLOBAL], "limit is 1,000,000"),
        (IMAGES, [POOL, POOL, POOL], "Layer 3.*size 2×1"),
        ({"builtin": "road", "points": 10}, [CONV | {"filters": 1024}, POOL], "limit is 1,000,000"),
    ],
)
def test_a_layer_that_cannot_work_is_refused_with_the_reason(data, layers, reason):
    with pytest.raises(InputError, match=reason):
        start(data=data, layers=layers)


@pytest.mark.parametrize("name", EVERY_KIND)
def test_saving_rewinding_and_the_diagnostics_cover_every_layer(name, tmp_path):
    first = start(**EVERY_KIND[name], training={"shift": 1, "rotation": 10, "batch_size": 7})
    early, late = trained(first, 3), trained(first, 6)
    save_run(early, tmp_path / "run.nnp")
    assert same_weights(trained(read_run(tmp_path / "run.nnp"), 3), late)
    assert same_weights(Timeline.of(first).noting(late).at(3, late), early)
    assert (layers_over_time(late).gradients > 0).all()
    assert np.ptp(loss_surface(late, late.state.weights, None).losses) > 0
    walk = Walkthrough(late, int(late.dataset.rows(0)[0]))
    assert all(walk_step.formulas() for walk_step in walk.steps)


@pytest.mark.parametrize("layer", [BEND, NORM, GLOBAL, UP], ids=lambda layer: layer["kind"])
def test_a_layer_added_mid_run_keeps_the_filters_and_works_with_second_order_methods(layer):
    training = {"optimizer": "levenberg_marquardt", "loss": "mse"}
    x = np.random.default_rng(0).normal(size=(60, 9))
    data = {"x": x.tolist(), "y": x.max(axis=1).tolist(), "shape": [9, 1]}
    run = trained(start(data=data, layers=[CONV], training=training), 2)
    added = LAYERS[layer["kind"]](**layer)
    edited = apply_edit(run, layer_edits.insert_layer(run.experiment, 1, added))
    assert np.array_equal(flat(edited.state.weights[:1]), flat(run.state.weights[:1]))
    later = trained(edited, 5)
    assert later.state.counters.epoch > 2
    losses = later.state.history.curves["train_loss"]
    assert losses[-1] < losses[-4]
    assert np.isfinite(Laplace(later).fit().log_evidence)


@pytest.mark.parametrize("layer", [BEND, NORM, UP], ids=lambda layer: layer["kind"])
def test_the_walk_throughs_working_gives_the_engines_gradient(layer):
    run = trained(start(data=SEQUENCES, layers=[CONV | {"activation": "tanh"}, layer]), 2)
    walk = Walkthrough(run, int(run.dataset.rows(0)[0]))
    largest = float(np.abs(walk.traces[0].dy).max())
    for index, expected in enumerate(walk.traces[0].dy):
        shown = run.experiment.layers[1].show_input_gradient(walk.traces[1], index)
        working = shown.rpartition(" = ")[2].replace(r"\text{−}", "-").replace(r"\cdot", "*")
        working = re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", working)
        assert eval(working) == pytest.approx(expected, abs=2e-3 * largest)


def test_an_activation_for_the_whole_network_goes_to_the_activation_layers():
    run = start(layers=[dense(4, "linear"), NORM, BEND, dense(4, "linear"), dense(4)])
    layers = layer_edits.set_activations(run.experiment, "elu").experiment.layers
    assert [each.activation for each in layers] == ["linear", "linear", "elu", "elu", "elu"]


def test_an_edit_keeps_the_filters_and_gates_that_still_fit():
    run = trained(start(**EVERY_KIND["images"]), 2)
    old = run.state.weights
    wider = apply_edit(run, layer_edits.change_layer(run.experiment, 3, filters=4))
    assert np.array_equal(wider.state.weights[3]["weight"][:3], old[3]["weight"])
    assert np.array_equal(
        wider.state.weights[4]["weight"], np.pad(old[4]["weight"], ((0, 0), (0, 8)))
    )
    larger = apply_edit(run, layer_edits.change_layer(run.experiment, 0, size=5))
    assert larger.state.weights[0]["weight"].shape == (3, 1, 5, 5)
    assert np.array_equal(flat(larger.state.weights[3:]), flat(old[3:]))

    run = trained(start(**EVERY_KIND["sequences"], training={"keep": "last"}), 2)
    wider = apply_edit(run, layer_edits.change_layer(run.experiment, 3, units=5))
    assert wider.final_scores()["train"] == pytest.approx(run.final_scores()["train"], abs=1e-6)


def test_other_data_brings_layers_that_suit_it_and_keeps_those_that_do():
    run = start(layers=[dense(3)])
    for name, kind in (("digits", Conv), ("spirals", Dense)):
        run = apply_edit(run, editing.choose_builtin(run.experiment, name))
        assert isinstance(run.experiment.layers[0], kind)
    run = start(**EVERY_KIND["images"])
    assert (
        apply_edit(run, editing.choose_builtin(run.experiment, "digits")).experiment.layers
        == run.experiment.layers
    )


def moved(image, **training):
    """Sixteen draws of what the first layer gets for this image."""
    data = {"x": [image.ravel().tolist()] * 2, "y": [0, 1], "shape": [*image.shape, 1]}
    run = start(data=data | {"split": [1, 0, 0], "scaling": "none"}, layers=[], training=training)
    network, feed = run.network(), Feed(16)
    steps, passes = plan_gradient(
        run.setup, network, feed, memory.allocate(network.architecture.size)
    )
    feed.cursor[KEY] = 7
    Program([feed.over(np.zeros(16, np.int64), steps)]).run()
    return passes.tensors[0].values.T.reshape(16, *image.shape)


def test_augmentation_shifts_and_turns_within_its_limits():
    spot = np.zeros((15, 13))
    spot[3, 6] = 1  # four pixels above the middle
    places = np.indices(spot.shape).reshape(2, -1).T - (7, 6)

    def centres(images):
        return images.reshape(16, -1) @ places / images.sum(axis=(1, 2))[:, None]

    shifts = np.abs(centres(moved(spot, shift=2)) - (-4, 0))
    assert 1.5 < shifts.max() <= 2
    down, across = centres(moved(spot, rotation=40)).T
    assert np.hypot(down, across) == pytest.approx(4, abs=0.15)
    assert 25 < np.degrees(np.abs(np.arctan2(across, -down))).max() < 42


def test_only_training_is_augmented():
    plain, augmented = (
        start(data=IMAGES, layers=[CONV], training=t) for t in ({}, {"shift": 2, "rotation": 30})
    )
    assert plain.final_scores() == augmented.final_scores()
    assert not same_weights(trained(plain, 1), trained(augmented, 1))
