import pytest
from PIL import Image


def test_an_agent_is_trained_saved_resumed_and_exported(playground, tmp_path):
    first = playground("train", "cliff-walking", "--epochs", 10, "-o", "run.nnp", "--json").json
    more = playground("train", "run.nnp", "--epochs", 30, "-o", "run.nnp", "--json").json
    assert (first["steps"], more["steps"], more["test"]["return"]) == (5120, 20480, -13)
    assert "Random moves would give" in playground("train", "run.nnp", "--epochs", 0).out
    for name in ("a.gif", "a.png", "a.onnx", "a.nnp", "a.npz", "a.csv", "a.toml"):
        assert playground("export", "run.nnp", "-o", name).status == 0
    assert Image.open(tmp_path / "a.gif").n_frames == 14
    assert playground("train", "a.toml", "--json").json["train"] == more["train"]


def test_a_world_needs_no_preset(playground):
    found = playground("train", "--set", "data.environment=acrobot", "--epochs", 1, "--json").json
    assert (found["method"], found["steps"]) == ("ppo", 2048)


def test_a_sweep_takes_three_seeds(playground):
    vary = "--vary", "method.discount=0,0.95", "--jobs", 1, "--epochs", 100
    found = playground("sweep", "grid", *vary, "--json").json
    assert (len(found["trials"]), found["best"]) == (6, {"method.discount": 0.95})
    assert "spread" in playground("sweep", "grid", *vary).out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("predict run.nnp data.csv", "is an agent"),
        ("explain run.nnp data.csv", "acts in a world"),
        ("compare run.nnp", "is an agent"),
        ("generate run.nnp", "acts in a world"),
        ("export run.nnp -o a.py", "a network that predicts"),
    ],
)
def test_what_an_agent_cannot_do_is_refused_in_words(playground, tmp_path, command, words):
    playground("train", "cart-pole", "--epochs", 0, "-o", "run.nnp")
    (tmp_path / "data.csv").write_text("position,speed,angle,spin\n0,0,0,0\n")
    outcome = playground(*command.split())
    assert (outcome.status, words in outcome.err) == (2, True), outcome.err
