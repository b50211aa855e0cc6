"""Several yes/no targets in the window."""

import numpy as np
from helpers import SYMPTOMS, symptoms_csv, write
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.data.split import VALIDATION
from widgets.dialogs.preview.columns import TARGET


def tick_target(dialog, line):
    area = dialog.columns.visualRect(dialog.columns.model().index(line, TARGET))
    point = area.center() - (area.topRight() - area.topLeft()) / 3.5
    QTest.mouseClick(dialog.columns.viewport(), Qt.MouseButton.LeftButton, pos=point)
    QApplication.processEvents()


def open_symptoms(user, folder):
    def tick(dialog):
        for line in (5, 3, 4, 6):
            tick_target(dialog, line)

    user.will_answer("Use this data", tick)
    user.window.opener.open(str(write(folder, symptoms_csv())))
    user.settle()


def test_the_preview_adds_and_removes_yes_no_targets_and_a_number_replaces_them(user, tmp_path):
    open_symptoms(user, tmp_path)
    assert (user.run.dataset.targets.names, user.run.dataset.metric) == (SYMPTOMS, "accuracy")
    for line, targets in ((4, ("fever", "rash", "pet")), (0, ("age",))):
        user.will_answer("Use this data", lambda dialog, line=line: tick_target(dialog, line))
        user.click(user.window.data.columns_button)
        assert user.run.dataset.targets.names == targets


def test_one_target_at_a_time_is_pictured_and_judged_and_all_are_predicted(user, tmp_path):
    open_symptoms(user, tmp_path)
    user.train(15)
    result, dataset = user.window.result, user.run.dataset
    user.choose(result.target, "rash")
    user.turn_to("Slice", result.choice.tabs)
    user.choose(result.across, "dose")
    user.settle()
    said = [result.view.describe(QPointF(dose, 0)).partition(",")[0] for dose in (0.2, 2)]
    assert said == ["Here: rash = (empty)", "Here: rash = x"]

    user.turn_to("Judge")
    page = user.window.stage.page.current
    user.choose(page.target, "cough")
    user.settle()
    cough = dataset.y[dataset.rows(VALIDATION), 1]
    user.click(user.at(page.confusion, page.confusion.cell_area(1, 1).center()))
    cells = page.rows.model()
    assert {cells.index(n, k).data() for n in range(cells.rowCount()) for k in (1, 2)} == {"Ja"}
    assert 0.6 * np.sum(cough) < cells.rowCount() <= np.sum(cough)
    assert page.importance.bars[0][0] == "age"
    assert "(mean " in page.summary.text()
    user.click(page.balance)
    assert len(user.run.setup.objective.class_weights) == len(SYMPTOMS)

    user.turn_to("Predict")
    page = user.window.stage.page
    for name, text in {"age": "2", "dose": "-1", "weight": "-2"}.items():
        user.type_into(page.fields[name], text)
    user.wait(lambda: page.answer.text() == "1,  Ja,  (empty),  cat")
    user.will_pick_file(tmp_path / "data.csv")
    user.click(page.open_button)
    headings = [page.table.model().headerData(n, Qt.Orientation.Horizontal, 0) for n in (1, 5)]
    assert headings == ["prediction(cough)", "p(cough=Ja)"]
