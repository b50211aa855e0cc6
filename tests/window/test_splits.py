"""Seeing what the score measures, and changing the split."""

import numpy as np
from tables import days, patients, reordered, write_table

from engine.data.split import TEST

VISITS = {"date": days(np.arange(360) % 30)} | patients(np.random.default_rng(0), "<b>R&D_id")


def open_data(user, path, correct=None):
    user.will_answer("Use this data", correct)
    user.window.opener.open(str(path))
    user.settle()


def test_the_other_split_is_one_click_from_either_score(user, tmp_path):
    open_data(user, write_table(tmp_path, patients(np.random.default_rng(0))))
    note = user.window.result.split_note
    assert note.meaning.text() == "Scored on new patients"
    user.train(1)
    user.click(user.at(note.links["rows"]))
    user.settle()
    assert (note.meaning.text(), user.run.has_trained) == ("Scored on new rows", False)

    user.turn_to("Judge")
    judged = user.window.stage.page.current.split_note
    assert [by for by, link in judged.links.items() if link.isVisible()] == ["group"]
    user.click(user.at(judged.links["group"]))
    user.settle()
    assert judged.meaning.text() == note.meaning.text() == "Scored on new patients"


def test_the_preview_chooses_the_split_and_a_test_file(user, tmp_path):
    is_late = np.arange(360) % 30 >= 25
    user.will_pick_file(write_table(tmp_path, reordered(VISITS, is_late), "late.csv"))

    def correct(dialog):
        split = dialog.split
        assert split.split_by.currentText() == "Auto: Group"
        assert split.group.currentText() == "Auto: <b>R&D_id"
        user.choose(split.time, "<b>R&D_id")
        assert "cannot put them in order" in dialog.message.text()
        assert not dialog.use_button.isEnabled()
        user.choose(split.time, "date")
        assert split.split_by.currentText() == "Auto: Time"
        user.choose(split.split_by, "Time")
        assert dialog.data.split_by == "time"
        user.click(split.test_file)
        user.click(split.remove_test_file)
        assert dialog.data.test_file is None
        user.click(split.test_file)
        assert split.test_file.text() == "late.csv"

    open_data(user, write_table(tmp_path, reordered(VISITS, ~is_late)), correct)
    assert user.window.result.split_note.meaning.text() == "Scored on later dates"
    assert len(user.run.dataset.rows(TEST)) == 60
