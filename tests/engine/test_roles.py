"""What is predicted from what, when the user gives only a file."""

import numpy as np
import pytest
from helpers import start, trained, write

from engine.common.errors import InputError

RANDOM = np.random.default_rng(0)
NOISE, WAGE = RANDOM.normal(size=60).round(3), RANDOM.uniform(20, 200, 60).round(4)
CLASS = np.arange(60) // 20


@pytest.fixture
def load(tmp_path):
    def load(columns, **data):
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        path = write(tmp_path, "".join(",".join(map(str, row)) + "\n" for row in rows))
        return start(data={"file": str(path), **data})

    return load


def test_useless_columns_are_left_out_and_the_user_is_told(load):
    columns = {
        "Id": range(1, 61),
        "name": [f"Mr {n}" for n in WAGE],
        "same": [7] * 60,
        "a": NOISE,
        "class": CLASS,
    }
    dataset = load(columns).dataset
    assert dataset.input_names == ("a",)
    assert dataset.notices == (
        "Left out “Id”: it only identifies or numbers the rows.",
        "Left out “name”: it is free text.",
        "Left out “same”: it is the same in every row.",
    )
    assert load(columns, inputs=["Id", "same"]).dataset.input_names == ("Id", "same")


@pytest.mark.parametrize(
    "columns",
    [
        {"other": np.log(WAGE).round(5), "a": NOISE, "wage": WAGE},
        {"other": (WAGE * 1.08).round(2), "a": NOISE, "wage": WAGE},
        {"other": 10 - CLASS, "a": NOISE, "kind": np.array(["x", "y", "z"])[CLASS]},
    ],
)
def test_a_column_that_restates_the_target_is_left_out(load, columns):
    dataset = load(columns).dataset
    assert dataset.input_names == ("a",)
    assert "only restates" in dataset.notices[0]
    assert load(columns, inputs=["other", "a"]).dataset.input_names == ("other", "a")


@pytest.mark.parametrize(
    "columns",
    [
        {"side": WAGE, "a": NOISE, "volume": WAGE**3},
        {"side": CLASS + WAGE / 300, "a": NOISE, "kind": CLASS},
    ],
)
def test_a_column_that_merely_predicts_perfectly_is_kept_and_pointed_out(load, columns):
    dataset = load(columns).dataset
    assert dataset.input_names == ("side", "a")
    assert "predicts" in dataset.notices[0]


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (CLASS + 1, ("1", "2", "3")),
        (2 + 2 * (CLASS > 0), ("2", "4")),
        (np.array([10, 9, 100])[CLASS], ("9", "10", "100")),
        (np.arange(1, 61) ** 2, ()),
        (np.arange(-3, 4) ** 2, ()),
        (CLASS + 0.5, ()),
    ],
)
def test_the_task_follows_from_the_target(load, y, classes):
    dataset = load({"x": range(1, len(y) + 1), "y": y}).dataset
    assert (dataset.targets.classes, dataset.input_names) == (classes, ("x",))


def test_rows_with_no_target_are_left_out_and_counted(load):
    dataset = load({"a": NOISE, "y": ["", "?", *WAGE[2:]]}).dataset
    assert (len(dataset.parts), dataset.notices) == (58, ("Left out 2 rows with no target.",))
    assert dataset.row_number(0) == 3


def test_a_rare_class_is_in_every_part(load):
    dataset = load({"a": NOISE, "y": [0] * 57 + [1] * 3}).dataset
    assert sorted(dataset.parts[-3:]) == [0, 1, 2]


def test_a_nine_row_file_with_a_one_row_class_trains(load):
    run = load({"a": NOISE[:9], "y": list("ppppqqqqr")})
    assert "Too few rows of “r”" in run.dataset.notices[-1]
    assert trained(run, 5).final_scores()["test"] is not None


