import ast
import csv
import importlib.util
import itertools
import os
import runpy
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import onnxruntime
import pytest
from helpers import dense, dropout, flowers_csv, start, trained, write
from PIL import Image

from engine.common.shapes import FLAT, IMAGE, SEQUENCE
from engine.data.builtin import SHIPPED
from engine.data.formulas import FUNCTIONS
from engine.files.saved_run import read_run, save_run
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers import LAYERS


def assert_onnx_agrees_with_predict(playground, run, rows_file):
    save_run(run, rows_file.with_name("a.nnp"))
    assert playground("export", "a.nnp", "-o", "a.onnx").status == 0
    rows = list(csv.DictReader(playground("predict", "a.nnp", rows_file).out.splitlines()))
    inputs = run.dataset.inputs.inputs
    numbers = [
        [row[i.name].replace("NA", "") or "nan" for i in inputs if not i.choices] for row in rows
    ]
    categories = [[row[i.name] for i in inputs if i.choices] for row in rows]
    feed = {"numbers": np.array(numbers, np.float32), "categories": np.array(categories, object)}
    first, *rest = onnxruntime.InferenceSession("a.onnx").run(
        None, {k: v for k, v in feed.items() if v.size}
    )
    expected = np.array([list(row.values())[-first.shape[1] :] for row in rows], float)
    assert first == pytest.approx(expected, abs=1e-4, rel=1e-5)
    if rest:
        assert rest[0].tolist() == [row["prediction"] for row in rows]


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_onnx_takes_raw_rows_with_gaps_and_strange_categories(playground, tmp_path, activation):
    data = {"file": str(write(tmp_path, flowers_csv())), "missing": ["-200"]}
    run = trained(start(data=data, layers=[dense(6, activation), dropout(0.2)]), 10)
    rows = write(tmp_path, flowers_csv() + "1.5,green,rose\n-200,RED,rose\n30,,rose\n", "new.csv")
    assert_onnx_agrees_with_predict(playground, run, rows)


@pytest.mark.parametrize("target", ["species", "sex"])
@pytest.mark.parametrize(
    ("loss", "activation"),
    [
        ("cross_entropy", "linear"),
        ("hinge", "linear"),
        ("mse", "linear"),
        ("huber", "sigmoid"),
        ("mae", "tanh"),
    ],
)
def test_onnx_reads_every_kind_of_output_as_predict_does(
    playground, tmp_path, target, loss, activation
):
    data = write(tmp_path, SHIPPED["penguins"].path.read_text("utf-8"))
    run = start(
        data={"file": str(data), "target": target},
        output={"activation": activation},
        training={"loss": loss},
    )
    assert_onnx_agrees_with_predict(playground, trained(run, 10), data)


@pytest.mark.parametrize(
    ("shape", "layers"),
    [
        (
            [5, 4, 3],
            [{"kind": "conv", "size": 2}, {"kind": "batch_norm"}, {"kind": "pool"}, dense(3)],
        ),
        (
            [5, 6, 2],
            [{"kind": "conv", "stride": 2}, {"kind": "pool", "mode": "average"}, {"kind": "rbf"}],
        ),
        (
            [20, 3],
            [{"kind": "conv", "padding": "valid"}, {"kind": "rnn"}, {"kind": "gru"}, dropout(0.1)],
        ),
        ([30, 2], [{"kind": "lstm", "units": 5}, {"kind": "pool"}, {"kind": "lstm"}, dense(3)]),
    ],
)
def test_onnx_takes_images_and_sequences_as_rows(playground, tmp_path, shape, layers):
    assert_onnx_agrees_with_predict(playground, *trained_on_sixty_columns(tmp_path, shape, layers))


def trained_on_sixty_columns(folder, shape, layers):
    rows = np.random.default_rng(0).normal(5, 2, (30, 60)).round(2)
    lines = [
        [f"p{n}" for n in range(60)] + ["y"],
        *([*row, "abc"[n % 3]] for n, row in enumerate(rows)),
    ]
    path = write(folder, "\n".join(",".join(map(str, line)) for line in lines))
    return trained(start(data={"file": str(path), "shape": shape}, layers=layers), 3), path


