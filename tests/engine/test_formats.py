"""Every format gives the same table, and one that is not read is named."""

import datetime
import gzip
import io
import json
import pickle
import zipfile

import numpy as np
import openpyxl
import polars as pl
import pytest
from helpers import open_document, start, write
from scipy.io import savemat

from engine.common.errors import InputError
from engine.data.reading import read_table
from engine.data.reading.settings import Reading
from engine.data.split import TEST, VALIDATION

RECORDS = [
    {"size": 1.234, "town": "Docks", "sold": "yes"},
    {"size": None, "town": "Old Town", "sold": "no"},
    {"size": -3, "town": "Zürich, Ost", "sold": "yes"},
    {"size": 2500, "town": "Docks", "sold": "no"},
]
COLUMNS = {name: [row[name] for row in RECORDS] for name in RECORDS[0]}
EXPECTED = COLUMNS | {"size": ["1.234", "", "-3", "2500"]}
TABS = "1.234\tDocks\tyes\n?\tOld Town\tno\n-3\tZürich, Ost\tyes\n2500\tDocks\tno\n"
HEADER = "size\ttown\tsold\n"
ARFF = """% houses
@RELATION houses
@attribute size real
@attribute 'town' {Docks, 'Old Town', "Zürich, Ost"}
@attribute sold string
@data
1.234,Docks,yes
?,'Old Town',no
% a remark
-3,"Zürich, Ost",yes
{0 2500, 2 no}
"""


@pytest.fixture
def read(tmp_path):
    return lambda data, name="data.csv", **reading: read_table(
        write(tmp_path, data, name), Reading.parse(reading)
    )


def cells(table):
    table.check_usable(table.names)
    return {column.name: list(map(column.text, column.values)) for column in table.columns}


