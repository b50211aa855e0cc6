from helpers import flowers_csv, same_weights, write
from PySide6.QtWidgets import QFileDialog

from engine.files.preset import read_preset
from engine.files.saved_run import read_run
from playground.window.application import make_window


def test_a_csv_opens_takes_a_layer_trains_saves_and_reopens(user, tmp_path):
    user.will_pick_file(write(tmp_path, flowers_csv()))
    user.will_answer("Use this data")
    user.click(user.window.data.open_button)
    user.drag(user.at(user.window.layer_palette.layers["dropout"]), user.gap(1))
    user.train(10)
    saved = user.run
    assert user.snapshot.scores["validation"]["accuracy"] > 0.8
    user.will_pick_file(tmp_path / "mine")
    user.press("Ctrl+S")
    user.will_answer("Open", lambda gallery: gallery.list.setCurrentRow(2))
    user.press("Ctrl+P")
    assert user.run.experiment.title == "XOR"
    user.window.menus.recent.parentWidget().aboutToShow.emit()
    recent = user.window.menus.recent.actions()
    assert [action.text() for action in recent] == ["mine.nnp", "data.csv"]
    recent[0].trigger()
    assert same_weights(user.run, saved)
    assert user.window.close()


def test_a_bad_preset_is_explained_and_leaves_the_work_alone(user, tmp_path):
    user.train(1)
    before = user.run
    user.will_pick_file(write(tmp_path, "[training]\nlos = 'mse'", "bad.toml"))
    user.will_answer("OK")
    user.press("Ctrl+O")
    assert user.messages[0].startswith(
        "bad.toml: training.los is not a setting. Did you mean loss?"
    )
    assert user.run is before


def test_a_moved_data_file_can_be_located(user, tmp_path):
    user.will_pick_file(write(tmp_path, flowers_csv(), "moved.csv"))
    user.will_answer("Locate…")
    user.window.opener.open(str(write(tmp_path, "[data]\nfile = 'gone.csv'", "a.toml")))
    assert user.run.dataset.targets.classes == ("daisy", "poppy", "rose")


def test_saving_while_rewound_keeps_the_later_epochs(user, tmp_path):
    user.train(12)
    latest = user.run
    user.click(user.on_plot(user.window.curves.plot, 4, 0.3))
    user.will_pick_file(tmp_path / "mine.nnp")
    user.press("Ctrl+S")
    assert user.run.epochs_done == 4
    assert same_weights(read_run(tmp_path / "mine.nnp"), latest)
    assert not user.window.document.has_unsaved_training


def test_training_that_goes_on_behind_the_dialog_is_saved(user, tmp_path, monkeypatch):
    def choose_slowly(*_):
        user.train(3)
        return True

    user.will_pick_file(tmp_path / "mine.nnp")
    monkeypatch.setattr(QFileDialog, "exec", choose_slowly)
    user.press("Ctrl+S")
    assert read_run(tmp_path / "mine.nnp").epochs_done == user.run.epochs_done >= 3


def test_a_preset_saved_after_mid_run_edits_says_so(user, tmp_path):
    user.train(1)
    user.click(user.card(0, "more"))
    user.will_pick_file(tmp_path / "mine.toml")
    user.will_answer("OK")
    user.press("Ctrl+Alt+S")
    assert "only the final settings" in user.messages[0]
    assert read_preset(tmp_path / "mine.toml").layers[0].units == 9


def test_closing_asks_about_unsaved_work_and_a_failed_save_keeps_the_window(user, tmp_path):
    user.train(1)
    user.will_answer("Cancel")
    assert not user.window.close()
    user.will_pick_file(tmp_path / "no folder" / "a.nnp")
    user.will_answer("Save…")
    user.will_answer("OK")
    assert not user.window.close()
    user.will_answer("Don't save")
    assert user.window.close()


def test_undoing_an_opening_never_saves_over_the_file_that_was_opened(user, tmp_path):
    user.will_pick_file(tmp_path / "first.nnp")
    user.press("Ctrl+S")
    user.window.opener.open("iris")
    assert user.window.document.path is None
    user.press("Ctrl+Z")
    assert (user.window.document.path.name, user.run.experiment.title) == (
        "first.nnp",
        "Two spirals",
    )


def test_the_layout_is_remembered(user, qapp):
    user.window.panel_layout._splitters["middle"].setSizes([300, 400])
    share = user.window.curves.height() / user.window.stage.height()
    assert user.window.close()
    again = make_window(qapp)
    again.resize(user.window.size())
    again.show()
    qapp.processEvents()
    assert abs(again.curves.height() / again.stage.height() - share) < 0.1
    again.close()
