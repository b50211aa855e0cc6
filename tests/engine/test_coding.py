"""How columns become inputs, judged by what the suggested network then learns."""

import numpy as np
import onnxruntime
import pytest
from helpers import fit_of, trained, write

from engine.analysis.judging import judge
from engine.data.dataset import Dataset
from engine.data.reading import read_table
from engine.data.reading.settings import Reading
from engine.data.schema import Schema
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.data.split import TEST, TRAIN
from engine.data.times import spell_time, times_of
from engine.data.wild import Limits, target_bounds
from engine.experiments.suggestion import suggest
from engine.files.onnx_export import onnx_model
from engine.files.saved_run import read_run, save_run
from engine.predicting.files import predict_row
from engine.predicting.rows import predict
from engine.training.run import Run
from engine.training.setup import Setup


@pytest.fixture
def random():
    return np.random.default_rng(0)


def csv(folder, name="data.csv", **columns):
    rows = zip(*columns.values(), strict=True)
    lines = [",".join(f'"{cell}"' for cell in row) for row in (columns, *rows)]
    return write(folder, "\n".join(lines) + "\n", name)


def suggested(path, **settings):
    data = Data.parse({"file": str(path), "coding": "rich"} | settings)
    dataset = Dataset.prepare(load_table(data), data)
    run = Run.start(Setup(suggest(data, dataset), dataset))
    return trained(run, run.experiment.training.epochs).showing("best")


def score(run):
    return judge(run.model(), run.dataset, run.dataset.rows(TEST)).score


