"""The report, read as a browser would, and the notice that a run's data has changed."""

import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from helpers import flowers_csv, symptoms_csv, write

from playground.report.trends import describe_curve

OLD_RUNS = Path(__file__).parents[1] / "recorded" / "format-1"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f"{data.strip()} " if data.strip() else ""


def report(playground, *arguments):
    trained = playground("train", *arguments, "-o", "run.nnp", "--json").json
    assert playground("export", "run.nnp", "-o", "report.html").status == 0
    return trained, Page("report.html")


def test_it_says_how_an_input_matters_in_the_datas_units(playground, tmp_path):
    heat, noise = np.random.default_rng(0).integers(0, 21, (2, 600))
    rows = (
        f"{n},{h},{z},{500 - 2 * (h - 12) ** 2}\n" for n, (h, z) in enumerate(np.c_[heat, noise])
    )
    file = write(tmp_path, "id,heat,noise,sales\n" + "".join(rows))
    trained, page = report(playground, file, "--set", "data.task=regression", "--epochs", 60)
    said = re.search(
        r"As “heat” goes up, the predicted “sales” rises from (\S+) at 0 to (\S+) at 1[123], "
        r"then falls to (\S+) at 20\.",
        page.text,
    )
    assert list(map(float, said.groups())) == pytest.approx([212, 500, 372], abs=25)
    assert f"R² is {trained['test']['r2']:.3f}" in page.text
    assert "relies most on “heat”" in page.text
    assert "Not used: “id”" in page.text
    assert "Left out “id”" in page.text


def test_users_text_stays_text_and_nothing_is_fetched(playground, tmp_path):
    names = ("<script>a</script>", "<img src=x>", "{{7*7}}&amp;")
    trained, page = report(playground, write(tmp_path, flowers_csv(names=names)), "--epochs", 5)
    assert all(name in page.text for name in names)
    assert not {"script", "img", "link"} & set(page.tags)
    assert not page.addresses
    assert f"accuracy is {trained['test']['accuracy']:.1%}" in page.text


def test_each_yes_no_target_has_its_own_matrix(playground, tmp_path):
    content = symptoms_csv()
    targets = content.splitlines()[0].split(",")[-2:]
    options = [word for name in targets for word in ("--target", name)]
    _, page = report(playground, write(tmp_path, content), *options, "--epochs", 3)
    assert page.text.count("Confusion matrix") == 2


def test_the_errors_follow_the_cut_off(playground):
    _, page = report(playground, "xor", "--epochs", 1, "--set", "decision.cut_off=1")
    assert "above a cut-off of 1." in page.text
    assert re.search(r"Actual Predicted 0 1 0 \d+ 0 1 \d+ 0 ", page.text)


def test_a_forecast_is_drawn_over_time_beside_last_season(playground, tmp_path):
    rows = (
        f"{2000 + n // 12}-{n % 12 + 1:02},{n + 9 * (n % 12) + n * n % 7}\n" for n in range(120)
    )
    _, page = report(playground, write(tmp_path, "Month,Sold\n" + "".join(rows)), "--epochs", 3)
    assert all(text in page.text for text in ("Over time", "Same as the last season", "2009-12"))


@pytest.mark.parametrize("path", sorted(OLD_RUNS.glob("*.nnp")), ids=lambda path: path.stem)
def test_every_kind_of_old_run_has_a_report(playground, path):
    assert playground("export", path, "-o", "report.html").status == 0
    page = Page("report.html")
    assert "Limits" in page.text
    assert ("img" in page.tags) == (path.stem in ("autoencoder", "conv"))
    assert all(address.startswith("data:image/png") for address in page.addresses)


def test_it_replaces_only_an_earlier_report(playground, tmp_path):
    own = write(tmp_path, "<!DOCTYPE html><p>Mine", "own.html")
    outputs = ("report.html", "report.html", own)
    outcomes = [playground("export", OLD_RUNS / "linear.nnp", "-o", each) for each in outputs]
    assert [each.status == 0 for each in outcomes] == [True, True, False]
    assert Path(own).read_text("utf-8").endswith("Mine")


@pytest.mark.parametrize(
    ("heights", "words"),
    [
        ([9, 5, 5.1, 1], "falls from 9 at a to 1 at d"),
        ([5, 1, 2, 9], "falls from 5 at a to 1 at b, then rises to 9 at d"),
        ([1, 9, 2, 8], "goes up and down: its highest is 9 at b, and its lowest 1 at a"),
        ([3, 3, 3, 3], "stays at 3"),
    ],
)
def test_a_curve_in_words(heights, words):
    figures = list(map(str, heights))
    assert describe_curve(np.array(heights, float), "abcd", figures, is_ordered=True) == words


def test_a_changed_file_is_noticed_unless_it_is_out_of_bounds(playground, tmp_path, monkeypatch):
    file = write(tmp_path, flowers_csv())
    (tmp_path / "runs").mkdir()
    run = tmp_path / "runs" / "run.nnp"
    playground("train", file, "--epochs", 1, "-o", run)
    write(tmp_path, flowers_csv())
    assert "has changed" not in playground("predict", run, file).err
    write(tmp_path, flowers_csv(120))
    for command in (["predict", run, file], ["train", run], ["export", run, "-o", "m.npz"]):
        assert "data.csv has changed" in playground(*command).err
    assert sum(playground("train", run, "--data", file, "--json").json["rows"].values()) == 120
    monkeypatch.chdir(run.parent)
    assert "has changed" not in playground("train", run).err
