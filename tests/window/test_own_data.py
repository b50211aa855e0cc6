"""From a spreadsheet to predictions without leaving the window."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import flowers_csv, same_weights, sensors_csv, write
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.analysis.plane import COMPONENTS
from engine.data.split import VALIDATION
from engine.files.saved_run import read_run
from engine.predicting.files import predict_file, predict_row
from widgets.dialogs.preview.columns import CODED, INPUT, NOTE


def open_data(user, path, correct=None):
    user.will_answer("Use this data", correct)
    user.window.opener.open(str(path))
    user.settle()


def test_cells_are_pasted_from_a_spreadsheet(user):
    QApplication.clipboard().setText(flowers_csv().replace(",", "\t"))
    user.will_answer("Use this data")
    user.press("Ctrl+V")
    assert (user.run.experiment.title, user.run.dataset.input_names) == (
        "Pasted data",
        ("length", "colour"),
    )


def test_a_file_is_dropped_on_the_window(user, tmp_path):
    carried = QMimeData()
    carried.setUrls([QUrl.fromLocalFile(write(tmp_path, flowers_csv()))])
    user.will_answer("Use this data")
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            user.at(user.window.result.view),
            Qt.DropAction.CopyAction,
            carried,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(user.window.windowHandle(), event)
    user.wait(lambda: user.run.experiment.data.file)
    assert user.run.dataset.targets.names == ("kind",)


def test_the_preview_explains_a_doubt_and_takes_corrections(user, tmp_path):
    lines = "".join(
        f"{n % 3}\t{n + 1},{n * 37 % 1000:03}\t{-200 if n == 4 else n * n % 7}\n" for n in range(30)
    )

    def correct(dialog):
        assert "could mean" in dialog.message.text()
        assert not dialog.use_button.isEnabled()
        user.choose(dialog.choices["decimal"], "Comma (1,5)")
        user.choose(dialog.choices["target"], "a")
        user.choose(dialog.choices["task"], "Numbers")
        user.type_into(dialog.missing, "-200")
        assert dialog.isVisible()

    open_data(user, write(tmp_path, "a\tb\tc\n" + lines), correct)
    table = user.run.dataset.table
    assert (user.run.dataset.task.name, table["b"].values[1], table["c"].missing) == (
        "regression",
        2.037,
        1,
    )


def test_a_column_that_restates_the_target_is_restored_with_one_click(user, tmp_path):
    lines = "".join(f"{np.log(w):.5f},{w * w % 13},{w}.5\n" for w in range(2000, 9000, 170))
    open_data(user, write(tmp_path, "logwage,age,wage\n" + lines))
    assert user.run.dataset.input_names == ("age",)

    def restore(dialog):
        cells = dialog.columns.model()
        assert "restates" in cells.index(0, NOTE).data()
        area = dialog.columns.visualRect(cells.index(0, INPUT))
        QTest.mouseClick(
            dialog.columns.viewport(),
            Qt.MouseButton.LeftButton,
            pos=area.center() - (area.topRight() - area.topLeft()) / 3.5,
        )
        QApplication.processEvents()

    user.will_answer("Use this data", restore)
    user.click(user.window.data.columns_button)
    assert user.run.dataset.input_names == ("logwage", "age")


def test_points_are_painted_moved_and_erased_while_training_goes_on(user):
    tools = user.window.result.paint_tools
    user.choose_data("blobs")
    user.click(user.window.data.paint_button)
    user.train(3)
    user.press("Space")
    user.click(tools.brushes[2])
    user.stroke(user.on_plane(-3.5, 3.5), user.on_plane(-2, 3.5))
    assert user.run.dataset.targets.classes == ("0", "1", "2")
    assert user.run.state.counters.epoch >= 3
    assert user.window.live.orders.playing
    count = len(user.run.dataset.parts)
    assert count > 605
    user.click(tools.brushes[0])
    user.click(user.on_plane(3, -3))
    user.click(tools.hand)
    user.stroke(user.on_plane(3, -3), user.on_plane(3.5, -4))
    assert user.run.experiment.data.x[-1] == pytest.approx((3.5, -4), abs=0.1)
    user.click(tools.eraser)
    user.click(user.on_plane(3.5, -4))
    assert len(user.run.dataset.parts) == count


def test_a_formula_is_typed_as_a_feature(user):
    def type_formula(dialog):
        QTest.keyClicks(dialog.box, "sqrt(x1^2 + x3^2)")
        assert "x3 is not an input" in dialog.message.text()
        dialog.box.setText("sqrt(x1^2 + x2^2)")

    user.will_answer("Add", type_formula)
    user.click(user.window.data.features.add_button)
    assert user.run.dataset.inputs.labels == ["x₁", "x₂", "sqrt(x₁² + x₂²)"]


def test_a_cell_of_the_confusion_matrix_lists_its_rows(user):
    user.train(2)
    assert user.snapshot.finding is None
    before = user.run
    user.turn_to("Judge")
    judge = user.window.stage.page.current
    judgement = user.snapshot.finding.judgement
    assert judgement.rows.tolist() == user.run.dataset.rows(VALIDATION).tolist()
    user.click(user.at(judge.confusion, judge.confusion.cell_area(0, 1).center()))
    cells = judge.rows.model()
    assert cells.rowCount() == judgement.confusion[0, 1] > 0
    assert [cells.index(0, field).data() for field in (1, 2)] == ["0", "1"]
    assert "Always guessing 0: accuracy 50.0%" in judge.summary.text()
    user.click(user.at(judge.balance, QPointF(8, judge.balance.height() / 2)))
    assert user.run.experiment.training.class_weights == "balanced"
    assert same_weights(user.run, before)


def test_a_regression_with_many_inputs_is_judged_in_its_units_over_its_components(user):
    user.choose_data("diabetes")
    user.train(5)
    user.turn_to("Judge")
    judge = user.window.stage.page.current
    assert user.snapshot.plane.axes == COMPONENTS
    assert judge.fit.isVisible()
    assert not judge.confusion.isVisible()
    assert 45 < user.snapshot.finding.judgement.rmse(0) < 80
    assert len(judge.importance.bars) == 10
    user.turn_to("Slice", user.window.result.choice.tabs)
    user.choose(user.window.result.across, "age")
    user.settle()
    assert user.snapshot.plane.named_axes[0].name == "age"


def test_a_typed_row_and_a_file_are_predicted(user, tmp_path):
    open_data(user, write(tmp_path, flowers_csv()))
    user.train(20)
    user.turn_to("Predict")
    page = user.window.stage.predict
    user.type_into(page.fields["length"], "40,5")
    assert (page.answer.text(), "far outside" in page.notice.text()) == ("rose", True)
    user.type_into(page.fields["length"], "4x.2")
    assert page.answer.text() == "–"
    user.will_pick_file(write(tmp_path, "colour,length\nred,0.2\n", "new.csv"))
    user.click(page.open_button)
    user.will_pick_file(tmp_path / "out.csv")
    user.click(page.save_button)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    typed = predict_row(user.run.model(), {"length": "0.2", "colour": "red"})
    assert np.float32(row["p(daisy)"]) == np.float32(typed.answers[0, 0])


def test_predictions_are_exported_from_the_menu_with_their_doubts(user, tmp_path):
    open_data(user, write(tmp_path, flowers_csv()))
    user.train(2)
    new = write(tmp_path, "id,colour,length\na,red,1\nb,red,90\nc,,\n", "new.csv")
    user.will_pick_file(new, tmp_path / "out.csv")
    user.window.menus.export_menu.actions()[0].trigger()
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["check"] for row in rows] == ["", "unusual length", "no inputs"]


def test_new_data_opens_on_the_network_and_undo_says_where_it_went_back_to(user, tmp_path):
    user.train(3)
    epoch = user.run.state.counters.epoch
    user.turn_to("Predict")
    open_data(user, write(tmp_path, flowers_csv(), "flowers.csv"))
    assert user.window.stage.canvas.isVisible()
    user.press("Ctrl+Z")
    assert user.window.status.message.text() == f"Undo: Open flowers. Now at epoch {epoch}."


def test_every_export_is_in_the_menu_and_a_plot_is_saved_by_right_click(user, tmp_path):
    user.train(2)
    for action in user.window.menus.export_menu.actions():
        if "(." in action.text():
            user.will_pick_file(tmp_path / "out")
            action.trigger()
    assert {path.suffix for path in tmp_path.glob("out.*")} == {
        ".html",
        ".nnp",
        ".onnx",
        ".py",
        ".npz",
        ".csv",
        ".toml",
        ".png",
        ".svg",
        ".gif",
    }
    user.will_pick_file(tmp_path / "curves")
    user.click(user.at(user.window.curves.plot), Qt.MouseButton.RightButton)
    user.wait(QApplication.activePopupWidget)
    user.press("Up", "Return")
    assert len(ElementTree.parse(tmp_path / "curves.svg").findall(".//{*}polyline")) > 4


def test_work_on_other_data_is_never_saved_over_a_run_unasked(user, tmp_path):
    user.will_pick_file(tmp_path / "spirals.nnp")
    user.press("Ctrl+S")
    user.choose_data("wave")
    user.will_pick_file(tmp_path / "wave.toml")
    user.press("Ctrl+Alt+S")
    user.will_pick_file(tmp_path / "wave.nnp")
    user.press("Ctrl+S")
    user.train(1)
    user.will_answer("Cancel")
    user.window.opener.open("iris")
    assert user.window.document.path.name == "wave.nnp"


def test_number_codes_are_ticked_as_categories_and_stay_so_in_new_rows(user, tmp_path):
    lines = "".join(f"{n * 7 % 3 + 1},{n * n % 11},{n * 5 % 13}.5\n" for n in range(60))

    def tick(dialog):
        dialog.columns.setCurrentIndex(dialog.columns.model().index(0, CODED))
        QTest.keyClick(dialog.columns, Qt.Key.Key_Space)
        QApplication.processEvents()

    open_data(user, write(tmp_path, "region,age,wage\n" + lines), tick)
    assert user.run.dataset.inputs.labels == ["age", "region: 1", "region: 2", "region: 3"]
    user.will_pick_file(tmp_path / "a.nnp")
    user.press("Ctrl+S")
    new = write(tmp_path, "age;region\n4;2\n4;2,0\n4;3\n4;7\n", "new.csv")
    prediction = predict_file(read_run(tmp_path / "a.nnp").model(), new).prediction
    assert prediction.answers[0] == prediction.answers[1] != prediction.answers[2]
    assert prediction.notices == ("“region” is “7” in row 4, which training never saw.",)


def predict_for(user, path):
    user.turn_to("Predict")
    page = user.window.stage.page
    user.will_pick_file(path)
    user.click(page.open_button)
    return page.table


@pytest.mark.parametrize("names", [("length", "colour", "kind"), ("kind", "colour", "length")])
def test_decimal_commas_give_the_same_predictions_on_screen(user, tmp_path, names):
    rows = list(csv.DictReader(flowers_csv().splitlines()))
    lines = [names, *([row[name] for name in names] for row in rows)]
    plain = "".join(",".join(line) + "\n" for line in lines)
    open_data(user, write(tmp_path, plain))
    assert user.run.dataset.problem.targets == names[-1:]
    user.train(5)
    shown = []
    for text in (plain, plain.replace(",", ";").replace(".", ",")):
        model = predict_for(user, write(tmp_path, text, "new.csv")).model()
        made = range(model.columnCount() - len(names))
        shown.append([[model.index(row, n).data() for n in made] for row in range(len(rows))])
    assert shown[0] == shown[1]
    assert len({tuple(row) for row in shown[0]}) > 2


def test_odd_rows_are_marked_and_rows_are_copied_for_a_spreadsheet(user, tmp_path):
    open_data(user, write(tmp_path, flowers_csv()))
    new = "id,colour,length\n=1+1,red,0.2\nb,blue,2\nc,red,90\nd,,\n"
    table = predict_for(user, write(tmp_path, new, "new.csv"))
    user.click(user.at(table.viewport(), table.visualRect(table.model().index(0, 0)).center()))
    user.press("Ctrl+A", "Ctrl+C")
    rows = list(csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t"))
    assert [row["check"] for row in rows] == ["", "unusual colour", "unusual length", "no inputs"]
    assert rows[0]["id"] == "'=1+1"


def test_a_picture_has_the_weights_that_are_on_screen(user, tmp_path):
    user.window.opener.open("overfitting")
    user.train(300)
    pictures = []
    for which in ("last", "best"):
        user.choose(user.window.result.which, f"{which.capitalize()} weights")
        user.settle()
        user.will_pick_file(path := tmp_path / f"{which}.png")
        user.window.saver.export(".png")
        pictures.append(path.read_bytes())
    assert pictures[0] != pictures[1]


def test_a_shared_marker_is_offered_as_a_gap(user, tmp_path):
    shown = []
    open_data(user, write(tmp_path, sensors_csv()), lambda box: shown.append(box.missing.text()))
    assert (shown, len(user.run.dataset.parts)) == (["-200"], 250)