# For each kind of layer, the settings to export it with. Each is tried on every shape it takes.
SETTINGS = {
    "dense": [{"silenced": [1]}, {"each_step": True, "silenced": [1], "drop_connect": 0.1}],
    "dropout": [{}],
    "batch_norm": [{"activation": "relu"}],
    "rbf": [{}],
    "fourier": [{"octaves": 2}],
    "spiking": [{"steps": 5, "decay": 0.8}],
    "fuzzy": [{"units": 3}],
    "conv": [{"size": 2}],
    "pool": [{"mode": "max"}, {"mode": "average"}],
    "rnn": [{}],
    "gru": [{}],
    "lstm": [{}],
    "activation": [{"activation": "gelu"}, {"activation": "linear"}],
    "layer_norm": [{}, {"activation": "silu"}],
    "global_pool": [{"mode": "max"}, {"mode": "average"}],
    "upsample": [{"size": 2}, {"size": 3}],
    "add": [{"inputs": ["b", "input", "b"]}],
    "concatenate": [{"inputs": ["b", "input"]}, {"inputs": ["input", "b", "a"]}],
    "embedding": [{"patch": 2, "positions": each} for each in ("learned", "sine", "none")],
    "attention": [{"heads": 3, "silenced": [1]}],
    "transformer": [{"heads": 1, "repeat": 2}],
}
BRANCHES = [
    {"kind": "layer_norm", "name": "a", "activation": "tanh"},
    {"kind": "batch_norm", "name": "other", "inputs": ["input"]},
    {"kind": "add", "name": "b", "inputs": ["a", "other"]},
]
SHAPES = {FLAT: None, SEQUENCE: [20, 3], IMAGE: [5, 4, 3]}


def runs_with(kind, folder):
    for settings, rank in itertools.product(SETTINGS[kind], LAYERS[kind].takes):
        layers = [*(BRANCHES if LAYERS[kind].joins else ()), {"kind": kind, **settings}]
        yield trained_on_sixty_columns(folder, SHAPES[rank], layers)


@pytest.mark.parametrize("kind", LAYERS)
def test_every_layer_exports_to_onnx(playground, tmp_path, kind):
    for run, path in runs_with(kind, tmp_path):
        assert_onnx_agrees_with_predict(playground, run, path)


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed.")
@pytest.mark.parametrize("kind", LAYERS)
def test_every_layer_exports_to_pytorch(playground, tmp_path, capsys, kind):
    for run, _ in runs_with(kind, tmp_path):
        save_run(run, tmp_path / "a.nnp")
        assert playground("export", "a.nnp", "-o", "a.py").status == 0
        runpy.run_path(str(tmp_path / "a.py"), run_name="__main__")
        lines = map(str.split, capsys.readouterr().out.splitlines())
        losses = {(weights, part): float(loss) for weights, part, _, loss, *_ in lines}
        expected = run.final_scores()["train"]["loss"]
        assert losses["exported", "train"] == pytest.approx(expected, abs=2e-4)
        assert np.isfinite(losses["retrained", "train"])


def test_onnx_holds_formulas_and_gives_real_units(playground, tmp_path):
    calls = [
        f"{name}(x1 / 50{', x2 - 17' * (function.nin - 1)})" for name, function in FUNCTIONS.items()
    ]
    data = {
        "file": str(path := write(tmp_path, SHIPPED["penguins"].path.read_text("utf-8"))),
        "target": ["body_mass_g", "flipper_length_mm"],
        "features": [*calls, "-x1^2 / (x2 + 1) * +2", "3", "year"],
    }
    assert_onnx_agrees_with_predict(playground, trained(start(data=data), 10), path)


def test_onnx_with_categories_alone(playground, tmp_path):
    data = {"file": str(path := write(tmp_path, flowers_csv())), "inputs": ["colour"]}
    assert_onnx_agrees_with_predict(playground, trained(start(data=data), 2), path)