@pytest.mark.parametrize(
    ("columns", "data", "message"),
    [
        ({"a": NOISE, "y": ["p"] * 60}, {"target": "y"}, "nothing to tell apart"),
        ({"a": [1] * 60, "y": CLASS}, {}, "No column is left"),
        ({"a": NOISE, "y": list("pq") * 30}, {"task": "regression"}, "holds text"),
        ({"a": NOISE, "y": CLASS}, {"inputs": ["y"]}, "both an input and the target"),
        (
            {"a": np.arange(1100) / 7, "y": [f"k{n}" for n in range(1100)]},
            {"target": "y"},
            "limit for categories",
        ),
    ],
)
def test_a_hopeless_problem_is_explained(load, columns, data, message):
    with pytest.raises(InputError, match=message):
        load(columns, **data)


def test_a_strong_but_noisy_predictor_is_no_restatement(load):
    area = (20 * WAGE).round()
    dataset = load({"area": area, "a": NOISE, "price": (200 * area + 900 * NOISE).round()}).dataset
    assert dataset.input_names == ("area", "a")


def test_a_column_of_ticks_and_blanks_has_two_categories(load):
    dataset = load({"smoker": ["x", ""] * 30, "rh": list("+--") * 20, "y": WAGE}).dataset
    assert dataset.inputs.labels == ["smoker: x", "smoker: (empty)", "rh: +", "rh: -"]
    assert dataset.x[:2].tolist() == [[1, 0, 1, 0], [0, 1, 0, 1]]


def test_copies_of_a_row_share_a_part_unless_rows_agree_by_chance(load):
    parts = load(
        {"a": np.tile(NOISE, 4), "b": np.tile(WAGE, 4), "y": np.tile(CLASS, 4)}
    ).dataset.parts
    assert np.ptp(parts.reshape(4, 60), axis=0).max() == 0
    few = load({"a": list("pq") * 60, "y": [0, 1, 1] * 40}).dataset.parts
    assert np.bincount(few).tolist() == [72, 24, 24]


@pytest.mark.parametrize(
    ("usual", "rare", "is_suspect"),
    [
        ("Europe", "Euorpe", True),
        ("female", "F", True),
        ("diesel", "diesl", True),
        ("female", "male", False),
        ("type 1", "type 2", False),
        ("Japan", "Jordan", False),
    ],
)
def test_a_rare_label_like_a_common_one_is_pointed_out_and_kept(load, usual, rare, is_suspect):
    run = load({"kind": [usual] * 38 + ["other"] * 20 + [rare] * 2, "a": NOISE, "class": CLASS})
    notices = " ".join(run.dataset.notices)
    assert (f"“kind” may have “{rare}” for “{usual}”" in notices) == is_suspect
    assert rare in run.dataset.table["kind"].labels


GUESTS, MEMBERS = RANDOM.integers(200, size=(2, 60))


@pytest.mark.parametrize(
    ("columns", "formula"),
    [
        ({"guests": GUESTS, "members": MEMBERS, "y": GUESTS + MEMBERS}, "y = guests + members"),
        ({"cost": 1000 * WAGE, "sales": 1000 * WAGE + GUESTS, "y": GUESTS}, "y = sales − cost"),
        (
            {"net": WAGE.round(2), "tip": GUESTS, "off": MEMBERS / 8}
            | {"y": (WAGE + GUESTS - MEMBERS / 8).round(1)},
            "y = net + tip − off",
        ),
        (
            {"guests": ["", *GUESTS[1:]], "members": MEMBERS, "y": GUESTS + MEMBERS},
            "y = guests + members",
        ),
    ],
)
def test_inputs_that_add_up_to_the_target_are_left_out(load, columns, formula):
    dataset = load({"a": NOISE} | columns).dataset
    assert dataset.input_names == ("a",)
    assert formula in dataset.notices[0]


@pytest.mark.parametrize(
    "columns",
    [
        {"x1": GUESTS, "x2": MEMBERS, "x3": NOISE, "y": GUESTS + MEMBERS},
        {"left": GUESTS, "right": MEMBERS, "y": GUESTS + MEMBERS},
        {"left": GUESTS, "right": MEMBERS, "a": NOISE, "y": GUESTS + 2 * MEMBERS},
        {"left": GUESTS, "right": MEMBERS, "a": NOISE, "y": GUESTS + MEMBERS + WAGE / 50},
    ],
)
def test_a_sum_to_be_learnt_or_a_mere_likeness_to_one_keeps_its_inputs(load, columns):
    assert load(columns).dataset.input_names == tuple(columns)[:-1]
