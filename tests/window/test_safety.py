import os
import shutil
import subprocess
import sys

import pytest
from helpers import same_weights, shipped, trained
from PySide6.QtWidgets import QMenu

from engine.files import saved_run
from engine.files.saved_run import read_work, save_run
from playground.window.error_reporter import log_path

EDIT_AND_WAIT = """
from PySide6.QtWidgets import QApplication
from engine.experiments import editing, layer_edits
from playground.window.application import make_window
application = QApplication([])
window = make_window(application)
window.document.edit(lambda e: layer_edits.change_layer(e, 0, units=13))
window.document.pin()
window.live.set_playing(True)
application.exec()
"""


def test_work_is_offered_after_a_kill_but_not_while_its_program_runs(user):
    window, folder = user.window, user.window.autosave.path.parent
    with subprocess.Popen([sys.executable, "-c", EDIT_AND_WAIT], env=os.environ) as other:
        try:
            user.wait(lambda: list(folder.glob("*.nnp")))
            assert not window.autosave.orphans()
        finally:
            other.kill()
    user.will_answer("Recover")
    window.opener.offer_recovery(window.autosave)
    assert (user.layers, len(window.document.pins)) == ([13, 6], 1)
    assert window.document.is_worth_keeping
    assert list(folder.glob("*.nnp")) == [window.autosave.path]


def test_the_copy_goes_once_the_work_is_saved_or_given_up(user, tmp_path):
    autosave = user.window.autosave
    user.train(2)
    autosave.keep()
    autosave.wait()
    assert same_weights(read_work(autosave.path).run, user.run)
    shutil.copy(autosave.path, orphan := autosave.path.with_stem("other"))
    user.will_pick_file(tmp_path / "a.nnp")
    user.press("Ctrl+S")
    autosave.wait()
    assert not autosave.path.exists()
    user.will_answer("Not now")
    user.window.opener.offer_recovery(autosave)
    assert orphan.exists()
    user.will_answer("Discard")
    user.window.opener.offer_recovery(autosave)
    assert not orphan.exists()


def test_an_unexpected_error_is_told_once_logged_and_keeps_the_work(user, monkeypatch):
    window = user.window
    user.train(2)
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: window.error_reporter.report(error))
    monkeypatch.setattr(window.document, "pin", lambda: 1 / 0)
    user.will_answer("OK")
    user.press("Ctrl+K", "Ctrl+K")
    user.wait(lambda: user.messages)
    window.autosave.wait()
    assert "ZeroDivisionError" in user.messages[0]
    assert log_path().read_text("utf-8").count("Traceback") == 1
    assert same_weights(read_work(window.autosave.path).run, user.run)


def test_an_autosave_that_fails_is_told_in_the_window_once(user):
    autosave, banner = user.window.autosave, user.window.stage.banner
    autosave.path.parent.parent.mkdir(exist_ok=True)
    autosave.path.parent.write_text("a file in the folder's place")
    user.train(1)
    for is_told in (True, False):
        autosave.keep()
        autosave.wait()
        user.qtbot.wait(20)
        assert banner.isVisible() == is_told
        banner.hide()
    assert banner.message.text().startswith("Autosave is not working")


SAVE_WHILE_PAINTING_FAILS = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from playground.window.application import make_window
from widgets.charts.legend import Legend
application = QApplication([])
faults = []
def paint(*_):
    if faults:
        raise ValueError
Legend.paintEvent = paint
sys.excepthook = lambda *_: None
window = make_window(application)
window.show()
repainting = QTimer(interval=5, timeout=window.update)
repainting.start()
def save():
    QTimer.singleShot(1500, lambda: application.activeModalWidget().accept())
    faults.append(1)
    window.saver.save_run()
    faults.clear()
    window.stop_work()
    application.exit()
