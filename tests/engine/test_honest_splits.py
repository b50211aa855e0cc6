"""No held-out row has a twin in training: in the split, the folds, an edit or a saved run."""

import numpy as np
import pytest
from helpers import start, trained
from scipy.ndimage import gaussian_filter
from tables import days, noise, panel, patients, reordered, repeated, shuffled, walks, write_table

from engine.comparing.studies import amount_study
from engine.comparing.trials import Trial
from engine.data.folds import deal_folds
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments import editing
from engine.files.preset import parse_preset, preset_text
from engine.files.saved_run import read_run, save_run
from engine.training.edits import apply_edit
from engine.training.setup import Setup

COUNT = np.arange(300)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def load(tmp_path):
    def load(columns, test=None, **keys):
        if test:
            keys["test_file"] = str(write_table(tmp_path, test, "test.csv"))
        return start(data={"file": str(write_table(tmp_path, columns)), **keys})

    return load


def shared(values, parts):
    """How many rows have a value that an earlier part has too."""
    return sum(np.isin(values[parts == p], values[parts < p]).sum() for p in (VALIDATION, TEST))


def edited(run, **changes):
    return apply_edit(run, editing.change(run.experiment, "data", **changes))


@pytest.mark.parametrize(
    "stamp",
    [
        {"id": COUNT},
        {"receipt": COUNT * 7919 % 100_003},
        {"note": [f"entry {n}" for n in COUNT]},
        {"saved": days(COUNT)},
        {"timestamp": 1.6e9 + COUNT / 4},
    ],
    ids=lambda stamp: next(iter(stamp)),
)
def test_an_id_or_a_time_does_not_make_copies_differ(load, random, stamp):
    dataset = load(stamp | repeated(random)).dataset
    rows = dataset.table["a"].values + 10 * dataset.table["b"].values
    assert shared(rows, dataset.parts) == 0
    assert np.bincount(dataset.parts).min() >= 20


def test_rows_that_agree_by_chance_are_all_kept(load, random):
    shop, price = random.integers(3, size=2000), random.integers(100, 1500, 2000) / 100
    sales = (100 * shop - price + 0.4 * noise(random, 2000)).round()
    columns = {"date": days(np.arange(2000)), "shop": shop, "price": price, "sales": sales}
    assert len(load(columns).dataset.parts) == 2000


def test_a_table_to_look_up_is_not_made_of_copies(load, random):
    town = random.integers(30, size=300)
    dataset = load({"town": [f"t{n}" for n in town], "y": noise(random, 30)[town]}).dataset
    assert set(town[dataset.parts == TEST]) <= set(town[dataset.parts == TRAIN])


@pytest.mark.parametrize(("seen", "left"), [(50, [200, 100]), (250, [250, 50])])
def test_a_test_file_shares_no_row_with_training(load, random, seen, left):
    rows = {"a": noise(random), "b": noise(random), "y": noise(random)}
    test = {"id": COUNT[: seen + 50] + 900} | reordered(rows, slice(250 - seen, None))
    dataset = load({"id": COUNT[:250]} | reordered(rows, slice(250)), test).dataset
    assert shared(dataset.table["a"].values + 10 * dataset.table["b"].values, dataset.parts) == 0
    assert np.bincount(dataset.parts == TEST).tolist() == left
    assert any(notice.startswith("Left out") and str(seen) in notice for notice in dataset.notices)


@pytest.mark.parametrize(
    ("is_test", "words"),
    [
        (np.arange(360) >= 297, "on new patients"),
        (np.arange(360) % 6 == 0, "on the given test rows"),
    ],
)
def test_a_test_file_is_said_to_be_of_new_patients_only_if_it_is(load, random, is_test, words):
    columns = patients(random)
    dataset = load(reordered(columns, ~is_test), reordered(columns, is_test)).dataset
    assert dataset.split.rule.measures(TEST) == words
    is_apart = not shared(dataset.table["patient_id"].values, dataset.parts)
    assert is_apart == (words == "on new patients")


def pictures(folder, x):
    np.savez(folder / "x.npz", x=x.clip(0, 255).astype(np.uint8), y=np.arange(len(x)) % 2)
    return start(data={"file": str(folder / "x.npz")}).dataset


