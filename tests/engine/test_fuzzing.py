"""Whatever a reader is given, it either opens it or raises an InputError. What is valid, it opens.

FUZZ_EXAMPLES=5000 makes a long run of it.
"""

import contextlib
import csv
import io
import json
import os
import tomllib
import zipfile

import numpy as np
import polars as pl
import pytest
import tomli_w
from helpers import flat, flowers_csv, same_weights, shipped, start, trained, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat

from engine.analysis.association import association_rules
from engine.common.errors import InputError
from engine.data.formulas import Formula
from engine.data.reading import read_table
from engine.data.reading.baskets import read_baskets
from engine.data.reading.settings import Reading
from engine.files.hand_in import save_hand_in
from engine.files.marks import mark_folder
from engine.files.preset import parse_preset, preset_text
from engine.files.saved_model import model_content, read_model
from engine.files.saved_run import HAND_IN_MEMBER, read_work, save_run
from engine.files.tf_playground import experiment_of_link
from engine.predicting.files import predict_row
from engine.teaching.homework import Homework
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer

fuzzed = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 120)), suppress_health_check=list(HealthCheck)
)
ODD = [
    0,
    -1,
    1,
    2,
    3,
    40,
    2**31,
    2**63 - 1,
    0.5,
    -0.0,
    1e-320,
    1e30,
    1e308,
    float("inf"),
    float("nan"),
]
WORDS = [
    "",
    "all",
    "x1",
    "y",
    "relu",
    "mixture",
    "conv",
    "lstm",
    "whiten",
    "forecast",
    "\0",
    "<b>",
    "../a",
]
values = st.recursive(
    st.sampled_from([*ODD, *WORDS, True, False]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["kind", "units", "a"]), inner, max_size=2)
    ),
    max_leaves=6,
)
any_run = st.integers(0, 13)
changes = st.lists(st.tuples(st.integers(0, 10**6), values), min_size=1, max_size=3)
splices = st.lists(
    st.tuples(st.integers(0, 10**6), st.integers(0, 9), st.binary(max_size=6)),
    min_size=1,
    max_size=4,
)


def places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder[:4]):
        yield holder, key
        if isinstance(value, dict | list):
            yield from places(value)


def mutated(tree, changes):
    for number, value in changes:
        found = list(places(tree))
        holder, key = found[number % len(found)]
        holder[key] = json.loads(json.dumps(value))
    return tree


def spliced(content, splices):
    for place, cut, new in splices:
        place %= len(content) + 1
        content = content[:place] + new + content[place + cut :]
    return content


class Runs(list):
    def _repr_pretty_(self, printer, _):
        printer.text("runs")  # Hypothesis would print every weight.


def use(run):
    """What opens must also train and score."""
    if run.setup.architecture.work * len(run.dataset.parts) < 1e8:
        trainer = Trainer(run)
        trainer.advance(3)
        trainer.run().final_scores()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.fixture(scope="module")
def runs(folder):
    table = start(data={"file": str(write(folder, flowers_csv()))})
    names = (
        "backpropagation",
        "forecast",
        "mixture-density",
        "variational",
        "lesson-perceptron",
        "printed-digits",
        *("resnet", "sorting", "casino", "vae", "cliff-walking", "cart-pole", "k-means"),
    )
    return Runs(trained(run, 1) for run in (table, *map(shipped, names)))


@fuzzed
@given(number=any_run, changes=changes)
def test_a_preset_with_odd_values(runs, folder, number, changes):
    tree = mutated(tomllib.loads(preset_text(runs[number].setup, folder)), changes)
    with contextlib.suppress(InputError):
        use(Run.start(Setup.load(parse_preset(tomli_w.dumps(tree).encode(), folder))))


@fuzzed
@given(number=any_run, splices=splices)
def test_a_damaged_preset(runs, folder, number, splices):
    with contextlib.suppress(InputError):
        parse_preset(spliced(preset_text(runs[number].setup, folder).encode(), splices), folder)


@fuzzed
@given(number=any_run, member=st.integers(0, 999), changes=changes, splices=splices)
def test_a_run_with_an_odd_member(runs, folder, number, member, changes, splices):
    save_run(runs[number], path := folder / "a.nnp", runs[number : number + member % 2])
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = ["run.json", "run.json", "preset.toml", list(members)[member % len(members)]][
        member // 2 % 4
    ]
    if name.endswith(".json"):
        members[name] = json.dumps(mutated(json.loads(members[name]), changes))
    elif name.endswith(".toml"):
        members[name] = tomli_w.dumps(mutated(tomllib.loads(members[name].decode()), changes))
    else:
        members[name] = spliced(members[name], splices)
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in members.items():
            archive.writestr(each, content)
    with contextlib.suppress(InputError):
        work = read_work(path)
        for run in (work.run, *work.pins):
            use(run)