def test_a_timestamp_gives_the_hour_and_the_weekday(tmp_path, random):
    days = 19_000 + np.arange(900) / 24
    visits = 20 * np.sin(2 * np.pi * days) + 30 * (days // 1 % 7 < 2) + random.normal(100, 2, 900)
    times = [spell_time(day + 1e-7)[:16] for day in days]
    run = suggested(csv(tmp_path, time=times, noise=random.normal(size=900), visits=visits))
    assert score(run) > 0.9
    assert len(run.dataset.inputs.labels) < 80


@pytest.mark.parametrize("stores", [40, 300])
def test_number_codes_need_no_tick(tmp_path, random, stores):
    store, a = random.integers(1, stores, 20 * stores), random.normal(size=20 * stores)
    sales = random.normal(0, 5, stores)[store] + a
    assert score(suggested(csv(tmp_path, store=store, a=a, sales=sales))) > 0.9


@pytest.mark.parametrize("labels", [("NA", "small", "large"), ("", "1.5", "2.5")])
def test_a_gap_can_mean_none(tmp_path, random, labels):
    which, a = random.choice(3, 400, p=[0.4, 0.4, 0.2]), random.normal(size=400)
    price = np.array([0, 50, 80])[which] + a
    assert score(suggested(csv(tmp_path, pool=np.array(labels)[which], a=a, price=price))) > 0.95


@pytest.mark.parametrize("separator", [", ", " / ", "+"])
def test_ticked_lists_are_used(tmp_path, random, separator):
    items, ticked = (
        np.array(["car", "bike", "tram", "bus", "on foot", "boat", "taxi"]),
        random.random((300, 7)) < 0.4,
    )
    lists = [separator.join(random.permutation(items[row])) for row in ticked]
    spend = ticked @ random.normal(0, 20, 7) + random.normal(size=300)
    assert (
        score(suggested(csv(tmp_path, travel=lists, a=random.normal(size=300), spend=spend))) > 0.9
    )


@pytest.mark.parametrize(("spread", "lowest", "highest"), [(5, 0.85, 1), (0, -0.05, 0.05)])
def test_thousands_of_categories_are_used_and_not_memorised(
    tmp_path, random, spread, lowest, highest
):
    town = random.integers(0, 1200, 7000)
    y = random.normal(0, spread, 1200)[town] + random.normal(size=7000)
    run = suggested(
        csv(tmp_path, town=[f"Town {n}" for n in town], a=random.normal(size=7000), y=y)
    )
    assert lowest < score(run) < highest
    fitted = judge(run.model(), run.dataset, run.dataset.rows(TRAIN)).score
    assert fitted < score(run) + 0.1


@pytest.mark.parametrize("coding", ["careful", "rich"])
@pytest.mark.parametrize("column", ["area", "price"])
def test_one_wild_cell_is_named_and_does_no_harm_in_any_part(tmp_path, random, coding, column):
    area = random.uniform(40, 200, 300).round()
    clean = {
        "area": area,
        "age": random.normal(size=300),
        "price": 3 * area + random.normal(0, 9, 300),
    }
    parts = suggested(csv(tmp_path, **clean)).dataset.parts
    for part in range(3):
        row = np.flatnonzero(parts == part)[0]
        wild = np.where(np.arange(300) == row, 999_999, clean[column])
        run = suggested(csv(tmp_path, **clean | {column: wild}), coding=coding)
        assert score(run) > 0.9
        assert f"999999 in row {row + 1}" in " ".join(run.dataset.notices)


def test_two_columns_that_matter_are_found_among_hundreds(tmp_path, random):
    x = random.normal(size=(400, 400)).round(2)
    y = x[0] + np.abs(x[1]) + random.normal(0, 0.1, 400)
    assert score(suggested(csv(tmp_path, **{f"g{n}": v for n, v in enumerate(x)}, y=y))) > 0.6


def test_a_long_tail_and_a_rare_flag_are_not_wild(random):
    for values in (
        random.lognormal(0, 2, 5000),
        np.r_[np.zeros(999), 1],
        np.r_[np.zeros(990), 1:11],
    ):
        for low, high in (Limits.fit(values).tame, target_bounds(values)):
            assert low <= values.min() <= values.max() <= high


@pytest.mark.parametrize(
    ("column", "value", "count"), [("price", -999, 15), ("price", 4500, 1), ("area", -9999, 12)]
)
def test_a_marker_for_gaps_or_a_slipped_digit_is_named(tmp_path, random, column, value, count):
    area = random.uniform(40, 200, 300).round()
    columns = {
        "area": area,
        "age": random.normal(size=300),
        "price": 3 * area + random.normal(0, 9, 300),
    }
    columns[column][7 : 7 + count] = value
    run = suggested(csv(tmp_path, **columns))
    assert score(run) > 0.85
    assert f"{value} in row 8" in " ".join(run.dataset.notices)


def test_a_far_value_that_many_rows_have_is_kept(tmp_path, random):
    dose = np.where(np.arange(1200) % 100, random.random(1200), 500)
    y = dose / 5 + random.normal(size=1200)
    assert (
        score(suggested(csv(tmp_path, x=random.normal(size=1200), dose=dose, y=y), split_by="rows"))
        > 0.9
    )


def test_a_column_that_is_constant_in_training_is_ignored(tmp_path, random):
    a = random.normal(size=(2, 200))
    test = csv(tmp_path, "test.csv", a=a[1], rare=[5000] * 5 + [0] * 195, y=3 * a[1] + a[0] / 9)
    train = csv(tmp_path, a=a[0], rare=[0] * 200, y=3 * a[0] + a[1] / 9)
    assert score(suggested(train, test_file=str(test), coding="careful")) > 0.95


def test_linear_regression_stays_linear_under_rich_coding(tmp_path, random):
    a, b = random.lognormal(size=300).round(3), random.integers(0, 9, 300)
    y = np.sqrt(a) + b**2 + random.normal(size=300)
    dataset = (run := suggested(csv(tmp_path, a=a, b=b, y=y))).dataset
    x, train = np.c_[a, b, np.ones(300)], dataset.rows(TRAIN)
    expected = (x @ np.linalg.lstsq(x[train], y[train])[0]).clip(min=dataset.targets.lowest)
    answers = fit_of(run, "linear_regression").answers(dataset.x)
    assert answers[:, 0] == pytest.approx(expected, abs=1e-3)


def test_careful_coding_of_a_tidy_table_is_plain(tmp_path, random):
    path = csv(
        tmp_path,
        a=random.normal(size=99),
        b=random.choice(["u", "v"], 99),
        y=random.normal(size=99),
    )
    plain, careful = (suggested(path, coding=coding).dataset for coding in ("plain", "careful"))
    assert np.array_equal(plain.x, careful.x)


@pytest.fixture
def everything(tmp_path, random):
    """A run with every kind of input, and a target that is often close to zero."""

    def columns(rows):
        a = random.normal(size=rows).round(3)
        return {
            "when": [spell_time(day) for day in (19_000 + random.integers(0, 9600, rows) / 12)],
            "a": np.where(random.random(rows) < 0.1, "", a),
            "hour": random.integers(0, 24, rows),
            "shop": random.integers(0, 90, rows),
            "town": [f"T{n}" for n in random.integers(0, 150, rows)],
            "colour": random.choice(["red", "blue", "NA"], rows),
            "tags": ["; ".join(random.choice(["a+b", "c d", "É", "f"], 2)) for _ in range(rows)],
            "cost": np.exp(2 * a + random.normal(0, 0.1, rows)).round(4),
        }

    fresh = columns(200)
    fresh["a"][:2], fresh["town"][2], fresh["shop"][3], fresh["when"][4] = (
        ["1e6", "-200"],
        "?",
        95,
        "",
    )
    run = suggested(csv(tmp_path, **columns(1500)), split_by="rows")
    return (
        run,
        fresh,
        read_table(
            csv(tmp_path, "new.csv", **fresh), Reading(), like=Schema.of(run.dataset.source)
        ),
    )


def test_onnx_a_saved_run_and_a_typed_row_agree_and_are_never_negative(tmp_path, everything):
    run, fresh, table = everything
    model = run.model()
    kinds = [
        (each.kind, bool(getattr(each, "effects", ()))) for each in model.signature.inputs.inputs
    ]
    assert {("moment", False), ("tamed", True), ("category", True), ("ticks", False)} < set(kinds)
    answers = predict(model, table).answers
    assert answers.min() == 0
    given = {
        "numbers": np.array([table[name].values for name in ("a", "hour", "shop")], np.float32).T,
        "categories": np.array([fresh[name] for name in ("town", "colour", "tags")], object).T,
        "times": times_of(table["when"]).days[:, None],
    }
    (exported,) = onnxruntime.InferenceSession(onnx_model(model)).run(None, given)
    assert exported == pytest.approx(answers, abs=2e-3)
    typed = predict_row(model, {name: str(fresh[name][9]) for name in model.signature.inputs.names})
    assert typed.answers[0] == pytest.approx(answers[9], abs=1e-4)
    save_run(run, tmp_path / "a.nnp")
    assert np.array_equal(read_run(tmp_path / "a.nnp").dataset.x, run.dataset.x)
    assert run.final_scores()["test"]["r2"] == pytest.approx(score(run), abs=1e-4)


def test_held_out_rows_have_no_say_in_the_coding(everything):
    run, dataset = everything[0], everything[0].dataset
    is_held_out = dataset.parts != TRAIN
    first = np.flatnonzero(~is_held_out)[0]
    blanked = dataset.source.keep(np.where(is_held_out, first, np.arange(len(is_held_out))))
    again = Dataset.prepare(blanked, run.experiment.data, dataset.parts)
    assert again.inputs.model_dump() == dataset.inputs.model_dump()