@pytest.mark.parametrize("shift", [0, 1])
def test_the_frames_of_a_burst_share_a_part(tmp_path, random, shift):
    scenes = 128 + 500 * gaussian_filter(random.normal(size=(120, 36, 36)), (0, 4, 4))
    frames = [scenes[:, n % 2 * shift :, n // 2 * shift :][:, :32, :32] + 6 * n for n in range(4)]
    x = np.concatenate(frames) + random.normal(0, 4, (480, 32, 32))
    dataset = pictures(tmp_path, x)
    assert shared(np.arange(480) % 120, dataset.parts) == 0
    assert len(set(dataset.split.copies)) == 120


def test_digits_that_are_merely_alike_are_not_copies(tmp_path):
    digits = start(data={"builtin": "digits"}).dataset
    x = digits.inputs.raw(digits.table).reshape(-1, 8, 8)
    assert pictures(tmp_path, x * 255 / x.max()).split.copies is None


def test_drawings_that_are_merely_alike_are_not_copies(tmp_path, random):
    x = random.integers(60, size=(120, 12, 12))
    x[np.arange(120), np.arange(120) % 12] = 255
    assert pictures(tmp_path, x).split.copies is None


def test_time_goes_forwards_in_the_parts_and_in_the_folds(load, random):
    dataset = load(shuffled(random, panel(random))).dataset
    column = dataset.table["date"]
    dates, folding = np.array([*map(column.text, column.values)]), deal_folds(dataset, 4, 0)
    assert [len(set(dates[dataset.parts == part])) for part in range(3)] == [24, 8, 8]
    for parts in (dataset.parts, *(folding.parts(fold, 0.25) for fold in range(4))):
        assert max(dates[parts == TRAIN]) < min(dates[parts == VALIDATION])
        assert max(dates[parts == VALIDATION]) < min(dates[parts == TEST])
    assert max(dates[folding.held_out(3)]) < min(dates[dataset.parts == TEST])


def test_folds_and_studies_take_whole_groups(load, random):
    run = load(shuffled(random, patients(random)))
    who, folding = run.dataset.table["patient_id"].values, deal_folds(run.dataset, 4, 0)
    assert folding.sizes.tolist() == [72] * 4
    assert all(shared(who, folding.parts(fold, 0.25)) == 0 for fold in range(4))
    assert len(deal_folds(run.dataset, None, 0).sizes) == 48
    for trial in amount_study(run.setup).trials:
        learnt = who[trial.parts == TRAIN]
        assert len(set(learnt)) == -(-len(learnt) // 6)


def test_no_fold_is_scored_on_a_copy_of_an_earlier_row(load, random):
    dataset = load({"date": days(COUNT)} | repeated(random, 100)).dataset
    rows, folding = dataset.table["a"].values, deal_folds(dataset, 3, 0)
    for fold in range(len(folding.sizes)):
        assert not np.isin(rows[folding.held_out(fold)], rows[folding.parts(fold) == TRAIN]).any()


@pytest.mark.parametrize(
    "make", [patients, panel, walks, repeated, lambda r: {"date": days(COUNT)} | repeated(r)]
)
def test_presets_runs_and_trials_keep_the_split(load, random, tmp_path, make):
    run = load(make(random))
    text = preset_text(run.setup, tmp_path)
    assert f'split_by = "{run.dataset.split.rule.by}"' in text
    save_run(run, tmp_path / "run.nnp")
    opened = read_run(tmp_path / "run.nnp")
    for dataset in (
        Setup.load(parse_preset(text.encode(), tmp_path)).dataset,
        opened.dataset,
        edited(edited(opened, seed=1), seed=0).dataset,
        Trial.of(opened.setup, {"data.scaling": "range"}).setup().dataset,
    ):
        assert dataset.split.rule == run.dataset.split.rule
        assert np.array_equal(dataset.parts, run.dataset.parts)
        assert np.array_equal(dataset.source_rows, run.dataset.source_rows)
    folds = [deal_folds(each.dataset, 3, 0).folds for each in (run, opened)]
    assert np.array_equal(*folds)


def test_a_model_does_not_carry_the_names_of_the_groups(load, random):
    assert "P017" not in load(patients(random)).dataset.signature.model_dump_json()


def test_a_preset_of_format_1_splits_as_it_did(random, tmp_path):
    write_table(tmp_path, {"date": days(COUNT // 2)} | reordered(repeated(random), COUNT // 2))
    experiment = parse_preset(b'format = 1\n[data]\nfile = "data.csv"', tmp_path)
    parts = Setup.load(experiment).dataset.parts
    assert (
        "".join(map(str, parts[:60]))
        == "000000000022000000000000001100222222000000000000111100000000"
    )


def test_training_starts_again_if_rows_could_move_or_have_become_copies(load, random):
    run = trained(load(patients(random)), 1)
    fewer = edited(run, inputs=("m0", "m1"))
    assert fewer.has_trained
    assert np.array_equal(fewer.dataset.parts, run.dataset.parts)
    assert not edited(run, split_by="rows").has_trained

    run = trained(load({"c": noise(random)} | repeated(random)), 1)
    copied = edited(run, inputs=("a", "b"))
    assert not copied.has_trained
    assert shared(copied.dataset.table["a"].values, run.dataset.parts) > 50
    assert shared(copied.dataset.split.copies, copied.dataset.parts) == 0
