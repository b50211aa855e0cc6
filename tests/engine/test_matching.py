"""One value is one value, in the training, test and prediction files."""

from pathlib import Path

import numpy as np
import pytest
from helpers import start, write

from engine.common.errors import InputError
from engine.data.reading import read_table
from engine.data.reading.settings import Reading
from engine.files.saved_model import read_model
from engine.files.saved_run import read_run, save_run
from engine.predicting.files import predict_file, predict_row


def table(values, name="v"):
    cycle = (values[n % len(values)] for n in range(60))
    return f"{name}\tother\ty\n" + "".join(
        f"{value}\t{n % 7}.5\t{n * n % 13}.25\n" for n, value in enumerate(cycle)
    )


@pytest.fixture
def answers(tmp_path):
    """For a column with these training values, the answers for some lists of new values."""

    def answers(training, *new_columns, name="v", encoding="utf-8"):
        path = write(tmp_path, table(training, name).encode(encoding))
        save_run(start(data={"file": str(path), "inputs": [name, "other"]}), tmp_path / "a.nnp")
        model, found = read_model(tmp_path / "a.nnp"), []
        for values in new_columns:
            text = f"{name}\tother\n" + "".join(f"{value}\t1.5\n" for value in values)
            new = write(tmp_path, text.encode(encoding), "new.csv")
            found.append(predict_file(model, new).prediction.answers[:, 0].tolist())
        return found

    return answers


RATES = [f"{2 + n * 0.7:.1f}" for n in range(40)]


@pytest.mark.parametrize(
    ("training", "usual", "other"),
    [
        (["1", "0"], ["1", "0", "1"], ["TRUE", "false", "Yes"]),
        (["True", "False"], ["True", "False"], ["1", "0.0"]),
        (["yes", "no"], ["yes", "no", "yes"], ["Y", "N", "WAHR"]),
        (["x", ""], ["x", ""], ["TRUE", "FALSE"]),
        (["02134", "10001", "07030"], ["02134", "10001", "07030"], ["2134", "10001.0", "007030"]),
        (["1", "2", "more"], ["1", "2"], ["1.0", "02"]),
        (RATES, ["20", "3.5"], ["20%", "3.5 %"]),
        ([f"{n / 100}" for n in range(2, 30)], ["0.2", "0.05"], ["20%", "5%"]),
        ([f"{rate}%" for rate in RATES], ["20%", "5%"], ["20", "5"]),
        ([f"{rate}%" for rate in RATES], ["20%", "5%"], ["0.2", "0.05"]),
        ([f"{rate}K" for rate in RATES], ["20K", "5.5K"], ["20000", "0.0055M"]),
        ([f"{rate}K" for rate in RATES], ["20K", "5.5K"], ["20", "5.5"]),
        ([f"{rate}K" for rate in RATES], ["20K", "5.5K"], ["20000", "5500"]),
        (["0", "00", "red"], ["0", "00"], ["0", "00"]),
        ([f"{n}000" for n in range(500, 1500, 20)], ["830500", "1250000"], ["830.5k", "1.25M"]),
    ],
)
def test_another_spelling_gets_the_same_answer(answers, training, usual, other):
    expected, found = answers(training, usual, other)
    assert found == pytest.approx(expected)
    assert expected[0] != expected[1]


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        ([n / 4 for n in range(20)], ["3%"], "“3%” in “v” is unclear"),
        (["1", "2", "3"], ["TRUE", "FALSE"], "holds numbers, but line 2 has “TRUE”"),
    ],
)
def test_a_value_that_cannot_be_matched_is_refused(answers, training, new, message):
    with pytest.raises(InputError, match=message):
        answers(training, new)


def test_f_is_not_false_among_other_letters(answers):
    (female, male), (false, _) = answers(["F", "M"], ["F", "M"], ["FALSE", "M"])
    assert false not in (female, male)


def test_new_rows_are_read_in_the_code_page_of_training(answers):
    towns = ["A Coruña", "Cádiz", "Málaga", "León"]
    (found,) = answers(towns, [*towns[:2], "Lugo"], name="población", encoding="cp1252")
    assert len(set(found)) == 3