QTimer.singleShot(0, save)
application.exec()
"""


def test_work_can_be_saved_while_an_error_comes_with_every_frame(tmp_path):
    environment = os.environ | {"PLAYGROUND_CONFIG": str(tmp_path)}
    command = [sys.executable, "-c", SAVE_WHILE_PAINTING_FAILS]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)
    assert read_work(tmp_path / "two-spirals.nnp").run.experiment.title == "Two spirals"


@pytest.fixture
def saved(user, tmp_path):
    save_run(trained(shipped("xor"), 3), path := tmp_path / "a.nnp")
    return path


def autosaved_epochs(user):
    user.window.autosave.keep_now()
    copies = user.window.autosave.path.parent.glob("*.nnp")
    return [read_work(path).run.state.counters.epoch for path in copies]


def open_and_train(user, path):
    user.window.opener.open(str(path))
    user.train(2)


def recover(user, path):
    user.window.autosave.path.parent.mkdir(parents=True)
    path.replace(user.window.autosave.path.with_stem("other"))
    user.will_answer("Recover")
    user.window.opener.offer_recovery(user.window.autosave)


def reset_and_train(user, path):
    user.window.opener.open(str(path))
    user.press("Ctrl+Shift+R")
    user.train(5)


@pytest.mark.parametrize("work", [open_and_train, recover, reset_and_train])
def test_training_that_undo_takes_off_the_screen_is_kept_and_asked_about(user, saved, work):
    work(user, saved)
    run = user.run
    user.press("Ctrl+Z")
    assert autosaved_epochs(user) == [run.state.counters.epoch]
    user.will_answer("Cancel")
    user.press("Ctrl+Q")
    assert user.window.isVisible()
    user.will_answer("Save…")
    user.will_pick_file(path := saved.with_stem("rescued"))
    user.press("Ctrl+Q")
    assert not user.window.isVisible()
    assert same_weights(read_work(path).run, run)


def test_another_files_training_outlasts_an_edit_that_ends_redo(user, saved):
    open_and_train(user, saved)
    epoch = user.run.state.counters.epoch
    user.press("Ctrl+Z", "F6", "Right", "Up")
    assert sorted(autosaved_epochs(user)) == [0, epoch]


def test_nothing_is_set_aside_by_undoing_a_mere_edit_or_once_it_is_redone(user, saved):
    user.window.opener.open(str(saved))
    user.press("F6", "Right", "Up", "Ctrl+Z")
    assert autosaved_epochs(user) == []
    user.train(2)
    user.press("Ctrl+Z", "Ctrl+Y")
    assert (len(autosaved_epochs(user)), user.window.document.set_aside) == (1, [])


def test_a_run_that_another_window_has_saved_is_not_replaced_unasked(user, saved):
    open_and_train(user, saved)
    user.press("Ctrl+S")
    save_run(theirs := trained(shipped("xor"), 1), saved)
    user.will_answer("Save As…")
    user.will_pick_file(mine := saved.with_stem("mine"))
    user.press("Ctrl+S")
    assert "Another window or program has saved a.nnp" in user.messages[0]
    assert same_weights(read_work(saved).run, theirs)
    assert same_weights(read_work(mine).run, user.run)


@pytest.mark.parametrize("restart", ["Ctrl+R", "Ctrl+Shift+R"])
def test_saved_weights_are_asked_about_however_far_a_restart_has_trained(user, saved, restart):
    before = saved.read_bytes()
    user.window.opener.open(str(saved))
    user.press(restart)
    user.will_pick_file(saved.with_suffix(".toml"))
    user.press("Ctrl+Alt+S")
    user.train(5)
    user.will_answer("Cancel")
    user.press("Ctrl+S")
    assert "Training has started again" in user.messages[0]
    assert saved.read_bytes() == before

    user.press("Ctrl+Z")
    user.train(1)
    user.press("Ctrl+S")
    assert len(user.messages) == 1
    assert read_work(saved).run.state.counters.epoch == user.run.state.counters.epoch > 3


def test_redo_is_not_offered_at_an_earlier_moment_and_is_still_there_after_it(user):
    user.train(4)
    user.press("F6", "Right", "Up", "Ctrl+Z")
    window, undone = user.window, user.window.document.redo_text
    window.rewind(1)
    assert not window.menus.redo.isEnabled()
    window.rewind(window.document.latest.epochs_done)
    assert window.document.redo_text == undone != ""


def test_no_two_items_of_a_menu_share_a_letter(user):
    for menu in user.window.menuBar().findChildren(QMenu):
        texts = (action.text() for action in menu.actions())
        letters = [text.partition("&")[2][0].lower() for text in texts if "&" in text]
        assert len(set(letters)) == len(letters), menu.title()


def test_autosave_packs_unchanged_data_only_once(user, monkeypatch):
    packed, data_arrays = [], saved_run._data_arrays
    monkeypatch.setattr(saved_run, "_data_arrays", lambda d: packed.append(d) or data_arrays(d))
    for _ in range(3):
        user.train(1)
        assert autosaved_epochs(user) == [user.run.state.counters.epoch]
    assert len(packed) == 1


def test_a_saved_run_is_not_replaced_by_its_restart_unasked(user, saved):
    before = saved.read_bytes()
    user.window.opener.open(str(saved))
    user.will_answer("Cancel")
    user.press("Ctrl+Shift+R", "Ctrl+S")
    assert saved.read_bytes() == before


def test_ones_own_training_stays_autosaved_after_a_click_on_other_data(user, saved):
    open_and_train(user, saved)
    epoch = user.run.state.counters.epoch
    user.choose_data("moons")
    assert sorted(autosaved_epochs(user)) == [0, epoch]
    user.press("Ctrl+Z")
    assert autosaved_epochs(user) == [epoch]
