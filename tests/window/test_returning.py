"""Coming back with next month's file, and handing over a report."""

from helpers import flowers_csv, write

from engine.files.saved_run import save_run
from playground.cli.overrides import build_request

OWN = {
    "layers": [{"kind": "dense", "units": 5}],
    "training.learning_rate": 0.02,
    "data.inputs": ["length"],
    "data.split": [0.8, 0.1, 0.1],
}


def saved_run(tmp_path):
    run = build_request(str(write(tmp_path, flowers_csv())), dict(OWN), lambda _: None).work.run
    save_run(run, tmp_path / "run.nnp")
    return str(tmp_path / "run.nnp")


def open_data(user, path):
    user.will_pick_file(path)
    user.will_answer("Use this data")
    user.press("Ctrl+O")
    user.settle()


def assert_kept(user, rows):
    run = user.run
    assert (user.layers, run.experiment.training.rate) == ([5], 0.02)
    assert (run.dataset.input_names, run.experiment.data.split) == (("length",), (0.8, 0.1, 0.1))
    assert len(run.dataset.source) == rows


def test_only_the_same_columns_keep_the_setup(user, tmp_path):
    user.window.opener.open(saved_run(tmp_path))
    open_data(user, write(tmp_path, flowers_csv(120), "may.csv"))
    assert_kept(user, 120)
    user.click(user.window.stage.banner.remedy_button)
    assert user.layers != [5]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert_kept(user, 90)
    open_data(user, write(tmp_path, flowers_csv(names=("length", "hue", "kind")), "other.csv"))
    assert user.layers != [5]
    assert user.run.dataset.input_names == ("length", "hue")


def test_a_run_offers_to_train_on_its_changed_file_and_is_reported(user, tmp_path):
    path, banner = saved_run(tmp_path), user.window.stage.banner
    write(tmp_path, flowers_csv(150))
    user.window.opener.open(path)
    user.wait(banner.isVisible)
    assert "data.csv has changed" in banner.message.text()
    user.will_answer("Use this data")
    user.click(banner.remedy_button)
    user.wait(lambda: user.run.has_trained)
    assert_kept(user, 150)
    user.will_pick_file(tmp_path / "report.html")
    next(a for a in user.window.menus.export_menu.actions() if "Report" in a.text()).trigger()
    assert "Of 150 rows" in (tmp_path / "report.html").read_text(encoding="utf-8")