@fuzzed
@given(splices=splices)
def test_a_damaged_run(runs, folder, splices):
    save_run(runs[1], path := folder / "b.nnp")
    with contextlib.suppress(InputError):
        read_work(write(folder, spliced(path.read_bytes(), splices), "b.nnp"))


CELLS = [
    "",
    "1",
    "2",
    "-3.5",
    "1,5",
    "1e999",
    "NA",
    "a",
    "b",
    '"',
    '"a\n',
    "5%",
    "2020-01-02",
    "12:30",
    "\0",
    "é",
    " ",
    "#",
]


@fuzzed
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), max_size=12),
    separator=st.sampled_from(",;\t "),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    repeats=st.sampled_from([1, 5]),
)
def test_any_table(folder, rows, separator, encoding, repeats):
    text = "\n".join(separator.join(row) for row in rows * repeats)
    with contextlib.suppress(InputError):
        use(start(data={"file": str(write(folder, text.encode(encoding), "any.csv"))}))


def table_files():
    import openpyxl

    book, sheet, arrays = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for line in flowers_csv(12).splitlines():
        book.active.append(line.split(","))
    book.save(sheet)
    np.savez(arrays, x=np.arange(24.0).reshape(12, 2), y=np.arange(12) % 2)
    matlab, parquet, images = io.BytesIO(), io.BytesIO(), io.BytesIO()
    savemat(matlab, {"X": np.arange(24.0).reshape(12, 2), "y": np.arange(12) % 2})
    (frame := pl.read_csv(flowers_csv(12).encode())).write_parquet(parquet)
    with zipfile.ZipFile(images, "w") as archive:
        for number in range(4):
            with archive.open(f"{'ab'[number % 2]}/{number}.png", "w") as member:
                Image.new("L", (4, 4), 50 * number).save(member, "PNG")
    return {
        "a.csv": flowers_csv(12).encode(),
        "a.xlsx": sheet.getvalue(),
        "a.npz": arrays.getvalue(),
        "a.mat": matlab.getvalue(),
        "a.parquet": parquet.getvalue(),
        "a.json": frame.write_json().encode(),
        "a.jsonl": frame.write_ndjson().encode(),
        "a.arff": b"@relation a\n@attribute x real\n@attribute y {a,b}\n@data\n"
        + b"1.5,a\n7,b\n" * 6,
        "a.svm": b"1 1:0.5 2:3\n-1 2:1\n" * 6,
        "a.zip": images.getvalue(),
    }


@pytest.mark.parametrize("name", table_files())
def test_the_tables_open_before_they_are_damaged(folder, name):
    run = start(data={"file": str(write(folder, table_files()[name], name))})
    assert len(run.dataset.x) == (4 if name == "a.zip" else 12)