def written(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(*sheets, change=lambda *_: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(*book.worksheets)
    return written(book.save)


SAME_TABLE = {
    "records.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 4, "results": RECORDS}),
    "columns.json": json.dumps(COLUMNS),
    "pandas.json": json.dumps({n: dict(enumerate(column)) for n, column in COLUMNS.items()}),
    "index.json": json.dumps(dict(enumerate(RECORDS))),
    "split.json": json.dumps({"columns": [*COLUMNS], "data": [[*r.values()] for r in RECORDS]}),
    "rows.json": json.dumps([[*COLUMNS], *([*row.values()] for row in RECORDS)]),
    "lines.jsonl": "\r\n".join(map(json.dumps, RECORDS)).encode("utf-16"),
    "lines.txt": "\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "table.parquet": written(pl.DataFrame(COLUMNS, strict=False).write_parquet),
    "weka.arff": ARFF,
    "weka.txt": ARFF.replace("\n", "\r\n"),
    "download.zip": zipped(**{"README.txt": "Hello", "data/table.tsv": HEADER + TABS}),
    "orange.tab": HEADER + "c\td\td\n\t\tclass\n" + TABS,
    "orange-long.tab": HEADER + "continuous\tdiscrete\tyes no\n\t\t\n" + TABS,
    "orange-gap.tab": HEADER + "c\td\td\n\n\t\tclass\n" + TABS,
    "old-mac.arff": ARFF.replace("\n", "\r"),
    "no-units.txt": HEADER + "-\t\t-\n" + TABS,
    "orange-prefixes.tab": "C#size\tD#town\tcD#sold\n" + TABS,
    "dashes.txt": HEADER + "----\t----\t----\n" + TABS + "====\t====\t====\n",
    "markdown.md": "".join(
        f"| {line.replace(chr(9), ' | ')} |\n"
        for line in (HEADER + ":--\t---\t--:\n" + TABS).splitlines()
    ),
    "qualtrics.tsv": HEADER
    + 'Its size\tIts town\tSold\n"{""ImportId"":""Q1""}"\t"{""ImportId"":""Q2""}"\t\n'
    + TABS,
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_every_format_gives_the_same_table(read, name):
    assert cells(read(SAME_TABLE[name], name)) == EXPECTED


def test_a_surveys_questions_are_not_answers_even_with_no_number_in_sight(read):
    answers = "agree,often\ndisagree,never\n" * 3
    assert len(read("Q1,Q2\nDo you like it?,How often do you come?\n" + answers)) == 6
    assert len(read("Q1,Q2\nunsure,seldom\n" + answers)) == 7
    assert len(read("ask,topic\nWhy?,a\nHow so?,b\nWho?,c\nWhen?,c\nWhere?,b\n")) == 5


def test_orange_says_what_is_the_class_and_what_is_no_input(tmp_path):
    rows = "".join(f"{n % 3}\t{n / 7:.2f}\t{n * n % 11}\t{n % 4}\n" for n in range(30))
    path = write(tmp_path, "grade\ta\tb\tzone\nd\tc\tc\td\nclass\t\tmeta\t\n" + rows, "a.tab")
    dataset = start(data={"file": str(path)}).dataset
    assert (dataset.targets.names, dataset.input_names) == (("grade",), ("a", "zone"))
    assert (len(dataset.x), dataset.inputs.inputs[1].categories) == (30, ("0", "1", "2", "3"))


def test_rows_of_single_letters_are_not_taken_for_oranges_types(read):
    assert len(read("cap,stem\nc,d\nm,w\nc,w\nm,d\nc,d\n")) == 5


def test_nested_json_becomes_columns(read):
    line = '{"at": {"x": 1.5, "y": 2}, "v": [3, 4], "ok": true}\n{"at": {"x": 7}, "ok": false}'
    assert cells(read(line, "a.jsonl")) == {
        "at.x": ["1.5", "7"],
        "at.y": ["2", ""],
        "v.1": ["3", ""],
        "v.2": ["4", ""],
        "ok": ["true", "false"],
    }


def test_libsvm_fills_in_zeros_and_a_test_file_may_omit_the_last_inputs(tmp_path):
    train = write(tmp_path, "+1 1:0.5 3:2\n-1 2:1e1 # odd\n1 3:-1\n-1 1:4\n", "a9a")
    test = write(tmp_path, "-1 1:7\n", "a9a.t")
    dataset = start(data={"file": str(train), "test_file": str(test)}).dataset
    assert cells(dataset.source) == {
        "x1": ["0.5", "0", "0", "4", "7"],
        "x2": ["0", "10", "0", "0", "0"],
        "x3": ["2", "0", "-1", "0", "0"],
        "y": ["1", "-1", "1", "-1", "-1"],
    }


def test_a_number_beside_a_time_of_day_is_not_libsvm(read):
    assert read("1 12:30\n2 13:45\n3 9:05\n")["column2"].kind == "date"


X, Y = np.arange(12.0).reshape(6, 2), np.array([0, 2, 1, 0, 2, 1])
ARRAYS = {"x1": list(map(str, range(0, 12, 2))), "x2": list(map(str, range(1, 12, 2)))}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("capital.npz", written(lambda file: np.savez(file, X=X, y=Y))),
        ("one-hot.npz", written(lambda file: np.savez(file, X_train=X, Y_train=np.eye(3)[Y]))),
        ("course.mat", written(lambda file: savemat(file, {"X": X, "y": Y[:, None]}))),
        (
            "turned.mat",
            written(lambda file: savemat(file, {"inputs": X.T, "targets": np.eye(3)[Y].T})),
        ),
        ("both.npz", written(lambda f: np.savez(f, X_train=X, y_train=Y, X=X[:4], y=Y[:4]))),
        ("struct.mat", written(lambda f: savemat(f, {"d": {"X": X, "Y": Y}}, do_compression=True))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_arrays_by_their_usual_names(read, name, content):
    table = read(content, name)
    assert (cells(table), table.targets) == (ARRAYS | {"y": list("021021")}, ("y",))


def test_other_matlab_variables_become_columns(read):
    names = np.array(["a", "b"] * 3, object)
    table = read(written(lambda f: savemat(f, {"meas": X, "kind": names, "rate": 3})), "a.mat")
    assert cells(table) == {"meas1": ARRAYS["x1"], "meas2": ARRAYS["x2"], "kind": list("ababab")}


def test_given_validation_and_test_arrays_stay_apart(tmp_path):
    np.savez(
        tmp_path / "a.npz", X=X, y=Y, Xval=X[:2] + 50, yval=Y[:2], Xtest=X[:3] + 99, ytest=Y[:3]
    )
    dataset = start(data={"file": str(tmp_path / "a.npz")}).dataset
    assert dataset.parts.tolist() == [0] * 6 + [VALIDATION] * 2 + [TEST] * 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", pickle.dumps({"a": [1, 2, 3]}, 4), "a Python pickle"),
        ("a.csv", "<!DOCTYPE html>\n<html>a,b\n1,2\n", "an HTML page"),
        ("a.dat", b"\x89HDF\r\n\x1a\n" + bytes(99), "an HDF5 file"),
        ("a.sav", bytes(99), "an SPSS file"),
        ("a.rds", gzip.compress(b"X\n\0\0\0\3"), "R's own files"),
        ("a.docx", zipped(**{"[Content_Types].xml": ""}), "a text document"),
        ("a.mat", b"MATLAB 7.3 MAT-file" + bytes(200), "save it again with -v7"),
        ("a.zip", zipped(**{"train.csv": "a\n1", "test.csv": "a\n1"}), "test.csv, train.csv"),
        ("a.mat", written(lambda f: savemat(f, {"a": np.eye(60), "b": np.eye(30)})), "one table"),
        ("a.json", '[{"a": 1},\n{"a": }]', "line 2 is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "[1, 2]", "holds no table"),
        ("a.arff", ARFF.replace("Docks,yes", "Harbour,yes"), "not valid ARFF"),
        ("a.parquet", SAME_TABLE["table.parquet"][:-40], "damaged"),
        ("a.svm", "1 999999999:1\n", "columns, which is the limit"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_is_not_read_is_named(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


SITES = [["site", "yield"], ["north", 1.5], [None, 2.5], [None, 3.5], ["south", 7], [None, 8]]
FILLED = {"site": ["north"] * 3 + ["south"] * 2, "yield": ["1.5", "2.5", "3.5", "7", "8"]}


def test_a_merged_cell_holds_for_all_its_rows_but_a_merged_title_is_no_header(read):
    def merge(sheet):
        for cells in ("A1:B1", "A3:A5", "A6:A7"):
            sheet.merge_cells(cells)

    assert cells(read(xlsx([["Our harvest"], *SITES], change=merge), "a.xlsx")) == FILLED
    rows = [[str(cell or "") for cell in row] for row in SITES]
    assert cells(read(open_document(rows, {(1, 0): 3, (4, 0): 2}), "a.ods")) == FILLED


TABLE = [["a", "b"], *([n / 4, n % 3] for n in range(20))]


def test_a_hidden_sheet_is_read_only_when_it_is_named(read):
    def hide(old, _):
        old.sheet_state = "hidden"

    book = xlsx([["p", "q"], *TABLE[1:]], TABLE, change=hide)
    assert read(book, "a.xlsx").names == ["a", "b"]
    assert read(book, "a.xlsx", sheet="Sheet").names == ["p", "q"]


@pytest.mark.parametrize("place", ["Z900", "XFD1048576"])
def test_a_stray_far_cell_does_not_make_its_sheet_win(read, place):
    book = xlsx([["Notes"]], TABLE, change=lambda notes, _: notes.__setitem__(place, "x"))
    assert read(book, "a.xlsx").names == ["a", "b"]


def test_a_stray_far_cell_is_no_part_of_the_table(read):
    table = read(xlsx(TABLE, change=lambda sheet: sheet.__setitem__("Z900", 5)), "a.xlsx")
    assert (table.names, len(table)) == (["a", "b"], 20)


def test_durations_are_seconds(read):
    spans = [datetime.timedelta(hours=hours) for hours in (0.5, 26.25, 3)]
    book = xlsx([["took", "n"], *([span, 1] for span in spans)])
    frame = pl.DataFrame({"took": spans})
    for table in (read(book, "a.xlsx"), read(written(frame.write_parquet), "a.parquet")):
        assert (table["took"].kind, table["took"].values.tolist()) == (
            "number",
            [1800, 94500, 10800],
        )


def test_prose_opens_as_one_column_of_text(read):
    lines = [f"{'Well, ' * (n % 5)}so it {'goes on and ' * (n % 7)}ends {n}." for n in range(60)]
    (column,) = read("\n".join(lines), "play.txt", header=False).columns
    assert (column.kind, list(map(column.text, column.values))) == ("text", lines)


def test_matlab_structs_for_training_and_the_test_stay_apart(read):
    parts = {"train": {"X": X, "y": Y}, "test": {"X": X[:3] + 50, "y": Y[:3]}}
    table = read(written(lambda file: savemat(file, parts)), "a.mat")
    assert (len(table), table.test_rows) == (9, 3)


def test_arff_keeps_names_fractions_and_nominal_values_as_written(read):
    head = "@attribute 'start date' integer\n@attribute v {1.1,1.10}\n@attribute r real [0,30]\n"
    assert cells(read(f"@relation a\n{head}@data\n21.83,1.1,4\n5,1.10,2\n", "a.arff")) == {
        "start date": ["21.83", "5"],
        "v": ["1.1", "1.10"],
        "r": ["4", "2"],
    }


def test_json_rows_under_their_names_are_not_turned_into_columns(read):
    assert cells(read(json.dumps(dict(zip("abcd", RECORDS, strict=True))), "a.json")) == EXPECTED


def test_plus_signs_and_a_first_question_are_data(read):
    assert len(read("a,b\n" + "+++,-\n+,+++\n" * 5)) == 10
    rows = "".join(f"Send parcel {n} back,returns\n" for n in range(9))
    assert len(read("text,intent\nWhere is my parcel?,tracking\n" + rows)) == 10