def test_users_names_stay_text_in_the_script(playground, tmp_path):
    names = ("x'); import os #", "$epochs \\", "kind")
    save_run(
        start(title='"""', data={"file": str(write(tmp_path, flowers_csv(names=names)))}),
        tmp_path / "a.nnp",
    )
    playground("export", "a.nnp", "-o", "a.py")
    script = ast.parse((tmp_path / "a.py").read_text("utf-8"))
    assigned = {
        node.targets[0].id: node.value
        for node in script.body
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }
    assert ast.literal_eval(assigned["INPUTS"]) == [
        names[0],
        f"{names[1]}: red",
        f"{names[1]}: white",
        f"{names[1]}: (empty)",
    ]


def test_history_is_exported_epoch_by_epoch(playground, tmp_path):
    playground("train", "fit-a-curve", "--epochs", 7, "-o", "a.nnp")
    playground("export", "a.nnp", "-o", "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8").splitlines()))
    assert list(rows[0]) == ["epoch", "train_loss", "train_r2", "validation_loss", "validation_r2"]
    expected = read_run(tmp_path / "a.nnp").state.history.curves["validation_r2"]
    assert [float(row["validation_r2"]) for row in rows] == pytest.approx(expected)


def test_pictures_need_no_display_and_show_names_as_typed(tmp_path):
    data = write(tmp_path, flowers_csv(names=("income<50k", "R&D", "kind")))
    save_run(trained(start(data={"file": str(data)}), 12), tmp_path / "a.nnp")
    bare = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "QT_QPA_PLATFORM")
    }
    for name in ("a.png", "a.svg", "a.gif"):
        subprocess.run(
            [sys.executable, "-m", "playground", "export", "a.nnp", "-o", name],
            cwd=tmp_path,
            env=bare,
            check=True,
        )
    texts = [text.strip() for text in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()]
    assert (texts.count("income<50k"), texts.count("R&D")) == (2, 2)
    with Image.open(tmp_path / "a.png") as picture, Image.open(tmp_path / "a.gif") as animation:
        colours = {colour for _, colour in picture.convert("RGB").getcolors(10**6)}
        assert {(0xE9, 0x8A, 0), (0x08, 0x77, 0xBD), (0, 0x9E, 0x73)} <= colours
        assert animation.n_frames == 13


@pytest.mark.parametrize(
    ("layers", "training", "scaling"),
    [
        (
            [dense(5, "linear", silenced=[1]), {"kind": "batch_norm", "activation": "relu"}],
            {},
            "standard",
        ),
        ([{"kind": "rbf", "units": 7}], {}, "whiten"),
        ([], {"loss": "perceptron"}, "range"),
    ],
)
def test_onnx_covers_every_layer_and_scaling(playground, tmp_path, layers, training, scaling):
    data = {
        "file": str(path := write(tmp_path, SHIPPED["penguins"].path.read_text("utf-8"))),
        "target": "sex",
        "scaling": scaling,
    }
    assert_onnx_agrees_with_predict(
        playground, trained(start(data=data, layers=layers, training=training), 10), path
    )


def test_the_script_holds_no_rows_and_says_where_they_are(playground, tmp_path):
    sizes = []
    for points in (100, 20_000):
        save_run(start(data={"points": points}), tmp_path / "a.nnp")
        assert "Its data is in a-data.npz" in playground("export", "a.nnp", "-o", "a.py").err
        sizes.append((tmp_path / "a.py").stat().st_size)
    assert abs(sizes[1] - sizes[0]) < 50
    assert np.load(tmp_path / "a-data.npz")["train/x"].shape == (12_000, 2)


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed.")
@pytest.mark.parametrize(
    "name", ["penguins", "fit-a-curve", "convolution", "forecast", "mixture-density", "batch-norm"]
)
def test_the_script_runs_and_scores_the_weights_as_the_playground_does(playground, tmp_path, name):
    report = playground("train", name, "--epochs", 2, "-o", "a.nnp", "--json").json
    playground("export", "a.nnp", "-o", "a.py")
    printed = subprocess.check_output([sys.executable, tmp_path / "a.py"], cwd="/", text=True)
    scores = {
        (a, b): (float(loss), float(s))
        for a, b, _, loss, _, s in map(str.split, printed.splitlines())
    }
    for part in ("train", "validation", "test"):
        score = report[part].get("accuracy", report[part].get("r2"))
        assert scores["exported", part] == pytest.approx((report[part]["loss"], score), abs=2e-4)
    assert np.isfinite(scores["retrained", "test"]).all()
