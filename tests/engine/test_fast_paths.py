"""Every faster way through a network must give what the plain way gives."""

import numpy as np
import pytest
from helpers import GuardedMemory, dense, dropout, flat, same_weights, start, trained

from engine.kernels import memory
from engine.kernels.products import ALWAYS, FEW_ROWS, NEVER, dots, product
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.kernels.team import ThreadTeam
from engine.networks.activations import ACTIVATIONS
from engine.networks.architecture import Architecture
from engine.networks.layers.dropout import drop
from engine.networks.layers.pool import Pool
from engine.networks.losses import LOSSES
from engine.networks.network import Network
from engine.networks.probe import Probe, outputs
from engine.training import one_row, shards
from engine.training.trainer import Trainer

SGD = {"optimizer": "sgd", "learning_rate": 0.01}


def problem(rows, *shape, classes=3):
    random = np.random.default_rng(rows)
    y = np.arange(rows) % classes if classes else random.normal(size=rows)
    data = {"x": random.normal(size=(rows, np.prod(shape))).tolist(), "y": y.tolist()}
    return data | {"split": [1, 0, 0]} | ({"shape": shape} if len(shape) > 1 else {})


def assert_same_without(patch, run, *replacement):
    fast = trained(run, 2)
    patch.setattr(*replacement)
    plain = trained(run, 2)
    assert np.abs(flat(plain.state.weights) - flat(run.state.weights)).max() > 1e-3
    assert flat(fast.state.weights) == pytest.approx(flat(plain.state.weights), abs=2e-5)


@pytest.mark.parametrize(
    ("activation", "loss"),
    [(name, "mse") for name in ACTIVATIONS] + [("tanh", name) for name in LOSSES],
)
def test_one_row_at_a_time(activation, loss, monkeypatch):
    classes = {"perceptron": 2}.get(loss, 0 if LOSSES[loss].outputs == "values" else 3)
    run = start(
        data=problem(20, 3, classes=0 if loss == "mixture" else classes),
        layers=[dense(19, activation), dense(5, activation)],
        training=SGD | {"batch_size": 1, "loss": loss},
    )
    assert one_row.suits(run.setup)
    assert_same_without(monkeypatch, run, one_row, "suits", lambda _: False)


def test_relu_is_taken_after_pooling(monkeypatch):
    layers = [{"kind": "conv", "filters": 3}, {"kind": "pool"}] * 2
    run = start(data=problem(40, 9, 9, 2), layers=layers, training=SGD)
    assert run.setup.architecture.fused.layers[0].activation == "linear"
    assert_same_without(monkeypatch, run, Architecture, "fused", property(lambda own: own))


VALID, POOL = {"kind": "conv", "filters": 3, "padding": "valid"}, {"kind": "pool"}
WITH_REMAINDERS = {
    "twice": ((16, 13, 1), [VALID, POOL, VALID, POOL], [(12, 8), (6, 4), (4, 2), (2, 1)]),
    "padded": (
        (11, 11, 1),
        [VALID, VALID | {"padding": "same"}, POOL | {"size": 5}],
        [(6, 6), (5, 5), (1, 1)],
    ),
    "strided": (
        (18, 2),
        [VALID, VALID | {"stride": 2}, dropout(0.3), POOL],
        [(13,), (6,), (6,), (3,)],
    ),
    "recurrent": ((11, 2), [VALID, {"kind": "gru"}, POOL], [(8,), (8,), (4,)]),
    "upsampled": (
        (7, 7, 1),
        [
            VALID,
            {"kind": "layer_norm"},
            {"kind": "activation"},
            {"kind": "upsample"},
            POOL | {"size": 7},
        ],
        [(4, 4), (4, 4), (4, 4), (7, 7), (1, 1)],
    ),
    "global": ((9, 9, 1), [VALID, POOL, {"kind": "global_pool"}], [(6, 6), (3, 3), ()]),
    "normalised": ((9, 9, 1), [VALID, {"kind": "batch_norm"}, POOL], [(7, 7), (6, 6), (3, 3)]),
}


@pytest.mark.parametrize("name", WITH_REMAINDERS)
def test_what_pooling_drops_is_never_worked_out(name, monkeypatch):
    shape, layers, wanted = WITH_REMAINDERS[name]
    run = start(data=problem(40, *shape), layers=layers, training=SGD)
    assert run.setup.architecture.fused.wanted == [*wanted, ()]
    assert_same_without(monkeypatch, run, Architecture, "fused", property(lambda own: own))


@pytest.mark.parametrize("units", [5, 200, 500])
def test_a_product_rectifies_only_its_finished_sums(units, monkeypatch):
    """The wider layers' sums are added up in several parts."""
    layers = [dense(units, "relu")] * 2
    run = start(data=problem(70, 3), layers=layers, training=SGD | {"batch_size": 64})
    network, x = run.network(), run.dataset.x
    watched = Probe(network, x, dict.fromkeys((1, -1), slice(None))).outputs()
    assert np.array_equal(outputs(network, x), watched)
    assert_same_without(monkeypatch, run, Architecture, "fused", property(lambda own: own))


