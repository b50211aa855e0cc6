import numpy as np
import pytest
from helpers import flowers_csv, start, write
from hypothesis import given
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.data.builtin import BUILTIN, DOWNLOADS
from engine.data.formulas import Formula
from engine.data.split import TEST, TRAIN, split_rows


@given(counts=st.lists(st.integers(1, 120), min_size=1, max_size=6), seed=st.integers(0, 99))
def test_each_class_gets_its_share_of_each_part(counts, seed):
    classes, shares = np.repeat(np.arange(len(counts)), counts), np.array([0.6, 0.2, 0.2])
    parts = split_rows(classes, shares, seed)
    for number, count in enumerate(counts):
        found = np.bincount(parts[classes == number], minlength=3)
        assert np.abs(found - shares * count).max() < 2.5
        assert found[: min(count, 3)].all()


def test_the_split_is_shuffled_and_has_the_sizes_asked_for():
    parts = split_rows(np.repeat([0, 1, 2], [152, 124, 68]), (0.6, 0.2, 0.2), 0)
    assert np.bincount(parts).tolist() == [206, 69, 69]
    assert set(parts[:20]) == {0, 1, 2}


@pytest.mark.parametrize("scaling", ["standard", "range"])
def test_held_out_rows_have_no_say_in_scaling_or_filling(tmp_path, scaling):
    lines = flowers_csv().splitlines()
    before = start(
        data={"file": str(write(tmp_path, "\n".join(lines))), "scaling": scaling}
    ).dataset
    for row in np.flatnonzero(before.parts != TRAIN):
        lines[row + 1] = f"{1000 + row * row},blue," + lines[row + 1].split(",")[2]
    after = start(data={"file": str(write(tmp_path, "\n".join(lines))), "scaling": scaling}).dataset
    assert after.inputs.model_dump() == before.inputs.model_dump()
    assert after.inputs.labels == ["length", "colour: red", "colour: white", "colour: (empty)"]
    lengths = after.x[after.rows(TRAIN), 0]
    found = (
        (lengths.mean(), lengths.std()) if scaling == "standard" else (lengths.min(), lengths.max())
    )
    assert found == pytest.approx((0, 1) if scaling == "standard" else (-1, 1), abs=1e-6)


@pytest.mark.parametrize("name", [name for name in BUILTIN if name not in DOWNLOADS])
def test_a_builtin_set_is_what_it_says(name):
    dataset = start(data={"builtin": name}).dataset
    assert dataset.task.name == BUILTIN[name].task
    assert np.isfinite(dataset.x).all()


@pytest.mark.parametrize("arms", [2, 3, 4, 5])
def test_spirals_have_their_arms(arms):
    assert len(start(data={"classes": arms}).dataset.targets.classes) == arms


def test_a_test_file_is_the_test_part_and_its_share_goes_to_training(tmp_path):
    test = write(tmp_path, "kind,colour,length\nrose,green,4\nDaisy,red,0.5\n", "test.csv")
    dataset = start(
        data={"file": str(write(tmp_path, flowers_csv(100))), "test_file": str(test)}
    ).dataset
    assert np.bincount(dataset.parts).tolist() == [80, 20, 2]
    assert dataset.y[dataset.rows(TEST), 0].tolist() == [2, 0]
    assert dataset.x[dataset.rows(TEST), 1:].tolist() == [[0, 0, 0], [1, 0, 0]]


def test_npz_files_bring_their_own_test_rows(tmp_path):
    x = np.random.default_rng(0).normal(size=(30, 2, 2))
    np.savez(tmp_path / "a.npz", x=x, y=np.arange(30) % 3, x_test=-x[:4], y_test=np.arange(4) % 3)
    dataset = start(data={"file": str(tmp_path / "a.npz")}).dataset
    assert (dataset.x.shape, dataset.targets.classes, len(dataset.rows(TEST))) == (
        (34, 4),
        ("0", "1", "2"),
        4,
    )


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": [1]}, "must hold the arrays x and y"),
        ({"x": np.array([{}, {}]), "y": [1, 2]}, "Python objects"),
        ({"x": [1, 2, 3], "y": [1, 2]}, "same number of rows"),
    ],
)
def test_a_wrong_npz_is_explained(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        start(data={"file": str(tmp_path / "a.npz")})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("sqrt(x1^2 + x2^2)", 5),
        ("-x1^2", -9),
        ("2^3^2", 512),
        ("width / x2 * 2", 1.5),
        ("max(x1, 10) + cos(pi)", 9),
        ("body mass", 4),
    ],
)
def test_formulas_follow_the_rules_of_arithmetic(text, value):
    assert Formula(text, ["width", "body mass"])(np.array([[3.0, 4.0]])) == pytest.approx([value])


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "x1.real",
        "open('f')",
        "[x1]",
        "lambda: 1",
        "'a'",
        "x3",
        "sin()",
        "x1 +",
        "",
        "(" * 500,
        "x1\0",
    ],
)
def test_a_formula_holds_nothing_but_arithmetic(text):
    with pytest.raises(InputError, match="formula"):
        Formula(text, ["a", "b"])


@pytest.mark.parametrize("text", ["log(x1)", "9^9^9^9"])
def test_a_formula_with_no_value_is_refused(text):
    with pytest.raises(InputError, match="no usable value"):
        start(data={"features": [text]})
