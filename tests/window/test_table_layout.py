"""The window's layout for a table: its columns' roles, its rows, its result and its submission."""

import codecs

import numpy as np
from helpers import write, write_images
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from test_accessibility import nameless
from test_own_data import open_data
from user import LEFT

from engine.analysis.judging import judge
from engine.data.split import TEST, VALIDATION
from engine.experiments import editing
from widgets.toolkit.fitting import shortened, two_lines


def flats_csv(town="Rome"):
    random, lines = np.random.default_rng(0), ["Id,area,floor,town,Price,sold"]
    for n in range(1, 151):
        area, floor = random.uniform(30, 130), random.integers(12)
        price = 2 * area + floor + random.normal(0, 9)
        sold = "yes" if price + random.normal(0, 40) > 165 else "no"
        lines.append(f"{n},{area:.1f},{floor},{random.choice([town, 'Oslo'])},{price:.2f},{sold}")
    return "\n".join(lines) + "\n"


def listed(user):
    model = user.window.data.roles.list.model()
    spoken = Qt.ItemDataRole.AccessibleTextRole
    return [model.index(n, 0).data(spoken) for n in range(model.rowCount())]


def give_role(user, name, role):
    columns = user.window.data.roles.list
    row = [text.partition(",")[0] for text in listed(user)].index(name)
    columns.scrollTo(index := columns.model().index(row, 0))
    QTest.mouseClick(columns.viewport(), LEFT, pos=columns.visualRect(index).center())
    menu = QApplication.activePopupWidget()
    action = next(each for each in menu.actions() if each.text() == role)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    user.settle()


def cells(dialog, column):
    model = dialog.rows.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_columns_take_the_place_of_the_tiles_and_their_roles_are_edits(user, tmp_path):
    data = user.window.data
    assert not (data.roles.isVisible())
    assert not (data.switch.isVisible())
    open_data(user, write(tmp_path, flats_csv()))
    assert not data.tiles.isVisible()
    user.wait(lambda: "Id, id, left out: it only identifies or numbers the rows" in listed(user))
    assert listed(user)[0] == "sold, category, target"

    user.train(2)
    give_role(user, "floor", "Left Out")
    assert user.run.dataset.input_names == ("area", "town", "Price")
    assert user.run.has_trained
    give_role(user, "floor", "Group")
    assert (user.run.dataset.split.rule.by, user.run.dataset.split.rule.group) == ("group", "floor")
    give_role(user, "Price", "Target")
    assert listed(user)[:2] == ["Price, number, target", "floor, number, group"]
    assert user.window.result.picture.scatter.isVisible()
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert "floor, number, input" in listed(user)

    user.click(data.switch)
    assert data.tiles.isVisible()
    assert not data.roles.isVisible()
    user.click(data.tiles.tiles[2])
    user.settle()
    assert user.run.experiment.data.builtin == "xor"
    assert user.window.result.view.isVisible()
    assert not data.switch.isVisible()


def test_a_saved_run_lists_the_columns_that_it_did_not_keep(user, tmp_path):
    open_data(user, write(tmp_path, flats_csv()))
    user.will_pick_file(tmp_path / "flats.nnp")
    user.press("Ctrl+S")
    user.window.opener.open(str(tmp_path / "flats.nnp"))
    user.wait(lambda: "Id, left out: it was not saved with the run" in listed(user))
    user.will_answer("Cancel")
    give_role(user, "Id", "Read It from the File…")
    give_role(user, "town", "Left Out")
    assert user.run.dataset.input_names == ("area", "floor", "Price")


def test_the_result_is_the_matrix_of_the_held_out_rows_and_the_slice_is_a_click_away(
    user, tmp_path
):
    open_data(user, write(tmp_path, flats_csv()))
    user.train(3)
    result, dataset = user.window.result, user.run.dataset
    matrix = result.picture.confusion
    assert matrix.isVisible()
    assert TEST not in user.snapshot.judgements

    def check_cell(part, name):
        judged = judge(user.run.model(), dataset, dataset.rows(part))
        count, seen = judged.decided(user.run.experiment.decision).confusion[1, 1], []
        user.will_answer(
            "Close",
            lambda dialog: seen.extend(zip(cells(dialog, 1), cells(dialog, 2), strict=True)),
        )
        user.click(user.at(matrix, matrix.cell_area(1, 1).center()))
        assert seen == [(name, "yes")] * count != []

    check_cell(VALIDATION, "validation")
    user.window.document.edit(lambda e: editing.set_cut_off(e, 0.0, "by hand"))
    user.click(result.test_button)
    user.settle()
    check_cell(TEST, "test")
    assert result.score.text() == f"{dataset.y[dataset.rows(VALIDATION)].mean():.1%}"

    user.turn_to("Slice", result.choice.tabs)
    assert result.view.isVisible()
    assert result.across.isVisible()
    user.turn_to("Confusion", result.choice.tabs)
    give_role(user, "town", "Left Out")
    give_role(user, "floor", "Left Out")
    assert result.view.isVisible()
    assert result.choice.tabs.tabText(0) == "Boundary"


