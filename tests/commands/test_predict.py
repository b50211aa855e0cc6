import csv
import io
import subprocess
import sys

import numpy as np
import pytest
from helpers import flowers_csv, write

from engine.common.errors import InputError
from engine.files.saved_run import read_run
from engine.predicting.files import predict_file, predict_row


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def flowers(playground, tmp_path):
    playground("train", "--data", write(tmp_path, flowers_csv()), "--epochs", 60, "-o", "a.nnp")
    return lambda text, *options: playground(
        "predict", "a.nnp", write(tmp_path, text, "new.csv"), *options
    )


def test_columns_are_matched_by_name_and_extra_ones_carried_along(flowers):
    rows = rows_of(flowers("note;Colour;length;prediction\n007;red;0,1;mine\nx y;white;4,2;\n").out)
    assert list(rows[0]) == [
        "note",
        "Colour",
        "length",
        "prediction",
        "prediction (2)",
        "p(daisy)",
        "p(poppy)",
        "p(rose)",
    ]
    assert [list(row.values())[:5] for row in rows] == [
        ["007", "red", "0,1", "mine", "daisy"],
        ["x y", "white", "4,2", "", "rose"],
    ]
    assert sum(map(float, list(rows[0].values())[5:])) == pytest.approx(1, abs=1e-6)


def test_a_missing_column_is_named(flowers):
    outcome = flowers("colour,width\nred,1\n")
    assert (outcome.status, outcome.out) == (2, "")
    assert "needs “length”" in outcome.err


def test_strange_values_get_a_prediction_and_a_notice(flowers):
    outcome = flowers("length,colour\n0.1,green\n90,red\n,red\n")
    assert all(row["prediction"] for row in rows_of(outcome.out))
    assert "“length” is “90” in row 2, far outside the training range" in outcome.err
    assert "“colour” is “green” in row 1, which training never saw" in outcome.err
    assert "Filled 1 gap" in outcome.err


def test_a_threshold_answers_not_sure(flowers):
    rows = rows_of(flowers("length,colour\n-1,red\n1,red\n", "--threshold", 0.95).out)
    assert [row["prediction"] for row in rows] == ["daisy", "not sure"]


def test_text_cannot_become_a_formula(flowers):
    rows = rows_of(
        flowers('length,colour,=a\n-1.5,red,=1+1\n2,red,@x\n2,red,-2+3\n2,red,"+cmd|x"\n').out
    )
    assert [row["'=a"] for row in rows] == ["'=1+1", "'@x", "'-2+3", "'+cmd|x"]
    assert rows[0]["length"] == "-1.5"


def test_the_rows_are_never_written_over(flowers):
    assert flowers("length,colour\n1,red\n", "-o", "new.csv").status == 2


def test_a_new_process_predicts_identically(flowers, tmp_path):
    command = [sys.executable, "-m", "playground", "predict", "a.nnp", "data.csv"]
    here = predict_file(read_run(tmp_path / "a.nnp").model(), tmp_path / "data.csv")
    assert subprocess.check_output(command, cwd=tmp_path).decode() == b"".join(here.csv()).decode()
    written = np.array(
        [row["p(rose)"] for row in rows_of(b"".join(here.csv()).decode())], np.float32
    )
    assert np.array_equal(written, here.prediction.answers[:, 2].astype(np.float32))


def test_several_targets_come_in_their_own_units(playground, tmp_path):
    lines = "".join(f"{x},{1000 + 50 * x},{-x / 100}\n" for x in np.linspace(0, 9, 80))
    data = write(tmp_path, "x,big,small\n" + lines)
    playground(
        "train",
        "--data",
        data,
        "--target",
        "big",
        "--target",
        "small",
        "--set=layers=[]",
        "--set=data.coding=careful",
        "-o",
        "a.nnp",
    )
    (row,) = rows_of(playground("predict", "a.nnp", write(tmp_path, "x\n4\n", "new.csv")).out)
    assert (float(row["prediction(big)"]), float(row["prediction(small)"])) == pytest.approx(
        (1200, -0.04), rel=0.02
    )


