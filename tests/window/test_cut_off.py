"""From the costs of two errors to a file of decisions."""

import csv

import numpy as np
from helpers import patients_csv, same_weights, write
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from user import LEFT

from engine.analysis.judging import judge
from engine.data.split import TRAIN, VALIDATION
from engine.teaching.views import View
from widgets.pages.judging.page import JudgePage


def open_cut_off(user, tmp_path):
    user.will_answer("Use this data")
    user.window.opener.open(str(write(tmp_path, patients_csv())))
    user.settle()
    user.train(3)
    user.turn_to("Judge")
    page = user.window.findChild(JudgePage)
    user.click(user.at(page.deciding, QPoint(7, 7)))
    user.wait(lambda: page.precision_recall.width() > 130)
    return page


def test_the_cut_off_follows_the_costs_the_marker_and_the_validation_rows(user, tmp_path):
    page, before = open_cut_off(user, tmp_path), user.run
    judgement = judge(before.model(), before.dataset, before.dataset.rows(VALIDATION))
    chances, is_ill = judgement.chances[:, 1], judgement.actual_classes == 1

    def cost(cut_off):
        return np.mean(4 * (is_ill & (chances <= cut_off)) + (~is_ill & (chances > cut_off)))

    user.type_into(page.decision.costs["miss_cost"].box, "4")
    assert (
        page.decision.cost.text() == f"Cost a row {cost(0.2):.3g}, against {cost(0.5):.3g} at 0.5"
    )
    assert (
        f"accuracy {np.mean((chances > 0.2) == is_ill):.1%} at cut-off 0.2" in page.summary.text()
    )
    assert f"Always guessing yes: {cost(0):.3g}" in page.summary.text()
    false_alarms = np.sum(~is_ill & (chances > 0.2))
    tooltip = page.confusion.tooltip_at(page.confusion.cell_area(0, 1).center())
    assert f">{false_alarms} rows of no, taken for yes" in tooltip

    user.stroke(*(user.on_plot(page.roc, x, y) for x, y in ((0.5, 0.8), (0.2, 0.6), (0.02, 0.2))))
    dragged = user.run.experiment.decision.cut_off
    recall = np.mean(chances[is_ill] > dragged)
    assert 0.1 < recall < 0.3
    assert page.precision_recall.markers.groups[-1].points[0, 0] == recall
    user.press("Ctrl+Z")
    assert user.run.experiment.decision.cut_off_in_use == 0.2

    user.choose(page.part, "Test rows")
    user.settle()
    user.click(user.on_plot(page.roc, 0.02, 0.2))
    assert user.run.experiment.decision.cut_off is None
    user.click(page.decision.cheapest)
    assert cost(user.run.experiment.decision.cut_off) == min(map(cost, [0, *chances]))
    user.click(page.decision.from_costs)
    user.settle()
    assert page.decision.cut_off.box.text() == "0.2"
    assert same_weights(before, user.run)
    assert user.run.state.counters == before.state.counters

    user.click(user.at(page.balance, QPoint(7, 7)))
    assert "Class weights" in page.decision.note.text()
    well, ill = np.bincount(user.run.dataset.y[user.run.dataset.rows(TRAIN), 0].astype(int))
    user.settle()
    assert f"at cut-off {well / (well + 4 * ill):.3g}" in page.summary.text()
    user.click(user.at(page.confusion, page.confusion.cell_area(1, 1).center()))
    assert page.rows.isVisible()


def test_an_open_file_follows_the_cut_off_and_is_saved_with_the_chosen_columns(user, tmp_path):
    judging, page = open_cut_off(user, tmp_path), user.window.stage.predict
    user.turn_to("Predict")
    user.will_pick_file(write(tmp_path, patients_csv(80, seed=1) + "81,99,0,yes\n", "new.csv"))
    user.click(page.open_button)
    user.turn_to("Judge")
    user.type_into(judging.decision.cut_off.box, "0.15")
    user.turn_to("Predict")
    assert "earlier weights" not in page.file_note.text()

    def keep_the_id(dialog):
        user.click(dialog.none_button)
        box = dialog.columns.visualItemRect(dialog.columns.item(0))
        QTest.mouseClick(dialog.columns.viewport(), LEFT, pos=QPoint(10, box.center().y()))

    user.will_answer("Apply", keep_the_id)
    user.click(page.columns_button)
    user.will_pick_file(tmp_path / "out.csv")
    user.click(page.save_button)
    names, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert names == ["id", "prediction", "p(no)", "p(yes)"]
    assert [row[1] == "yes" for row in rows] == [float(row[3]) > 0.15 for row in rows]
    truth = [
        row["ill"] for row in csv.DictReader((tmp_path / "new.csv").read_text("utf-8").splitlines())
    ]
    share = np.mean([row[1] == ill for row, ill in zip(rows, truth, strict=True)])
    assert f"accuracy {share:.1%} at the cut-off 0.15" in page.scores.text()


def test_why_explains_the_class_that_the_cut_off_gives(user, tmp_path):
    page = open_cut_off(user, tmp_path)
    for cut_off, name in (("0.001", "yes"), ("0.999", "no")):
        user.type_into(page.decision.cut_off.box, cut_off)
        why = user.open_view("Judge", "Why")
        user.wait(
            lambda w=why, c=float(cut_off): (
                f"cut-off of {c:.1%}" in w.message.text() and not w.is_busy
            )
        )
        assert why.waterfall._title.endswith(f"is {name}")
        user.click(user.window.stage.page.buttons[View.JUDGE])
