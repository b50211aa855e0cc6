"""Blocks: how they unroll, and what edits to them do to a trained network."""

from contextlib import suppress

import numpy as np
import pytest
from helpers import dense, same_weights, start, trained
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.experiments import layer_edits
from engine.experiments.experiment import Experiment
from engine.experiments.keys import key_title, with_changes
from engine.files.preset import parse_preset, preset_text
from engine.files.saved_run import read_run, save_run
from engine.networks.blocks import Block, written_layers
from engine.networks.layers import Add, Dense
from engine.training.edits import apply_edit


def block(*layers, **settings):
    return {"kind": "block", "layers": layers, **settings}


def answers(run):
    return run.showing("last").model().answers(run.dataset.x)


def loss(run):
    return run.showing("last").final_scores()["train"]["loss"]


def edited(run, edit, *arguments, **changes):
    return apply_edit(run, edit(run.experiment, *arguments, **changes))


NESTED = [
    dense(4),
    block(dense(5), block(dense(5), residual=True, repeat=2), dense(4), residual=True, repeat=2),
]


def test_nested_blocks_give_the_answers_of_their_equations():
    run = trained(start(layers=NESTED), 3)
    weights = iter([own for own in run.showing("last").weights() if own])

    def layer(x, bend=np.tanh):
        own = next(weights)
        return bend(x @ own["weight"].T.astype(float) + own["bias"])

    x = layer(run.dataset.x)
    for _ in range(2):
        branch = layer(x)
        for _ in range(2):
            branch = branch + layer(branch)
        x = x + layer(branch)
    expected = layer(x, lambda z: 1 / (1 + np.exp(-z)))
    assert answers(run)[:, 1:] == pytest.approx(expected, abs=1e-5)


def test_a_block_trains_exactly_as_its_layers_written_out():
    written_out = [
        dense(4, name="a"),
        dense(4, name="b"),
        {"kind": "add", "inputs": ["b", "a"], "name": "c"},
        dense(4, name="d"),
        {"kind": "add", "inputs": ["d", "c"]},
    ]
    blocked = [dense(4), block(dense(4), repeat=2, residual=True)]
    runs = [trained(start(layers=layers), 5) for layers in (written_out, blocked)]
    assert same_weights(*runs)


def test_blocks_survive_a_preset_and_a_run(tmp_path):
    run = trained(start(layers=NESTED), 2)
    text = preset_text(run.setup, None)
    assert parse_preset(text.encode(), tmp_path).layers == run.experiment.layers
    save_run(run, tmp_path / "run.nnp")
    assert np.array_equal(answers(read_run(tmp_path / "run.nnp")), answers(run))


def test_keys_reach_into_blocks():
    experiment = start(layers=NESTED).experiment
    changed = with_changes(experiment, {"layers.1.repeat": 3, "layers.*.units": 7})
    assert [layer.units for layer in changed.unrolled.layers if layer.edges] == [7] * 13
    changed = with_changes(experiment, {"layers.1.layers.1.layers.0.activation": "relu"})
    assert sum(getattr(layer, "activation", "") == "relu" for layer in changed.unrolled.layers) == 4
    changed = with_changes(experiment, {"layers.0.units": 6})
    assert changed.layers[1].layers[-1].units == 6
    assert key_title(experiment, "layers.1.repeat") == "Layers 2–15: repeat"


@pytest.mark.parametrize(
    ("layers", "words"),
    [
        ([block()], "layers.0.layers cannot be"),
        ([block(dense(0))], "layers.0.layers.0.units cannot be 0"),
        ([block(dense(3), residual=True)], "in “Residual”: .* 3 and 2. A residual block"),
        ([{"kind": "block"}], "layers.0.layers is missing"),
        ([dense(3, name="a"), block(dense(3, inputs=["a"]))], "In the block layers.1: .*“a”"),
        ([block(dense(3, name="a")), dense(3, inputs=["a"])], "“a” is not the name"),
        ([block(block(block(dense(2), repeat=200), repeat=200), repeat=200)], "may have 200"),
    ],
)
def test_a_block_that_cannot_work_is_refused(layers, words):
    with pytest.raises(InputError, match=words):
        start(layers=layers)