@fuzzed
@given(
    numbers=st.lists(st.floats(-1e9, 1e9).map(lambda x: round(x, 4)), min_size=8, max_size=30),
    labels=st.permutations(["red", "Köln, Ost", 'a "b"', "two\nlines", "x;y", "Δ"]),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_valid_table_is_accepted_with_its_values(
    folder, numbers, labels, marks, quoting, line_end, encoding
):
    words, text = [labels[n % 3] for n in range(len(numbers))], io.StringIO()
    writer = csv.writer(text, delimiter=marks[0], quoting=quoting, lineterminator=line_end)
    cells = (f"{number:.4f}".replace(".", marks[1]) for number in numbers)
    writer.writerows([("size", "kind"), *zip(cells, words, strict=True)])
    table = read_table(write(folder, text.getvalue().encode(encoding), "valid.csv"), Reading())
    table.check_usable(table.names)
    assert table["size"].values.tolist() == numbers
    assert list(map(table["kind"].text, table["kind"].values)) == [
        " ".join(w.split()) for w in words
    ]


@pytest.mark.parametrize("number", range(14))
def test_presets_runs_and_models_open_before_they_are_damaged(runs, folder, number):
    run = runs[number]
    preset = parse_preset(preset_text(run.setup, folder).encode(), folder)
    assert same_weights(trained(Run.start(Setup.load(preset)), 1), run)
    save_run(run, folder / "whole.nnp")
    assert same_weights(read_work(folder / "whole.nnp").run, run)
    for path in (
        folder / "whole.nnp",
        write(folder, model_content(run.model()), "model.nnp"),
    ):
        model = read_model(path)
        assert model.signature.model_dump() == run.dataset.signature.model_dump()
        assert np.array_equal(flat(model.weights), flat(run.weights()))


@fuzzed
@given(number=st.integers(0, 6), changes=changes)
def test_a_model_with_odd_values(runs, folder, number, changes):
    with zipfile.ZipFile(io.BytesIO(model_content(runs[number].model()))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = json.dumps(mutated(json.loads(members["model.json"]), changes))
    with zipfile.ZipFile(path := folder / "odd.nnp", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with contextlib.suppress(InputError):
        model = read_model(path)
        assert (
            len(predict_row(model, dict.fromkeys(model.signature.inputs.names, "1")).answers) == 1
        )


@fuzzed
@given(file=st.sampled_from(list(table_files().items())), splices=splices)
def test_a_damaged_table(folder, file, splices):
    with contextlib.suppress(InputError):
        use(start(data={"file": str(write(folder, spliced(file[1], splices), file[0]))}))


TOKENS = [
    "x1",
    "x2",
    "x9",
    "a b",
    "pi",
    "0",
    "2",
    "1e400",
    "9" * 400,
    *"+-*/^(),.[]'=:",
    "**",
    "sin(",
    "min(",
    "log(",
    "lambda",
    "__import__",
    " if ",
    "\0",
    "²",
]


@fuzzed
@given(tokens=st.lists(st.sampled_from(TOKENS), max_size=9), depth=st.sampled_from([0, 0, 3, 5000]))
def test_any_formula(tokens, depth):
    text = "-(" * depth + "".join(tokens) + ")" * depth
    with contextlib.suppress(InputError):
        assert Formula(text, ["u", "v"])(np.array([[0.0, -1.0], [1e30, 2.0]])).shape == (2,)


@fuzzed
@given(a=st.floats(-9, 9), b=st.floats(-9, 9), c=st.integers(1, 3))
def test_any_valid_formula_is_accepted_with_its_value(a, b, c):
    formula = Formula(f"({a!r}) * u^{c} - max(x2, {b!r})", ["u", "v"])
    assert formula(np.array([[2.0, 1.0]]))[0] == pytest.approx(a * 2**c - max(1, b))


@fuzzed
@given(shape=st.lists(st.integers(1, 8), max_size=6), batch=st.integers(1, 30))
def test_any_valid_link_is_accepted_with_its_settings(shape, batch):
    widths = ",".join(map(str, shape))
    link = f"https://playground.tensorflow.org/#batchSize={batch}&networkShape={widths}"
    experiment = Setup.load(experiment_of_link(link)).experiment
    assert ([each.units for each in experiment.layers], experiment.training.batch_size) == (
        shape,
        batch,
    )


LINK_KEYS = [
    "noise",
    "percTrainData",
    "batchSize",
    "learningRate",
    "networkShape",
    "regularization",
    "regularizationRate",
    "seed",
    "problem",
    "x",
    "y",
    "dataset",
]


@fuzzed
@given(
    st.dictionaries(
        st.sampled_from(LINK_KEYS),
        st.sampled_from(
            [*map(str, ODD), *WORDS, "L1", "false", "regression", "3,,2", "%ff", "٣", "😀"]
        ),
        max_size=4,
    )
)
def test_any_link(pairs):
    link = "https://playground.tensorflow.org/#" + "&".join(map("=".join, pairs.items()))
    with contextlib.suppress(InputError):
        use(Run.start(Setup.load(experiment_of_link(link))))


@fuzzed
@given(
    lines=st.lists(
        st.lists(st.sampled_from([*CELLS, "\t", "\u202e", "😀"]), max_size=5), max_size=9
    ),
    task=st.sampled_from(["text", "translation", "clustering", "generation"]),
    repeats=st.sampled_from([1, 9]),
)
def test_any_text_or_baskets(folder, lines, task, repeats):
    path = write(folder, "\n".join(",".join(each) for each in lines * repeats).encode(), "any.txt")
    with contextlib.suppress(InputError):
        association_rules(read_baskets(path, Reading()), None, 0.5)
    with contextlib.suppress(InputError):
        use(start(data={"file": str(path), "task": task}))


@fuzzed
@given(member=st.integers(0, 999), changes=changes, splices=splices)
def test_a_hand_in_with_an_odd_member(runs, folder, member, changes, splices):
    run, hand_ins = runs[5], folder / "class"
    hand_ins.mkdir(exist_ok=True)
    homework = Homework({0: "0.5"}, {1: run})
    save_hand_in("Ada", run.experiment, homework, path := hand_ins / "a.nnp")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if (name := [HAND_IN_MEMBER, list(members)[member % len(members)]][member // 7 % 2]).endswith(
        "json"
    ):
        members[name] = json.dumps(mutated(json.loads(members[name]), changes))
    else:
        members[name] = spliced(members[name], splices)
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in members.items():
            archive.writestr(each, content)
    marks = mark_folder(run.setup, hand_ins)
    assert len(marks.students) + len(marks.failures) == 1
