import csv
import io

import pytest
from helpers import write

from engine.data.builtin import SHIPPED


def test_groups_scores_and_places_are_predicted_from_a_run_or_a_model(playground, tmp_path):
    path = write(tmp_path, SHIPPED["penguins"].path.read_bytes())
    keys = "data.task=clustering", "method.kind=gaussian_mixture", "method.groups=3"
    report = playground(
        "train", path, *(f"--set={key}" for key in keys), "-o", "a.nnp", "--json"
    ).json
    assert (report["stopped"], report["has_real_groups"]) == ("converged", True)
    playground("export", "a.nnp", "-o", "model.nnp")
    text = playground("predict", "a.nnp", path).out
    assert playground("predict", "model.nnp", path).out == text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert list(rows[0])[-4:] == ["group", "unusual", "map_x", "map_y"]
    worst = report["unusual"][0]
    assert float(rows[worst["row"] - 1]["unusual"]) == pytest.approx(worst["score"])
    assert max(float(row["unusual"]) for row in rows) == pytest.approx(worst["score"])
    for _ in range(2):  # The second replaces the first.
        assert playground("predict", "a.nnp", path, "-o", "out.csv").status == 0
    assert playground("export", "a.nnp", "-o", "a.png").status == 0
    assert "groups" in playground("explain", "a.nnp", path).err