def test_columns_with_no_header_are_not_matched_by_guesswork(playground, tmp_path):
    lines = [f"{n % 2},{n % 2 + n / 99},{n * n / 7},{n * n % 11 / 3},same" for n in range(40)]
    playground(
        "train", "--data", write(tmp_path, "\n".join(lines)), "--target", "column1", "-o", "a.nnp"
    )
    assert len(rows_of(playground("predict", "a.nnp", "data.csv").out)) == 40
    shifted = write(tmp_path, "1.2,3.4,5.6,7\n2.2,3.1,5.2,7\n", "new.csv")
    assert "cannot be matched" in playground("predict", "a.nnp", shifted).err


def test_inspect_shows_how_a_file_is_read(playground, tmp_path):
    data = write(tmp_path, "t;temp;region\n1;28,7;NA\n2;28,95;EU\n3;-200;AS\n")
    assert playground("inspect", data, "--json", "--set", "data.missing=-200").json == {
        "rows": 3,
        "columns": [
            {"name": "t", "kind": "number", "missing": 0, "mean": 2},
            {"name": "temp", "kind": "number", "missing": 1, "mean": pytest.approx(28.825)},
            {"name": "region", "kind": "category", "missing": 0},
        ],
    }
    assert "3 rows" in playground("inspect", data).out
    assert "takes a data file" in playground("inspect", tmp_path / "a.nnp").err


def test_new_rows_are_read_with_the_runs_decimal_mark_and_unit(playground, tmp_path):
    lines = "".join(
        f"{900 + 37 * n:,};{n % 7},5 kg;{n * n % 11},25\n".replace(",", ".", 900 + 37 * n > 999)
        for n in range(40)
    )
    playground(
        "train", "--data", write(tmp_path, "price;weight;y\n" + lines), "--epochs", 3, "-o", "a.nnp"
    )
    rows = rows_of(
        playground(
            "predict", "a.nnp", write(tmp_path, "price\tweight\n1.477\t3\n1477\t3\n", "new.csv")
        ).out
    )
    assert rows[0]["prediction"] == rows[1]["prediction"]
    assert (
        "is in lb here"
        in playground("predict", "a.nnp", write(tmp_path, "price,weight\n9,3 lb\n", "new.csv")).err
    )


@pytest.mark.parametrize(
    ("text", "separator", "decimal"),
    [
        ("length;colour\n1,5;red\n", ";", ","),
        ("length\tcolour\n1,5\tred\n", ";", ","),
        ("length;colour\n1.5;red\n", ";", "."),
        ('length,colour\n"1,5",red\n', ",", ","),
        ("length,colour\n1.5,red\n", ",", "."),
    ],
)
def test_programs_get_plain_csv_and_spreadsheets_the_files_own_marks(
    flowers, tmp_path, text, separator, decimal
):
    assert rows_of(flowers(text).out)[0]["p(poppy)"][1] == "."
    (run,) = tmp_path.glob("*.nnp")
    predicted = predict_file(read_run(run).model(), write(tmp_path, text, "new.csv"))
    (row,) = csv.DictReader(
        io.StringIO(b"".join(predicted.csv_in_own_marks()).decode()), delimiter=separator
    )
    assert row["length"] == f"1{decimal}5"
    assert row["p(poppy)"][1] == decimal


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_typed_number_is_never_guessed_to_be_in_thousands(playground, tmp_path, mark, other):
    rows = "".join(f"{n}{mark}5;{n % 2}\n" for n in range(40))
    playground("train", "--data", write(tmp_path, f"x;y\n{rows}"), "--epochs", "1", "-o", "a.nnp")
    run = read_run(tmp_path / "a.nnp")

    def answer(typed):
        return predict_row(run.model(), {"x": typed}).answers.tolist()

    assert answer(f"8{mark}125") == answer(f"8{other}1250") != answer("8125")
    with pytest.raises(InputError, match=f"Type 8{mark}125 or 8125"):
        answer(f"8{other}125")