def test_rows_are_filtered_and_sorted(user, tmp_path):
    open_data(user, write(tmp_path, flats_csv()))
    table = user.run.dataset.source
    areas = table["area"].values[table["town"].indices_in(["Oslo"]) == 0]
    wanted = [f"{area:g}" for area in sorted(areas[areas > 100], reverse=True)]

    def search(dialog):
        assert not list(nameless(dialog))
        user.type_into(dialog.filter, "aera > 100")
        user.wait(lambda: "Did you mean “area”" in dialog.message.text())
        user.type_into(dialog.filter, "area > 100 and town = oslo")
        header = dialog.rows.horizontalHeader()
        for _ in range(2):
            spot = QPoint(header.sectionViewportPosition(4) + 15, 8)
            QTest.mouseClick(header.viewport(), LEFT, pos=spot)
        user.wait(lambda: cells(dialog, 4) == wanted)
        assert dialog.count.text() == f"{len(wanted)} of 150 rows"

    user.will_answer("Close", search)
    user.click(user.window.data.rows_button)


def test_a_submission_has_two_columns_and_a_byte_order_mark_only_if_it_needs_one(user, tmp_path):
    open_data(user, write(tmp_path, flats_csv("Malmö")))
    user.train(1)
    user.turn_to("Predict")
    page, saved = user.window.stage.predict, tmp_path / "out.csv"
    new = "\n".join(line.rpartition(",")[0] for line in flats_csv("Malmö").splitlines())
    user.will_pick_file(write(tmp_path, new, "new.csv"), saved)
    user.click(page.open_button)
    user.click(page.save_button)
    assert saved.read_bytes().startswith(codecs.BOM_UTF8 + b"Id,area")

    def choose(dialog):
        assert not list(nameless(dialog))
        user.click(dialog.submission_button)
        assert dialog.header.text() == "Id, sold"

    user.will_answer("Apply", choose)
    user.click(page.columns_button)
    user.click(page.save_button)
    header, *rows = saved.read_bytes().splitlines()
    assert header == b"Id,sold"
    assert len(rows) == 150
    assert all(row in (b"%d,yes" % n, b"%d,no" % n) for n, row in enumerate(rows, 1))


def test_overfitting_is_a_warning_only_while_those_weights_are_in_use(user, tmp_path):
    window = user.window
    window.opener.open("overfitting")
    window.live.set_speed(float("inf"))
    user.press("Space")
    user.wait(lambda: window.status.diagnosis)
    user.press("Space")
    user.settle()
    assert window.status.finding.objectName() == "warning"
    user.choose(window.result.which, "Best weights")
    user.settle()
    assert window.status.finding.text().startswith("The best weights (epoch")
    assert window.status.finding.objectName() == "muted"


def test_a_name_keeps_its_beginning_at_any_width(qapp):
    metrics = QFontMetrics(qapp.font())
    for name in ("total sulfur dioxide", "PT08.S2(NMHC)", "Neighborhood=NAmes", "YearRemodAdd"):
        for width in range(1, 200, 3):
            start = shortened(metrics, name, width).removesuffix("…")
            assert start
            assert name.startswith(start)
        lines = two_lines(metrics, name, 0.8 * metrics.horizontalAdvance(name))
        assert len(lines) == 2
        assert "".join(lines).replace(" ", "") == name.replace(" ", "")


def test_images_show_their_classes_and_another_model_its_score(user, tmp_path):
    write_images(tmp_path / "lines", each=20)
    (tmp_path / "lines/level/0.png").unlink()
    preset = '[data]\nfile = "lines"\n[method]\nkind = "decision_tree"'
    user.window.opener.open(str(write(tmp_path, preset, "lines.toml")))
    user.settle()
    data, page = user.window.data, user.window.stage.model_page
    assert (data.tiles.isVisible(), data.classes.isVisible()) == (False, True)
    assert data.classes.bars == [("upright", 20, "20"), ("level", 19, "19")]
    figures = {name: figure for name, _, figure in page.scores.bars}
    assert page.scores.isVisible()
    assert (figures["Decision tree"], len(figures)) == (user.window.result.score.text(), 2)
    user.click(data.switch)
    assert (data.tiles.isVisible(), data.classes.isVisible()) == (True, False)
