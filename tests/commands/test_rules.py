import json
from pathlib import Path

import pytest
from helpers import write

RECORDED = json.loads((Path(__file__).parents[1] / "recorded/mlxtend.json").read_text("utf-8"))
ITEMS = RECORDED["items"]


def lists(baskets):
    return [[item for item, has in zip(ITEMS, each, strict=True) if has == "1"] for each in baskets]


def marked(no, yes):
    def text(baskets):
        rows = (
            [str(n), *(yes if has == "1" else no for has in each)] for n, each in enumerate(baskets)
        )
        return "\n".join(",".join(row) for row in [["id", *ITEMS], *rows])

    return text


def padded(baskets):
    rows = [
        [f"item {n + 1}" for n in range(7)],
        *(each + [""] * (7 - len(each)) for each in lists(baskets)),
    ]
    return "\r\n".join(";".join(row) for row in rows).encode("utf-16")


FORMS = {
    "lines": lambda baskets: "\n".join(", ".join(each) for each in lists(baskets)),
    "padded": padded,
    "ones": marked("0", "1"),
    "words": marked("No", "Yes"),
    "ticks": marked("", "x"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_rules_equal_mlxtends(playground, tmp_path, form):
    for case in RECORDED["cases"]:
        path = write(tmp_path, FORMS[form](case["baskets"]))
        limits = "--support", case["support"], "--confidence", case["confidence"]
        rules = playground("rules", path, *limits, "--json").json["rules"]
        ours, theirs = sorted(list(rule.values()) for rule in rules), sorted(case["rules"])
        assert [rule[:2] for rule in ours] == [rule[:2] for rule in theirs]
        assert [x for r in ours for x in r[2:]] == pytest.approx([x for r in theirs for x in r[2:]])


def test_categories_are_named_with_their_columns(playground, tmp_path):
    rows = [f"=a,{n % 2 + 2},{n}.5,{('low', 'high')[n % 2] * (n > 0)}" for n in range(20)]
    path = write(tmp_path, "\n".join(["same,deck,age,=fare", *rows]))
    found = playground("rules", path, "--support", 0.5, "--confidence", 1, "-o", tmp_path / "r.csv")
    assert "Left out “age”" in found.err
    assert "deck=3 → =fare=high" in found.out
    assert "\ndeck=3,'=fare=high,0.500000,1.000000,2.000000" in (tmp_path / "r.csv").read_text(
        "utf-8"
    )


def test_too_many_rules_are_refused(playground, tmp_path):
    path = write(tmp_path, "\n".join(" ".join(map(str, range(n, 60))) for n in range(30)), "a.dat")
    assert "too low" in playground("rules", path, "--support", 0.01).err
    assert "above 0" in playground("rules", path, "--support", 0).err
