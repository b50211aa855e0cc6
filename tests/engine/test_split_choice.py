"""Which split a table gets when the user gives only a file."""

import numpy as np
import pytest
from tables import (
    days,
    grid,
    noise,
    panel,
    patients,
    related,
    shuffled,
    sorted_by,
    stores,
    walk,
    walks,
    write_table,
)

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.sources import load_table

COUNT = np.arange(300)


def prepare(folder, columns, **keys):
    data = Data.parse({"file": str(write_table(folder, columns)), **keys})
    return Dataset.prepare(load_table(data), data)


def with_classes(columns):
    return columns | {"y": np.where(columns["y"] > np.median(columns["y"]), "up", "down")}


def with_kinds(random):
    kind = random.integers(6, size=300)
    columns = {name: (values + 4 * kind).round(3) for name, values in related(random).items()}
    return {"kind": np.array(list("uvwxyz"))[kind], **columns}


def curves(x):
    return {"x": x.round(4), "z": np.cos(x).round(4), "y": np.sin(x).round(4)}


GROUPS = {
    **{
        name: lambda r, name=name: shuffled(r, patients(r, name, int, likeness=0))
        for name in ("subject", "customer_id", "user", "PatientNo", "Kunden-Nr", "order_id", "ID")
    },
    "who": lambda r: patients(r, "who", likeness=0),
    "column": lambda r: shuffled(r, patients(r, "column", lambda n: 1000 + 7 * n)),
    "name": lambda r: patients(r, "name", lambda n: "abcdefgh"[n // 8] + "ijklmnop"[n % 8]),
    "v": lambda r: patients(r, "v", int, likeness=0),
    "participant": lambda r: {"date": days(np.arange(360) % 6)} | patients(r, "participant"),
}
TIMES = {
    "walks": (walks, ()),
    "short walks": (lambda r: walks(r, 100), ()),
    "noisy walks": (lambda r: {k: v + 0.5 * noise(r) for k, v in walks(r).items()}, ()),
    "walks as classes": (lambda r: with_classes(walks(r, 1000)), ()),
    "walks with a counter": (lambda r: {"x": COUNT} | walks(r), ()),
    "walks with an index": (lambda r: shuffled(r, {"index": COUNT} | walks(r)), ("index",)),
    "walks with steps": (lambda r: shuffled(r, {"t": COUNT / 10} | walks(r)), ("t",)),
    "a walk over days": (lambda r: {"day": COUNT, "y": walk(r)}, ("day",)),
    "dates": (lambda r: shuffled(r, {"date": days(COUNT)} | related(r)), ("date",)),
    "dates in order": (lambda r: {"sold": days(COUNT**2 // 50)[::-1]} | related(r), ("sold",)),
    "dates that matter": (lambda r: shuffled(r, {"z": days(COUNT**2 // 50)} | walks(r)), ("z",)),
    "unix time": (lambda r: {"timestamp": 16 * 10**8 + COUNT**2} | related(r), ("timestamp",)),
    "a panel": (lambda r: shuffled(r, panel(r)), ("date",)),
    "a panel of years": (lambda r: panel(r, "year", lambda n: n + 1980), ("year",)),
    "year and month": (
        lambda r: shuffled(r, {"month": COUNT % 12 + 1, "year": COUNT // 12 + 1990} | walks(r)),
        ("year", "month"),
    ),
    "months under any name": (
        lambda r: {"rok": COUNT // 12 + 1990, "miesiac": COUNT % 12 + 1} | walks(r),
        (),
    ),
    "date and time": (
        lambda r: (
            {"Time": [f"{n % 144 // 6:02}:{n % 6}0" for n in COUNT], "Date": days(COUNT // 144)}
            | walks(r)
        ),
        ("Date", "Time"),
    ),
    "a birth date too": (
        lambda r: {"born": days(-r.integers(9999, size=300)), "seen": days(COUNT)} | related(r),
        ("seen",),
    ),
}
ROWS = {
    "independent": related,
    "sorted by an input": lambda r: {"id": COUNT} | sorted_by(related(r), "size"),
    "sorted, with little noise": lambda r: sorted_by(related(r, spread=0.02), "size"),
    "sorted by the target": lambda r: sorted_by(related(r), "y"),
    "sorted by class": lambda r: sorted_by(with_classes(related(r)), "y", "size"),
    "classes sorted by an input": lambda r: sorted_by(with_classes(related(r)), "size"),
    "sorted by a category": lambda r: sorted_by(with_kinds(r), "kind"),
    "sorted twice": lambda r: sorted_by(with_kinds(r), "kind", "size"),
    "a grid": grid,
    "even curves": lambda r: curves(COUNT / 30),
    "uneven curves": lambda r: curves(np.sort(r.uniform(0, 10, 300))),
    "a curve over t": lambda r: {"t": COUNT / 30, "y": np.sin(COUNT / 30) + 0.1 * noise(r)},
    "a birth date": lambda r: {"DateOfBirth": days(COUNT)} | related(r),
    "an unrelated date": lambda r: {"joined": days(r.integers(999, size=300))} | related(r),
    "a model year": lambda r: {"year": (n := r.integers(1995, 2020, 300)), "y": n + noise(r)},
    "hours": lambda r: {"hour": COUNT % 24, "a": noise(r), "y": np.sin(COUNT % 24 / 4) + noise(r)},
    "school subjects": lambda r: {"subject": r.choice(["art", "law", "maths"], 300)} | related(r),
    "counts": lambda r: {"customers": r.integers(40, size=300)} | related(r),
    "a rounded measurement": lambda r: (
        {"mm": ((c := related(r))["size"] * 8).round(), "z": c["size"] + 0.1 * noise(r)} | c
    ),
}


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", GROUPS)
def test_a_repeating_id_keeps_its_rows_in_one_part_and_is_no_input(tmp_path, random, name):
    dataset = prepare(tmp_path, GROUPS[name](random))
    assert (dataset.split.rule.by, dataset.split.rule.group) == ("group", name)
    assert name not in dataset.input_names
    assert len(set(zip(dataset.table[name].values, dataset.parts, strict=True))) == 60
    assert np.bincount(dataset.parts).tolist() == [216, 72, 72]


def test_a_few_people_with_their_own_measurements_and_a_noisy_target_are_groups(tmp_path, random):
    who = COUNT % 8
    own = {name: (noise(random)[who] + 0.05 * noise(random)).round(3) for name in "abcy"}
    people = {"navn": np.array(list("stuvwxyz"))[who]} | own
    assert prepare(tmp_path, people).split.rule.group == "navn"


def test_a_few_labels_that_each_have_a_target_of_their_own_are_groups(tmp_path, random):
    people = {"navn": np.array(list("abcdefgh"))[COUNT % 8], "y": noise(random)[COUNT % 8]}
    assert prepare(tmp_path, {"a": noise(random)} | people).split.rule.group == "navn"


@pytest.mark.parametrize("name", TIMES)
def test_rows_that_follow_one_another_are_split_by_time(tmp_path, random, name):
    make, columns = TIMES[name]
    rule = prepare(tmp_path, make(random)).split.rule
    assert (rule.by, rule.time) == ("time", columns)


@pytest.mark.parametrize("name", ROWS)
def test_other_tables_are_shuffled(tmp_path, random, name):
    assert prepare(tmp_path, ROWS[name](random)).split.rule.by == "rows"


@pytest.mark.parametrize(
    ("name", "spell"),
    [("Store", int), ("store_id", int), ("town", "T{:02}".format), ("kiosk", int)],
)
def test_a_code_stays_an_input(tmp_path, random, name, spell):
    dataset = prepare(tmp_path, stores(random, name, spell))
    assert (dataset.split.rule.by, dataset.input_names) == ("rows", (name, "temp"))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "on new patients"),
        ({"group": "ward"}, "on new “ward” groups"),
        ({"time": "date"}, "on later dates"),
        ({"split_by": "time"}, "on later dates"),
        ({"split_by": "rows", "group": "patient_id"}, "on new rows"),
    ],
)
def test_the_settings_overrule_the_table(tmp_path, random, keys, words):
    columns = {"ward": np.arange(360) % 7, "date": days(np.arange(360))} | patients(random)
    assert prepare(tmp_path, columns, **keys).split.rule.measures() == words


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"split_by": "group"}, "No column looks like a repeating id"),
        ({"group": "sise"}, "data.group: There is no column “sise”. Did you mean “size”"),
        ({"time": "y"}, "both data.time and the target"),
        ({"group": "size", "time": "size"}, "both data.group and data.time"),
        ({"time": "side"}, "hold no date, time or number"),
        ({"group": "side"}, "too few values to split by group: 2, for 3 parts"),
        ({"task": "forecast", "split_by": "group"}, "always split by time"),
    ],
)
def test_a_split_that_cannot_be_made_is_explained(tmp_path, random, keys, message):
    with pytest.raises(InputError, match=message):
        prepare(tmp_path, {"side": ["left", "right"] * 150} | related(random), **keys)
