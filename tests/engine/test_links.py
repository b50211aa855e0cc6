"""The recorded figures are those that TensorFlow Playground itself gives for each link."""

import json
from pathlib import Path

import pytest
from helpers import flat, trained

from engine.common.errors import InputError
from engine.experiments import editing
from engine.files.preset import parse_preset, preset_text
from engine.files.tf_playground import experiment_of_link, is_link
from engine.files.tf_points import Stream
from engine.training.divergence import explain_divergence
from engine.training.edits import apply_edit
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer

RECORDED = json.loads(
    (Path(__file__).parents[1] / "recorded/tf_playground.json").read_text("utf-8")
)
HOME = "https://playground.tensorflow.org/#"


def opened(link):
    return Run.start(Setup.load(experiment_of_link(link)))


def test_the_random_numbers_are_seedrandoms():
    stream = Stream("0.59704")
    assert [stream.random(), stream.random()] == [0.3720885891366738, 0.5777042295963245]


@pytest.mark.parametrize("recorded", RECORDED, ids=range(len(RECORDED)))
def test_a_link_gives_the_originals_points_weights_and_losses(recorded):
    run = opened(recorded["link"])
    data = run.experiment.data
    assert [*data.x[0], data.y[0]] == pytest.approx(recorded["first_training_point"], rel=1e-12)
    assert flat(run.state.weights)[0] == pytest.approx(recorded["first_weight"])
    for epoch, losses in recorded["train_and_validation_loss_by_epoch"].items():
        scores = trained(run, int(epoch)).final_scores()
        assert [scores["train"]["loss"], scores["validation"]["loss"]] == pytest.approx(
            losses, rel=1e-3
        )
    trainer = Trainer(run)
    trainer.advance(last_epoch=50)
    assert trainer.diverged == recorded["diverges"]
    if trainer.diverged:
        cause = "L2 penalty of 10" if run.experiment.training.l2 else "learning rate of 1 "
        assert cause in explain_divergence(trainer.run()).message


@pytest.mark.parametrize("joint", ["&amp;", "\\&", "&junk=1&"])
def test_a_link_reads_the_same_however_it_was_pasted(joint):
    link = RECORDED[4]["link"]
    assert experiment_of_link(
        f" {link.replace('&', joint).replace(',', '%2C')}\n"
    ) == experiment_of_link(link)


def test_missing_and_unknown_values_keep_their_defaults():
    plain = experiment_of_link("playground.tensorflow.org")
    assert (
        experiment_of_link(f"{HOME}activation=swish&noise=&batchSize=x&regularizationRate=3")
        == plain
    )
    assert [layer.units for layer in plain.layers] == [4, 2]
    assert experiment_of_link(f"{HOME}noise=90") == experiment_of_link(f"{HOME}noise=50") != plain
    assert not flat(opened(f"{HOME}initZero=yes").state.weights).any()


def test_a_link_becomes_an_ordinary_preset_with_its_hidden_controls(tmp_path):
    run = opened(f"{HOME}seed=0.1&learningRate_hide=true&resetButton_hide=true&noise_hide=false")
    assert set(run.experiment.controls.hide) == {"training.learning_rate", "reset", "new_seed"}
    assert (
        parse_preset(preset_text(run.setup, tmp_path).encode(), tmp_path) == run.setup.spelled_out()
    )
    assert (
        flat(apply_edit(run, editing.new_seed(run.experiment)).state.weights)[0]
        != flat(run.state.weights)[0]
    )


@pytest.mark.parametrize(
    ("fragment", "message"),
    [
        ("networkShape=4,x", "widths with commas"),
        ("networkShape=9999,9999", "20,000 weights"),
        ("x=false&y=false", "switched off"),
        ("percTrainData=0", "no point to train on"),
        ("learningRate=-1", "learning_rate cannot be"),
        ("batchSize=0", "batch_size cannot be"),
    ],
)
def test_a_bad_link_gets_a_plain_message(fragment, message):
    with pytest.raises(InputError, match=message):
        experiment_of_link(HOME + fragment)


def test_other_text_is_no_link():
    assert not any(map(is_link, ["https://example.org/#a=1", "playground.toml", "two-spirals"]))
