"""Files as people really save them."""

import datetime
import gzip
import io

import numpy as np
import openpyxl
import pytest
import xlwt
from helpers import open_document, write
from hypothesis import given
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.common.progress import Cancelled
from engine.data.reading import content, delimited, read_table
from engine.data.reading.settings import Reading

ROWS = [
    ["größe", "city", "price"],
    ["1.5", "Zürich", "1200.25"],
    ["-0.25", "Köln am Rhein", "15"],
    ["3", "Zürich", ""],
    ["4.75", "Düsseldorf", "1234567.5"],
]
EXPECTED = {
    "größe": ["1.5", "-0.25", "3", "4.75"],
    "city": ["Zürich", "Köln am Rhein", "Zürich", "Düsseldorf"],
    "price": ["1200.25", "15", "", "1234567.5"],
}


def joined(separator, rows=ROWS):
    return "".join(separator.join(row) + "\n" for row in rows)


CLEAN, TABS, EUROPEAN = joined(","), joined("\t"), joined(";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(data, name="data.csv", **reading):
        return read_table(write(tmp_path, data, name), Reading.parse(reading))

    return read


def cells(table):
    table.check_usable(table.names)
    return {column.name: list(map(column.text, column.values)) for column in table.columns}


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": TABS,
    "bars": joined("|"),
    "spaces after commas": joined(", "),
    "all quoted": joined(",", [[f'"{cell}"' for cell in row] for row in ROWS]),
    "aligned": joined("   ", [[f' "{c}"' if " " in c else c or "NA" for c in row] for row in ROWS]),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("1234567", "1.234.567"),
    "thousands commas": TABS.replace("1200", "1,200").replace("1234567", "1,234,567"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u00a0200").replace("1234567", "1 234 567"),
    "currency and minus": TABS.replace("1200", "$1200").replace("\t15", "\t15 €").replace("-", "−"),
    "units": TABS.replace("1200.25", "1200.25 kg")
    .replace("15", "15 kg")
    .replace("567.5", "567.5 kg"),
    "question mark": CLEAN.replace("Zürich,\n", "Zürich,?\n"),
    "stars": CLEAN.replace("Zürich,\n", "Zürich,***\n"),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": TABS.encode("utf-16"),
    "Windows encoding": EUROPEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": "Prices, by city\n\n" + CLEAN,
    "padded title": "Prices,,\n,,\n" + CLEAN,
    "comments": "# made by hand\n# second edition\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "commented header": "# " + CLEAN,
    "units row": CLEAN.replace("price\n", "price\nm,,EUR\n"),
    "footer": CLEAN + "\nSource: our own survey\n",
    "totals": CLEAN + "Total,,1235782.75\n",
    "subtotals": CLEAN.replace("15\n", "15\nSubtotal,,1215.25\n"),
    "subtotals by name": CLEAN.replace("15\n", "15\nZürich Total,,1215.25\n"),
    "empty rows": CLEAN.replace("15\n", "15\n\n,,\n") + ",,\n\n",
    "empty columns": joined(",", [["", row[0], "", *row[1:], "", ""] for row in ROWS]),
    "ragged end": CLEAN.replace("Zürich,\n", "Zürich\n"),
    "comma after the header": CLEAN.replace("price", "price,"),
    "repeated header": CLEAN.replace("15\n", "15\ngröße,city,price\n"),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_however_it_was_saved_it_is_the_same_table(read, name):
    assert cells(read(SAME_TABLE[name])) == EXPECTED


@pytest.mark.parametrize("rows", [20, 60_000])
def test_a_subtotal_is_skipped_by_its_line_and_a_category_called_total_is_kept(read, rows):
    lines = ["eclipse,place,minutes"]
    lines += [
        f"{('Total', 'Partial')[n % 2]},{('sea', 'land')[n % 3 > 0]},2.5" for n in range(rows)
    ]
    lines[-10] = "Total,,2.5"
    lines.insert(rows - 5, "Subtotal,,9999")
    found = read("\n".join(lines))
    assert found["minutes"].values.tolist() == [2.5] * rows
    assert set(found["eclipse"].labels) == {"Total", "Partial"}
    assert f"Skipped 1 subtotal: line {rows - 4:,}." in found.notices


def test_a_first_row_with_a_word_for_its_number_is_not_taken_for_units(read):
    rest = "".join(f"{n}.5,red\n" for n in range(1, 41))
    assert cells(read("size,colour\nlost,red\n" + rest))["size"][:2] == ["", "1.5"]
    with pytest.raises(InputError, match="line 2"):
        cells(read("size,colour\nabout 5,red\n" + rest))
    assert len(read("size,colour\ncm,name\n" + rest)) == 40


def typed(cell):
    return float(cell) if cell[-1:].isdigit() else cell


def workbook(suffix):
    file = io.BytesIO()
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(["Notes"])
        sheet = book.create_sheet("Data")
        for row in [["A title"], [], *ROWS]:
            sheet.append([None, *map(typed, row)])
    elif suffix == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Data")
        for (row, column), cell in np.ndenumerate(np.array(ROWS, object)):
            sheet.write(row, column, typed(cell))
    else:
        return open_document(ROWS)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_workbooks_give_the_same_table(read, suffix):
    assert cells(read(workbook(suffix), f"data.{suffix}")) == EXPECTED


def test_a_workbooks_numbers_and_dates_are_never_in_doubt(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["when", "a", "b"], *([datetime.date(2024, 1, d), 1.234, "2,5"] for d in (1, 2))]:
        book.active.append(row)
    book.save(file)
    found = read(file.getvalue(), "a.xlsx")
    assert (found["when"].kind, found["a"].values[0], found["b"].values[0]) == ("date", 1.234, 2.5)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("t;temp\n1;28,7\n2;28,95", {"t": ["1", "2"], "temp": ["28.7", "28.95"]}),
        ("1;28,7\n2;28,95", {"column1": ["1", "2"], "column2": ["28.7", "28.95"]}),
        ("region,n\nNA,1\nEU,NA\nAS,5\n", {"region": ["NA", "EU", "AS"], "n": ["1", "", "5"]}),
        (
            "sex,ok\nM,YES\nF,NO\nNA,NA\nM,NA\n",
            {"sex": ["M", "F", "", "M"], "ok": ["YES", "NO", "", ""]},
        ),
        ("a,b\n1,yes\n2,Yes\n5, yes\n", {"a": ["1", "2", "5"], "b": ["yes"] * 3}),
        ("income<50k,R&D\n1,2\n3,5\n", {"income<50k": ["1", "3"], "R&D": ["2", "5"]}),
        ("a,a\n1,2\n3,5\n", {"a": ["1", "3"], "a (2)": ["2", "5"]}),
        (
            "1\t\t2\t3\n4\t5\t6\n7\t8\t\t9\n",
            {"column1": list("147"), "column2": list("258"), "column3": list("369")},
        ),
        ("colour,size\nred,big\nblue,big\n", {"colour": ["red", "blue"], "size": ["big", "big"]}),
        ("red,big\nblue,big\n", {"column1": ["red", "blue"], "column2": ["big", "big"]}),
        ("0,1\n0.5,2\n0.7,3\n", {"0": ["0.5", "0.7"], "1": ["2", "3"]}),
        (
            "0,1,2\n1,1,2\n0,0,2\n",
            {"column1": list("010"), "column2": list("110"), "column3": list("222")},
        ),
        ('"x" "y"\n"a" 1 2\n"b" 3 5\n', {"column1": ["a", "b"], "x": ["1", "3"], "y": ["2", "5"]}),
        (
            'a,b\n"two\nlines, ""quoted""",1\nx,3\n',
            {"a": ['two lines, "quoted"', "x"], "b": ["1", "3"]},
        ),
        ("colour,n\n#ff0000,1\n#00ff00,3\n", {"colour": ["#ff0000", "#00ff00"], "n": ["1", "3"]}),
        ("# x y\n1 2\n# a pause\n3 5\n", {"x": ["1", "3"], "y": ["2", "5"]}),
        ("zip,n\n02134,1\n10001,3\n", {"zip": ["02134", "10001"], "n": ["1", "3"]}),
        ("a,b\n" + "2,5\n3,1\n" * 3 + "15,18\n", {"a": list("232323"), "b": list("515151")}),
        (
            "40,50,60,70\n" + "1,2,1,3\n" * 10,
            {"40": ["1"] * 10, "50": ["2"] * 10, "60": ["1"] * 10, "70": ["3"] * 10},
        ),
        ("#,n\n7,1\n9,3\n", {"#": ["7", "9"], "n": ["1", "3"]}),
        ("a,b\n12%,(5)\n-.5%,3-\n", {"a": ["0.12", "-0.005"], "b": ["-5", "-3"]}),
        ("value\n1.5\n2.5\n", {"value": ["1.5", "2.5"]}),
        ("value\n1,5\n2,5\n", {"value": ["1.5", "2.5"]}),
        (
            "a,b,c,d\n1,,,\n2,3,4,5\n4,3,2,1\n6,,,\n",
            {
                "a": list("1246"),
                "b": ["", "3", "3", ""],
                "c": ["", "4", "2", ""],
                "d": ["", "5", "1", ""],
            },
        ),
    ],
)
def test_small_files_that_break_other_tools(read, data, expected):
    assert cells(read(data)) == expected


