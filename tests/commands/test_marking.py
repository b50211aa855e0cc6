import csv
import io
import json
import zipfile
from dataclasses import replace

import pytest
from helpers import trained, write

from engine.experiments.keys import with_changes
from engine.files.hand_in import save_hand_in
from engine.files.preset import preset_text, read_preset
from engine.files.saved_run import HAND_IN_MEMBER, save_run
from engine.teaching.homework import Homework, is_right, number_in
from engine.teaching.lesson import for_students, set_up
from engine.training.run import Run
from engine.training.setup import Setup

LESSON = """
title = "Week 3"
data.builtin = "circles"
layers = [{ kind = "dense", units = 1 }]
training = { epochs = 60, learning_rate = 0.05 }
controls.lock = ["training.optimizer"]

[[steps]]
title = "Guess"
question = { kind = "prediction", text = "Will it?", choices = ["Yes", "No"], answer = "No" }

[[steps]]
title = "Widen"
goal = { text = "Reach 95%.", at_least.validation.accuracy = 0.95, solution.layers.0.units = 7 }
question = { kind = "number", text = "Lines?", answer = 1297, explanation = "A SECRET" }

[[steps]]
title = "Say"
question = { kind = "words", text = "Why?" }
"""


@pytest.fixture
def lesson(tmp_path):
    return read_preset(write(tmp_path, LESSON, "lesson.toml"))


def attempt(lesson, seed, **changes):
    changes = {"layers.0.units": 8, "seed": seed} | changes
    return trained(Run.start(Setup.load(with_changes(set_up(lesson, 1), changes))), 60)


def edit_cover(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(cover := json.loads(members[HAND_IN_MEMBER]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {HAND_IN_MEMBER: json.dumps(cover)}).items():
            archive.writestr(name, content)


def test_thirty_hand_ins_are_marked_from_their_weights(playground, lesson, tmp_path):
    (folder := tmp_path / "class").mkdir()
    theirs = for_students(lesson)

    def hand_in(name, run=None, answer="1,297", shown=()):
        homework = Homework({0: "Yes", 1: answer, 2: f"+{name}"}, {1: run} if run else {})
        path = folder / f"{len(list(folder.iterdir()))}.nnp"
        save_hand_in(name, theirs, replace(homework, shown=frozenset(shown)), path)
        return path

    for n in range(20):
        hand_in(f"Student {n:02}", attempt(theirs, n), "1297" if n % 2 else "12")
    hand_in("=1+1", attempt(theirs, 20))
    hand_in("Zoë 李", attempt(theirs, 21))
    hand_in("Skipped")
    hand_in("Shown", attempt(theirs, 22), shown=[1])
    hand_in("Unlocked", attempt(theirs, 23, **{"training.optimizer": "rmsprop"}))
    hand_in("Easier", attempt(theirs, 24, **{"data.builtin": "blobs"}))
    hidden = hand_in("Hidden", attempt(theirs, 25, **{"data.builtin": "blobs"}))
    edit_cover(hidden, lambda c: c["runs"]["1"]["experiment"]["data"].update(builtin="circles"))
    poor = attempt(theirs, 26, **{"layers.0.units": 1})
    curves = {name: 1 + 0 * curve for name, curve in poor.state.history.curves.items()}
    history = replace(poor.state.history, curves=curves)
    hand_in("Edited", replace(poor, state=replace(poor.state, history=history)))
    for name in ("Twin A", "Twin B"):
        hand_in(name, attempt(theirs, 27))
    (folder / "cut.nnp").write_bytes(hidden.read_bytes()[:900])
    write(folder, "Dear lecturer", "note.txt")
    save_run(poor, folder / "run.nnp")
    save_hand_in("Other", lesson.changed(title="Week 4"), Homework(), folder / "other.nnp")

    outcome = playground("mark", "lesson.toml", "class", "-o", "marks.csv")
    assert outcome.status == 0
    for words in ("cut.nnp", "note.txt", "run.nnp", "another lesson", "Marked 30 hand-ins"):
        assert words in outcome.err
    text = (tmp_path / "marks.csv").read_text("utf-8-sig")
    rows = {row["student"]: row for row in csv.DictReader(io.StringIO(text))}
    assert [rows[f"Student {n:02}"]["total"] for n in range(20)] == ["2", "3"] * 10
    assert (rows["'=1+1"]["total"], rows["Zoë 李"]["question 3"]) == ("3", "'+Zoë 李")
    for name, note in {
        "Skipped": "",
        "Shown": "the solution was shown",
        "Unlocked": "a locked setting",
        "Easier": "other data",
        "Hidden": "its weights miss it",
        "Edited": "its weights miss it",
    }.items():
        assert (rows[name]["goal 2"], note in rows[name]["notes"]) == ("0", True), name
    assert [name for name, row in rows.items() if "same weights" in row["notes"]] == [
        "Twin A",
        "Twin B",
    ]


def test_a_students_copy_gives_nothing_away(lesson, tmp_path):
    text = preset_text(Setup.load(for_students(lesson)), tmp_path)
    assert "Will it?" in text
    assert not any(word in text for word in ("SECRET", "1297", "answer", "solution", "units = 7"))


def test_an_empty_folder_is_refused(playground, lesson, tmp_path):
    (tmp_path / "class").mkdir()
    outcome = playground("mark", "lesson.toml", "class")
    assert (outcome.status, "no hand-in" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("typed", "value"),
    [("0,25", 0.25), ("1,297", 1297), ("−5.5", -5.5), ("95 %", 95), ("1e-3", 0.001), ("nan", None)],
)
def test_numbers_are_read_as_people_type_them(typed, value):
    assert number_in(typed) == value


def test_words_are_matched_from_their_starts(lesson):
    question = lesson.steps[2].question.changed(answer=("overfit", "by heart"))
    answers = "It OVERFITS", "learnt by  heart", "underoverfit", ""
    assert [is_right(question, each) for each in answers] == [True, True, False, False]