def test_grouping_folding_and_ungrouping_change_nothing_mid_run():
    first = run = trained(start(layers=NESTED), 3)
    for edit, *arguments in [
        (layer_edits.group, 0, 2),
        (layer_edits.ungroup, (0, 1)),
        (lambda e: layer_edits.change_layer(e, 0, folded=True),),
        (layer_edits.ungroup, 0),
    ]:
        run = edited(run, edit, *arguments)
        assert run.setup.architecture == first.setup.architecture
    assert run.state.marks == ()
    assert same_weights(trained(run, 2), trained(first, 2))


def test_a_skip_cannot_cross_the_edge_of_a_block():
    layers = [
        dense(4, name="a"),
        dense(4),
        dense(4, name="b"),
        {"kind": "add", "inputs": ["b", "a"]},
    ]
    with pytest.raises(InputError, match="cross the edge"):
        layer_edits.group(Experiment.parse({"layers": layers}), 0, 2)
    with pytest.raises(InputError, match="cross the edge"):
        layer_edits.add_skip(Experiment.parse({"layers": NESTED}), 0, 2, Add())


def test_a_skip_drawn_in_one_repeat_is_in_them_all():
    experiment = Experiment.parse({"layers": [block(dense(2), dense(2), repeat=2)]})
    run = start(layers=layer_edits.add_skip(experiment, 2, 3, Add()).experiment.layers)
    assert run.setup.architecture.graph.sources[:-1] == ((0,), (1, 0), (2,), (3,), (4, 3), (5,))


def test_a_new_width_goes_to_the_layers_that_are_added_together():
    run = trained(start(layers=NESTED), 20)
    wider = edited(run, layer_edits.change_layer, 0, units=6)
    widths = [layer.units for _, layer in written_layers(wider.experiment.layers) if layer.edges]
    assert widths == [6, 5, 5, 6]
    assert answers(wider) == pytest.approx(answers(run), abs=1e-5)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_growing_by_blocks_keeps_what_was_learnt(activation):
    run = trained(start(layers=[dense(12, activation)] * 2, data={"builtin": "circles"}), 150)
    residual = layer_edits.residual_block(Dense(activation=activation), (12,))
    with_block = edited(run, layer_edits.insert_layer, 1, residual)
    assert answers(with_block) == pytest.approx(answers(run), abs=1e-5)
    repeated = edited(with_block, layer_edits.change_layer, 1, repeat=3)
    assert answers(repeated) == pytest.approx(answers(run), abs=1e-5)
    assert trained(repeated, 1).state.weights[5]["weight"].any()
    plain = edited(edited(run, layer_edits.group, 1, 1), layer_edits.change_layer, 1, repeat=3)
    assert loss(plain) < loss(run) + 0.05


def test_a_saved_block_takes_the_width_of_its_gap():
    saved = Block.parse(block(dense(9), dense(4), residual=True))
    assert [layer.units for layer in layer_edits.fitted(saved, (6,)).layers] == [9, 6]


@settings(max_examples=150)
@given(st.data())
def test_any_edits_give_a_network_or_a_refusal_and_move_weights_between_like_layers(data):
    experiment = Experiment.parse({"layers": NESTED})
    for _ in range(5):
        written = dict(written_layers(experiment.layers))
        if not written:
            return
        path, other = (data.draw(st.sampled_from(list(written))) for _ in range(2))
        depths = sorted(data.draw(st.integers(0, len(experiment.unrolled.layers))) for _ in "ab")
        edits = [
            (layer_edits.insert_layer, path, Dense()),
            (layer_edits.delete_layer, path, 2),
            (layer_edits.duplicate_layer, path),
            (layer_edits.group, path, 2),
            (layer_edits.add_skip, *depths, Add()),
            (layer_edits.set_dropout, 0.1),
        ]
        if other < path:
            edits.append((layer_edits.move_layer, path, other))
        if isinstance(written[path], Block):
            edits += [(layer_edits.ungroup, path), (layer_edits.make_residual, path, Dense())]
        make, *arguments = data.draw(st.sampled_from(edits))
        with suppress(InputError):
            edit = make(experiment, *arguments)
            old, new = experiment.unrolled.layers, edit.experiment.unrolled.layers
            kept = [(n, layer) for n, layer in zip(edit.origins, new, strict=True) if n is not None]
            assert len({n for n, _ in kept}) == len(kept)
            assert all(old[n].kind == layer.kind for n, layer in kept)
            experiment = edit.experiment