def test_columns_are_given_their_kinds(read):
    lines = [
        f"{n + 1},{9000 + 7 * n},K{n * 13},2024-01-{n + 1:02},Some Name {n},"
        f"{'ab'[n % 2]},{n + 1},{1990 + n},{45000 + 2 * n}"
        for n in range(25)
    ]
    found = read("\n".join(["n,CustomerID,code,day,name,group,x,year,date", *lines]))
    kinds = [column.kind for column in found.columns]
    assert kinds == ["id", "id", "id", "date", "text", "category", "number", "number", "date"]


def test_the_user_can_overrule_every_guess(read):
    assert cells(read("a;b\n1.200;-200\n2.500;3\n", decimal=",", missing=["-200.0"])) == {
        "a": ["1200", "2500"],
        "b": ["", "3"],
    }
    assert read("1,2\n3,5\n", header=True).names == ["1", "2"]
    assert len(read("a,b\nc,d\n", header=False)) == 2
    assert read("a,b;c\n1,2;3\n", separator=",").names == ["a", "b;c"]
    assert read("цена,b\n1,2\n".encode("cp1251"), encoding="cp1251").names == ["цена", "b"]
    with pytest.raises(InputError, match="no sheet “Other”, only Sheet, Data"):
        read(workbook("xlsx"), "a.xlsx", sheet="Other")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (" \n,,\n", "it is empty"),
        ("a,b\n", "no rows of data"),
        (bytes(range(256)) * 9, "it is not text"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (workbook("xlsx")[:900], "cut off"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8,9\n1,2", "middle of line 5"),
        ('a,b\n1,2\n3,"four\n5,6\n', "line 3 opens a quote"),
        ("a,b\n1,x\n2,y\n3,x,y\n4,x\n", "line 4 has 3 cells"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "line 3 has 2 of 3 cells"),
        ("a\tb\n1,234\t1\n2,500\t2\n", "“1,234” in “a” .line 2. could mean 1234 or 1.234"),
        ("a,b\n1.5,1\n2.5,2\n<0.1,3\n3.5,4\n", "line 4 has “<0.1”"),
        ("a,b\n1e99,1\n2,2\n", "the limit is"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_gets_a_message_that_names_the_cause(read, data, message):
    with pytest.raises(InputError, match=message):
        cells(read(data))


@pytest.mark.parametrize(
    ("limit", "data", "message"),
    [
        ("MAX_ROWS", "1,2\n" * 60, "more than 50 rows"),
        ("MAX_COLUMNS", "1," * 60 + "\n", "more than 50 columns"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, data, message):
    monkeypatch.setattr(content, limit, 50)
    with pytest.raises(InputError, match=message):
        read(data)


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(tmp_path):
    with pytest.raises(InputError, match="more than 1 MB"):
        content.read_content(write(tmp_path, gzip.compress(bytes(2_000_000))), 1_000_000)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", ".")])
@pytest.mark.parametrize("label", [False, True])
def test_a_long_file_is_read_in_pieces_to_the_same_values(tmp_path, separator, mark, label):
    numbers = np.random.default_rng(0).normal(size=(70_000, 4)).round(6)
    numbers[[5, 30_000, 30_001, 69_999], [0, 1, 3, 2]] = np.nan
    rows = [
        [f"{v:.6f}".replace(".", mark) if v == v else "NA" for v in row] + ["ab"[i % 2]] * label
        for i, row in enumerate(numbers.tolist())
    ]
    path, reports = (
        write(tmp_path, joined(separator, [list("abcde"[: 4 + label]), *rows]) + "\nThe end\n"),
        [],
    )
    found = read_table(path, Reading(), reports.append)
    assert np.array_equal(
        np.column_stack([found[name].values for name in "abcd"]), numbers, equal_nan=True
    )
    assert len(reports) > 2
    assert reports == sorted(reports)


@given(st.data())
def test_polars_agrees_with_reading_cell_by_cell(tmp_path_factory, data):
    odd = st.sampled_from(
        [
            "",
            " 7 ",
            "-.5",
            "1e3",
            "+2.",
            "1E-2",
            "NA",
            '"4"',
            '"x,y"',
            '"a""b"',
            "1e",
            "é",
            "12%",
            "# no",
            "1.2.3",
            '"\n"',
            "a",
            ' "x,y"',
            '5" nail',
            "Total",
            "x^",
        ]
    )
    separator, mark = data.draw(st.sampled_from([",.", ";,", "\t."]))
    rows = [[f"{n}{mark}5", f"{n % 7}", "pq"[n % 2], f"{n}"] for n in range(150)]
    places = st.tuples(
        st.integers(60, 149), st.integers(0, 3), odd | st.sampled_from(["1.234", "07", "more"])
    )
    for row, column, cell in data.draw(st.lists(places, max_size=4)):
        rows[row][column] = cell
    text = joined(separator, [list("abcd"), *rows]).replace(
        "\n", data.draw(st.sampled_from(["\n", "\r\n"]))
    )
    path = write(tmp_path_factory.getbasetemp(), text)
    slow = read_table(path, Reading())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_EDGE", 200)
        patch.setattr(delimited, "_EDGE_LINES", 1)
        patch.setattr(delimited, "_LARGEST_BATCH", 100)
        fast = read_table(path, Reading())
    for name in "abcd":
        assert (fast[name].kind, fast[name].refusal) == (slow[name].kind, slow[name].refusal)
        assert np.array_equal(fast[name].values, slow[name].values, equal_nan=True)


def test_a_long_files_first_rows_do_not_decide_its_later_ones(read):
    lines = (f"{n % 9},5;{n // 20:,};{'more' if n > 50_000 else n % 3}\n" for n in range(60_000))
    found = read(
        "price;count;size\n" + "".join(line[:4] + line[4:].replace(",", ".") for line in lines)
    )
    assert found["count"].values.tolist() == [n // 20 for n in range(60_000)]
    assert (found["size"].labels, found["size"].missing) == (("0", "1", "2", "more"), 0)


def test_reading_can_be_cancelled(tmp_path):
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(write(tmp_path, CLEAN), Reading(), cancel)


@given(
    st.lists(
        st.sampled_from([*',;\t "\n\n\n#-.%', "1", "2.5", "1,5", "a", "NA", "Total", "é"]),
        max_size=40,
    )
)
def test_any_text_is_read_or_explained(tmp_path_factory, pieces):
    path = write(tmp_path_factory.getbasetemp(), "".join(pieces))
    try:
        found = read_table(path, Reading())
    except InputError as error:
        outcome = str(error).startswith("data.csv: ")
    else:
        outcome = {len(column.values) for column in found.columns} == {len(found)} != {0}
    assert outcome


def test_points_and_commas_in_one_column_are_named_as_the_problem(tmp_path):
    table = read_table(write(tmp_path, "a;b\n-3.5;1\n1,5;2\n"), Reading())
    assert "1,5" in table["a"].refusal


@pytest.mark.parametrize("rows", [6, 90_000])
def test_named_codes_are_categories_however_they_are_written(tmp_path, rows):
    lines = "1,5\n2.0,6\n-9,7\n2,8\n10,9\n,10\n" * (rows // 6)
    path = write(tmp_path, "id,y\n" + lines)
    column = read_table(path, Reading(categories=("id",), missing=("-9.0",)))["id"]
    assert (column.kind, column.distinct_labels()) == ("category", ("1", "2", "10"))
    assert list(map(column.text, column.values[-6:])) == ["1", "2", "", "2", "10", ""]
    with pytest.raises(InputError, match="no column “di”"):
        read_table(path, Reading(categories=("di",)))


@pytest.mark.parametrize("name", ["trial_idx1.tsv", "idx2.csv.gz", "ubyte.txt"])
def test_a_table_whose_name_looks_like_idx_is_still_a_table(tmp_path, name):
    assert read_table(write(tmp_path, "a,b\n1,2\n3,4\n", name), Reading()).names == ["a", "b"]
