from helpers import same_weights

from engine.files.saved_run import read_work


def cells(table):
    model = table.model()
    return [[model.cell(r, c) for c in range(model.columnCount())] for r in range(model.rows)]


def test_pin_change_compare_restore_and_save(user, tmp_path):
    user.train(5)
    pinned = user.run
    user.press("Ctrl+K")
    user.type_into(user.window.training.basic.rate.box, "0.1")
    user.press("Ctrl+R")
    user.train(2)
    view = user.open_view("Compare", "Pinned")
    assert [each.title for each in view.grid.items] == ["Now", "Pin 1"]
    assert ["Learning rate", "0.1", "0.01"] in cells(view.table)
    assert user.window.curves.rivals.lines[0].points[-1, 0] == pinned.state.counters.epoch

    user.click(view.restore_button)
    user.settle()
    assert same_weights(user.run, pinned)
    user.press("Ctrl+Z")
    assert user.run.experiment.training.rate == 0.1
    user.click(view.unpin_button)
    assert not user.window.curves.rivals.lines[0].isVisible()
    user.press("Ctrl+Z")
    user.will_pick_file(tmp_path / "a.nnp")
    user.press("Ctrl+S")
    assert same_weights(read_work(tmp_path / "a.nnp").pins[0], pinned)
    assert not user.window.document.is_unsaved


def test_pins_outlast_opening_a_preset_and_are_not_lost_to_a_run_unasked(user, tmp_path):
    user.will_pick_file(tmp_path / "a.nnp")
    user.press("Ctrl+S", "Ctrl+K")
    user.window.opener.open("xor")
    assert len(user.window.document.pins) == 1
    user.will_answer("Don't save")
    user.press("Ctrl+O")
    assert "pinned runs" in user.messages[0]
    assert not user.window.document.pins
    user.press("Ctrl+Z")
    assert len(user.window.document.pins) == 1


def test_a_race_starts_by_itself_and_can_be_cancelled_and_a_runner_taken(user):
    view = user.open_view("Compare", "Race")
    user.wait(lambda: view.runners and view.runners[0].run.state.counters.epoch > 2)
    user.click(view.start_button)
    user.wait(lambda: not view.is_busy)
    assert len(view.grid.items) == 6
    user.pick(view.grid, 1)
    assert user.run.experiment.training.optimizer == "momentum"
    assert same_weights(user.run, view.runners[1].run)


def test_other_models_follow_their_settings_into_cross_validation(user):
    view = user.open_view("Compare", "Other models")

    def figure():
        user.wait(lambda: not view.is_busy)
        return {each.title: each.figure for each in view.grid.items}["Nearest neighbours"]

    assert float(figure()[:-1]) > 95
    user.pick(view.grid, [each.title for each in view.grid.items].index("Nearest neighbours"))
    user.type_into(view.form.forms["nearest_neighbours"].controls["k"].box, "200")
    assert float(figure()[:-1]) < 75
    folds = user.open_view("Compare", "Cross-validation")
    user.run_job(folds)
    means = {each.name: each.mean for each in folds.chart.standings}
    assert means["network"] > 0.9 > 0.75 > means["nearest_neighbours"]
    assert "Your network" in folds.message.text()


def test_a_sweep_marks_a_diverged_trial_and_a_click_takes_another(user):
    user.window.opener.open("fit-a-curve")
    user.choose(user.window.training.basic.optimizer, "SGD")
    view = user.open_view("Compare", "Sweep")
    user.choose(view.down.choice, "Layer 1: neurons")
    view.down.box.setText("2, 7")
    user.type_into(view.across.box, "0.02, 1000")
    user.wait(lambda: len(view.outcomes) == 12)
    assert [each.note for each in view.heat.items] == ["", "diverged"] * 2
    user.pick(view.heat, 2)
    assert (user.layers[0], user.run.experiment.training.rate) == (7, 0.02)
    assert user.run.final_scores()["validation"] == view.outcomes[6].validation
    user.type_into(view.across.box, "fast")
    assert "cannot be 'fast'" in view.message.text()


def test_the_studies_fill_in_and_other_data_clears_them(user):
    view = user.open_view("Compare", "Studies")
    user.choose(view.question, "Error against width")
    user.run_job(view)
    assert "minimum description length" in view.message.text()
    assert sum(each.is_best for each in view.heat.items) == 1
    resampling = user.open_view("Compare", "Bias and variance")
    user.run_job(resampling)
    assert resampling.found.fits.shape[0] == 20
    user.window.opener.open("iris")
    assert not view.heat.items