def test_new_rows_may_be_unicode_whatever_training_was(tmp_path):
    path = write(tmp_path, table(["Köln", "Zürich"], "größe").encode("cp1252"))
    model = start(data={"file": str(path), "encoding": "cp1252"}).model()
    new = write(tmp_path, "größe,other\nKöln,1\nZürich,1\n", "new.csv")
    assert predict_file(model, new).prediction.notices == ()


def numbers(tmp_path, cells, encoding="utf-8"):
    text = "n\tv\n" + "".join(f"{n % 3}\t{cell}\n" for n, cell in enumerate(cells))
    column = read_table(write(tmp_path, text.encode(encoding)), Reading())["v"]
    return column.values.tolist() if column.kind == "number" and not column.refusal else None


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.25M", "830.5K", "12", "$2.5bn"], [1_250_000, 830_500, 12, 2.5e9]),
        (["273.5K", "300K"], [273.5, 300]),
        ([f"{n}{letter}" for n in range(1, 9) for letter in "BK"], None),
        (["1.5m", "2.5m"], [1.5, 2.5]),
        (["5K", "10K"], None),
        (["12%", "14.5", "9%", "20"], [12, 14.5, 9, 20]),
        ([f"€{n}" for n in range(1500, 1520)], list(range(1500, 1520))),
        ([f"Ł{n}" for n in range(2550, 2570)], list(range(2550, 2570))),
        ([f"≤{n}" for n in range(20)], None),
    ],
)
def test_what_is_written_around_numbers(tmp_path, cells, expected):
    assert numbers(tmp_path, cells) == (expected and pytest.approx(expected))


def test_a_sign_costs_nothing_in_whichever_code_page_is_guessed(tmp_path):
    assert numbers(tmp_path, [f"£{n}" for n in range(900, 999)], "cp1252") == [*range(900, 999)]


def test_one_abbreviation_among_very_many_numbers_is_found(tmp_path):
    cells = [*map(str, range(1, 9000, 2)), "1.5M", *map(str, range(0, 9000, 2))]
    assert max(numbers(tmp_path, cells)) == 1_500_000


def test_yes_and_no_in_mixed_spellings_are_two_labels(tmp_path):
    column = read_table(write(tmp_path, table(["yes", "no", "TRUE", "0", "yes", "no"])), Reading())
    assert column["v"].labels == ("no", "yes")
    assert len(read_table(write(tmp_path, table(list("fny"))), Reading())["v"].labels) == 3


def with_test_labels(tmp_path, training, test, **data):
    train, test = (
        write(tmp_path, table(labels, "label"), name)
        for labels, name in ((training, "train.csv"), (test, "test.csv"))
    )
    return start(data={"file": str(train), "test_file": str(test), **data}).dataset


@pytest.mark.parametrize(
    ("training", "test"),
    [(["<=50K", ">50K"], ["<=50K.", ">50K."]), (["0", "1"], ["no", "yes"]), (["N", "Y"], [0, 1])],
)
def test_test_labels_in_another_spelling_are_the_same_classes(tmp_path, training, test):
    dataset = with_test_labels(tmp_path, training, test, target="label")
    assert dataset.targets.classes == tuple(training)
    assert np.array_equal(dataset.y[60:], dataset.y[:60])


def test_test_labels_that_training_never_saw_are_named(tmp_path):
    with pytest.raises(InputError, match="have “Katze” in “label”, which training never sees"):
        with_test_labels(tmp_path, ["cat", "dog"], ["Katze", "dog"], target="label")
    listed = {"target": "label", "labels": ["cat", "dog", "eel"]}
    assert with_test_labels(tmp_path, ["cat", "dog"], ["eel"], **listed).y[-1] == 2


def test_a_run_of_format_1_reads_percentages_as_it_did(tmp_path):
    run = read_run(Path(__file__).parents[1] / "recorded/format-1/table.nnp")
    name = next(each.name for each in run.dataset.inputs.inputs if each.port == "numbers")
    row = dict.fromkeys(run.dataset.input_names, "")
    one, other = (predict_row(run.model(), row | {name: text}) for text in ("200%", "2"))
    assert np.array_equal(one.answers, other.answers)