def test_a_rectifying_product_lets_nan_through():
    out, b = memory.allocate(2, 1, 16)
    b[0, :3] = -1, np.nan, 2
    Program(product(out, np.ones((1, 1), np.float32), b, rectify=True)).run()
    assert np.array_equal(out[0, :3], [0, np.nan, 2], equal_nan=True)


def test_max_pooling_lets_nan_through_from_anywhere_in_its_window():
    network, feed = Network(Architecture((1, 3), [Pool(size=3)])), Feed(3)
    passes = network.plan(np.where(np.eye(3), np.nan, 1).astype(np.float32), feed)
    Program([feed.over(np.arange(3), passes.forward)]).run()
    assert np.isnan(passes.tensors[-1].values[0, :3]).all()


def split_mix(seed):
    """SplitMix64's first number."""
    x = (seed + 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def lowbias32(x):
    """As Wellons gives it, but for a last shift, which the top 16 bits do not feel."""
    x = (x ^ x >> 16) * 0x7FEB352D % 2**32
    return (x ^ x >> 15) * 0x846CA68B % 2**32


@pytest.mark.parametrize("rate", [0.001, 0.3, 0.99])
def test_dropout_draws_what_the_plain_hash_draws(rate):
    y, x, mask = memory.allocate(3, 70_000)
    Program([drop(y, x, mask, mask.size, memory.scalars(rate), 0, Feed(1).cursor)]).run()
    key = split_mix(split_mix(0)) % 2**32
    drawn = np.array([lowbias32(key ^ i) >> 8 for i in range(mask.size)]) / 2**24
    assert np.array_equal(mask == 0, drawn < np.float32(rate))


LARGE = {
    "images": ((16, 16, 1), [{"kind": "conv", "filters": 16}] * 2 + [dropout(0.2)], 100),
    "resized images": (
        (8, 8, 1),
        [
            {"kind": "conv", "filters": 16, "activation": "linear"},
            *(
                {"kind": kind}
                for kind in ("layer_norm", "activation", "upsample", "conv", "global_pool")
            ),
        ],
        100,
    ),
    "sequences": ((20, 1), [{"kind": "lstm", "units": 40}], 250),
    "dense": ((8,), [dense(800), dense(800)], 600),
}


def large(name):
    """The last batch is short, so that some shards get nothing."""
    shape, layers, batch = LARGE[name]
    training = SGD | {"batch_size": batch, "input_noise": 0.1}
    return start(data=problem(batch + 20, *shape), layers=layers, training=training)


@pytest.mark.parametrize("name", LARGE)
def test_a_batch_in_shards(name, monkeypatch):
    run = large(name)
    assert shards.count(run.setup) > 1
    assert_same_without(monkeypatch, run, shards, "count", lambda _: 1)


@pytest.mark.parametrize("name", LARGE)
def test_any_number_of_cores_learns_exactly_the_same(name):
    run = large(name)
    alone = trained(run, 3)
    for cores in (2, 3, 8):
        trainer = Trainer(run, cores)
        assert any(kernel.name.endswith("team-_help") for kernel in trainer.kernels())
        trainer.advance(1)
        trainer.advance(last_epoch=3)
        assert same_weights(trainer.run(), alone)


@pytest.mark.parametrize("cores", [1, 3])
@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize("sizes", [(384, 384, 64), (1201, 70, 400), (803, 531, 272)])
def test_a_large_product(sizes, is_transposed, cores, monkeypatch):
    guarded, random = GuardedMemory(np.full(1024, np.nan)), np.random.default_rng(0)
    monkeypatch.setattr(memory, "_aligned_zeros", guarded.allocate)
    height, depth, width = sizes
    a = memory.allocate(depth, height).T if is_transposed else memory.allocate(height, depth)
    b, out = memory.allocate(depth, width), memory.allocate(height, width)
    for each in (a, b, out):
        each[...] = random.normal(size=each.shape)
    team = ThreadTeam(cores)
    team.run(team.program([*product(out, a, b, NEVER), *product(out, a, b, ALWAYS)]))
    assert np.abs(out - 2 * a.astype(float) @ b).max() < 1e-3
    assert guarded.is_intact()


@pytest.mark.parametrize("lanes", [16, 48])
@pytest.mark.parametrize("rows", range(1, FEW_ROWS + 1))
def test_dot_products_fill_their_own_columns_and_zero_the_rest(rows, lanes):
    random, a, b = np.random.default_rng(0), memory.allocate(5, lanes), memory.allocate(16, lanes)
    a[...], b[:rows] = random.normal(size=a.shape), random.normal(size=(rows, lanes))
    both = memory.allocate(5, 32) + np.float32(np.nan)
    out, neighbour = both[:, :16], both[:, 16:]
    Program([dots(out, a, b, rows, NEVER), dots(out, a, b, rows, ALWAYS)]).run()
    assert np.abs(out - 2 * a.astype(float) @ b.T).max() < 1e-4
    assert np.isnan(neighbour).all()
