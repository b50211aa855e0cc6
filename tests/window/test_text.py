"""Text and translation in the window: getting them in, and every view of them."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest

from engine.analysis.writing import Writer
from engine.data.split import TRAIN
from engine.teaching.views import View
from playground.files.exporting import export_files
from playground.files.model_dialog import ModelDialog

LAYERS = """
[[layers]]
kind = "embedding"
units = 16
[[layers]]
kind = "transformer"
heads = 2
[training]
learning_rate = 0.02
batch_size = 32
epochs = 4
keep = "last"
"""
WORDS = [a + b + c + d for a in "bdkm" for b in "aio" for c in "lnrt" for d in "aeu"]
PAIRS = [(a + b + c, c + b + a) for a in "abcdef" for b in "abcdef" for c in "abcdef"]


def open_own(user, tmp_path, data, layers=LAYERS):
    (tmp_path / "words.txt").write_text("\n".join(WORDS))
    (tmp_path / "pairs.csv").write_text("given,wanted\n" + "\n".join(map(",".join, PAIRS)))
    (tmp_path / "own.toml").write_text(f"[data]\n{data}\n{layers}")
    user.window.opener.open(str(tmp_path / "own.toml"))
    user.settle()
    user.window.live.set_speed(1000)


def finish(user):
    user.press("Space")
    user.wait(lambda: not user.window.live.orders.playing)
    user.settle()


@pytest.fixture
def words(user, tmp_path):
    open_own(user, tmp_path, 'file = "words.txt"\ntask = "text"\nlines = true')
    finish(user)
    return user


@pytest.fixture
def pairs(user, tmp_path):
    data = 'file = "pairs.csv"\ntask = "translation"\ntarget = "wanted"'
    open_own(user, tmp_path, data, LAYERS.replace("epochs = 4", "epochs = 8"))
    finish(user)
    return user


def tabs(user):
    bar = user.window.stage.tabs
    return [bar.tabText(n) for n in range(bar.count()) if bar.isTabVisible(n)]


def test_a_built_in_text_gets_a_transformer_and_toy_data_gets_dense_layers_again(user):
    window, palette = user.window, user.window.layer_palette
    assert not palette.layers["transformer"].isVisible()
    user.choose_data("names")
    user.settle()
    assert "transformer" in [layer.kind for layer in user.run.experiment.layers]
    assert all(palette.layers[name].isVisible() for name in ("embedding", "transformer"))
    assert tabs(user) == ["Network", "Explore", "Inside", "Judge", "Compare", "Predict"]
    assert "5,163 lines, 27 symbols" in window.data.summary.text()
    assert window.data.text.excerpt.texts[0] == "aaron"
    assert user.canvas.diagram.columns[-1].card.right() <= user.canvas.in_sight().right()

    user.choose(window.data.text.lines, "Running text")
    user.settle()
    assert user.run.dataset.problem.text.is_running
    assert window.data.text.sliders["window"].isVisible()

    user.click(window.data.switch)
    user.choose_data("moons")
    user.settle()
    assert {layer.kind for layer in user.run.experiment.layers} == {"dense"}
    assert not window.data.text.isVisible()
    assert "bigram" not in str(window.curves.legend.entries)


def test_text_is_opened_pasted_and_dropped_and_stays_as_typed(user, tmp_path):
    prose = "Привет, <b>мир</b> & 😀 друзья мои.\nمرحبا بالعالم. Ещё одна строка без конца\n" * 20
    seen = []

    def as_words(dialog):
        seen.append(dialog.excerpt.texts[0])
        user.choose(dialog.choices["tokens"], "Words")

    QGuiApplication.clipboard().setText(prose)
    user.will_answer("Use this text", as_words)
    user.press("Ctrl+V")
    user.settle()
    form = user.run.dataset.problem.text
    assert prose.startswith(seen[0])
    assert (form.is_running, form.tokens, "Привет" in form.symbols) == (True, "words", True)

    dropped, actions = QMimeData(), Qt.DropAction.CopyAction
    dropped.setText("\n".join(WORDS))
    user.will_answer("Use this text")
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(9, 9), actions, dropped, buttons, keys))
    user.wait(lambda: not user.run.dataset.problem.text.is_running)
    assert len(user.run.dataset.parts) == len(WORDS)

    (table := tmp_path / "numbers.csv").write_text("a,b\n" + "1,2\n3,5\n4,9\n7,1\n" * 9)
    user.will_answer("Use this data")  # Text that is open does not make a table look like text.
    user.window.opener.open(str(table))
    assert user.run.dataset.problem.text is None

    user.will_pick_file(table)
    user.will_answer("Use this text")
    user.window.opener.choose_text()
    assert "," in user.run.dataset.problem.text.symbols


def test_a_table_that_has_no_usable_input_leads_to_a_translation(user, tmp_path):
    rows = "".join(f"{n},{n:03} {a} x,{b} {n}\n" for n, (a, b) in enumerate(PAIRS))
    (path := tmp_path / "pairs.csv").write_text("id,given,wanted\n" + rows)
    seen = []

    def turn_round(dialog):
        seen.append(dialog.excerpt.texts[0])
        user.choose(dialog.source, "wanted")

    user.will_answer("As text…", lambda dialog: seen.append(dialog.use_button.isEnabled()))
    user.will_answer("Use this text", turn_round)
    user.window.opener.open(str(path))
    form = user.run.dataset.problem.text
    assert seen[0] is False
    assert re.fullmatch(r"0\d\d \w{3} x → \w{3} \d+", seen[1])
    assert (form.source, form.column) == ("wanted", "given")


def test_samples_are_marked_if_copied_follow_a_rewind_and_lead_through_the_network(words):
    window, dataset = words.window, words.run.dataset
    view, form = window.result.picture.samples, dataset.problem.text
    learnt = {WORDS[row] for row in dataset.source_rows[dataset.rows(TRAIN)]}
    marks = [passage[0].ink == "accent" for passage in view.passages]
    assert marks == [text in learnt for text in view.texts]
    assert 0 < sum(marks) < len(marks)
    bigram = f"{words.snapshot.bigram_scores['loss']:.3f}"
    assert bigram in window.result.baseline.text()
    assert window.curves.legend.entries[-1][2] == f"bigram {bigram}"

    trained, first = view.texts, marks.index(True)
    words.pick(view, first)
    given, predicted = (words.canvas.diagram.columns[n].members for n in (0, -1))
    assert form.decode(symbol for (symbol,) in given[1:]) == trained[first]
    assert len(predicted) == len(given)

    window.rewind(0)
    words.settle()
    assert not set(view.texts) & set(WORDS)
    window.rewind(4)
    words.settle()
    assert view.texts == trained


def test_writing_a_token_at_a_time(words):
    page, writer = words.open_view("Explore", "Write"), Writer(words.run.model())
    QTest.keyClicks(page.prompt, "b")
    words.settle()
    chances = writer.next_chances([writer.context("b")])[0]
    assert page.bars.bars[0].symbol == chances.argmax()
    assert page.bars.bars[0].figure == f"{chances.max():.0%}"
    assert {bar.label for bar in page.bars.bars[:3]} == set("aio")

    words.type_into(page.sampling.top_k.box, "1")
    assert [bar.figure for bar in page.bars.bars[:2]] == ["100%", "0"]
    vowel = page.bars.bars[1].label
    words.pick(page.bars, 1)
    assert page.prompt.text() == f"b{vowel}"
    words.click(page.write_button)
    words.wait(lambda: page.write_button.text() == "Write on")
    assert page.prompt.text() in WORDS

    words.type_into(page.prompt, "ab")
    words.settle()
    assert page.text.passages[0][0].strength > 0.3  # No word starts with a vowel.
    words.type_into(page.prompt, "b?")
    words.settle()
    assert "has no “?”" in page.caption.text()


def test_a_head_that_is_switched_off_costs_what_was_foretold(pairs):
    page = pairs.open_view("Explore", "Attention")
    pairs.settle()
    assert page.map.matrix.shares.shape == (4, 3)
    pairs.click(page.alignment)
    assert page.map.matrix.shares.sum(axis=1) == pytest.approx(np.ones(7), abs=1e-5)
    assert not np.triu(page.map.matrix.shares, 1)[:, 3:].any()
    pairs.hover(pairs.at(page.map, page.map.areas()[1].center()))
    assert page.caption.text().startswith("At “■”")
    pairs.type_into(page.box, "fab")
    pairs.settle()
    assert page.map.matrix.columns[:4] == [*"fab■"]

    on, off = page.found.losses[page.chosen]
    assert pairs.snapshot.scores["validation"]["loss"] == pytest.approx(on, rel=1e-4)
    pairs.click(page.switch)
    pairs.settle()
    assert pairs.snapshot.scores["validation"]["loss"] == pytest.approx(off, rel=1e-4)
    assert off > on
    assert [item.is_off for item in page.heads.items].count(True) == 1


@pytest.mark.parametrize(("name", "steps"), [("digits", 4), ("remember", 30)])
def test_attention_on_patches_and_series(user, tmp_path, name, steps):
    open_own(user, tmp_path, f'builtin = "{name}"')
    page = user.open_view("Explore", "Attention")
    matrix = page.map.matrix
    assert matrix.shares.sum(axis=1) == pytest.approx(np.ones(steps), abs=1e-5)
    assert (matrix.image if name == "digits" else matrix.strip) is not None
    user.click(page.next_button)
    user.settle()
    assert not np.allclose(page.map.matrix.shares, matrix.shares)


def test_a_recurrent_layer_is_followed_along_the_tokens(user, tmp_path):
    open_own(
        user,
        tmp_path,
        'file = "words.txt"\ntask = "text"\nlines = true',
        '[[layers]]\nkind = "gru"',
    )
    page = user.open_view("Explore", "Through time")
    assert "".join(page.tokens.names[1:]) in WORDS
    assert page.states.picture.width() == len(page.tokens.names)
    assert not page.plot.isVisible()


def test_embeddings_show_neighbours_and_do_not_flip(words):
    page = words.open_view("Explore", "Embeddings")
    scatter = page.plane.scatter
    place = page.plane.places()[scatter.names.index("l")]
    words.click(words.at(page.plane, QPointF(*place)))
    vectors = words.run.weights()[0]["weight"].T
    vectors = vectors - vectors.mean(axis=0)
    nearness = vectors @ vectors[page.plane.selected] / np.linalg.norm(vectors, axis=1)
    assert words.run.dataset.problem.text.symbols[page.plane.selected] == "l"
    assert [bar.symbol for bar in page.neighbours.bars[:3]] == list(np.argsort(-nearness)[1:4])
    for epoch in (3, 2):
        before = page.plane.scatter.points
        words.window.rewind(epoch)
        words.settle()
        assert not np.allclose(before, page.plane.scatter.points)
        assert (np.sum(before * page.plane.scatter.points, axis=0) > 0).all()


def test_the_walk_through_passes_queries_keys_softmax_and_values(words):
    page = words.open_view("Inside", "Backpropagation")
    words.choose(page.layer, "3. Attention")
    lines = []
    for _ in range(4):
        lines += page.formulas.lines
        words.click(page.next)
    assert [line[0] for line in lines] == [*"qksavmy"]
    walk = page.walk
    assert walk.text.surprises.sum() / walk.text.form.tokens_a_row == pytest.approx(walk.loss, 1e-4)
    assert walk.traces[-1].dy[walk.spot(len(walk.traces), 0)] < 0  # the true token's score
    assert all(1 <= len(step.formulas()) <= 2 for step in walk.steps)


def test_judge_lists_wrong_translations_first(pairs):
    pairs.window.rewind(1)
    page = pairs.open_view("Judge", "Surprise")
    assert page.found.scores == pytest.approx(pairs.snapshot.scores["validation"], rel=1e-4)
    source, truth, said = re.fullmatch(r"(\w+) → (\w+)■ ✗ (\w*)", page.rows.texts[0]).groups()
    assert source[::-1] == truth != said
    assert pairs.window.result.score.text() == f"{page.found.scores['accuracy']:.1%}"


def test_the_race_and_the_counted_bigram_as_the_model(words):
    race = words.open_view("Compare", "Race")
    words.wait(lambda: race.runners)
    assert [each.name for each in race.runners] == ["Bigram", "HMM", "GRU", "Transformer"]
    assert race.runners[0].run.experiment.layers == ()
    assert all(len(item.summary.samples) == 16 for item in race.grid.items)

    models = words.open_view("Compare", "Other models")
    row = [entry.name for entry in models.ranking.entries].index("bigram")
    cell = models.ranking.visualRect(models.ranking.model().index(row, 0))
    words.click(words.at(models.ranking.viewport(), cell.center()))
    words.click(models.use_button)
    words.settle()
    assert words.window.result.score.text() in words.window.result.baseline.text()
    words.turn_to("Model")
    matrix = words.window.stage.page.pairs.map.matrix
    assert matrix.columns[matrix.shares[matrix.rows.index("u")].argmax()] == "■"
    assert words.open_view("Explore", "Write").bars.bars[0].label in "bdkm"


def test_predicting_for_a_typed_text_and_a_file_with_and_without_the_data(pairs, tmp_path):
    pairs.turn_to("Predict")
    page, writer = pairs.window.stage.page, Writer(pairs.run.model())
    pairs.type_into(page.box, "fab")
    pairs.wait(lambda: not pairs.window.predicting.is_busy)
    (typed,) = page.answer.texts
    assert writer.form.encode(typed)[0] == writer.next_chances([writer.context("fab")]).argmax()

    (new := tmp_path / "new.txt").write_text("fab\nxyz\n")
    pairs.will_pick_file(new, saved := tmp_path / "out.csv", model := tmp_path / "model.nnp")
    pairs.click(page.open_button)
    assert "Left 1 row empty" in page.file_note.text()
    pairs.click(page.save_button)
    assert saved.read_text("utf-8").split() == ["given,prediction", f"fab,{typed}", "xyz,"]

    pairs.window.saver.export(".nnp")
    pairs.window.opener.open(str(model))
    dialog = pairs.window.findChild(ModelDialog)
    pairs.type_into(dialog.page.box, "fab")
    pairs.wait(lambda: dialog.page.answer.texts == [typed])
    dialog.close()


def test_samples_are_saved_and_the_exports_are_of_text(words, tmp_path):
    words.turn_to("Predict")
    page = words.window.stage.page
    words.type_into(page.box, "k")
    words.will_pick_file(path := tmp_path / "samples.txt")
    words.click(page.samples_button)
    lines = path.read_text("utf-8").splitlines()
    assert len(lines) == 100
    assert {line[0] for line in lines} == {"k"}

    first = words.window.result.picture.samples.texts[0]
    for suffix in (".svg", ".html"):
        (content,) = export_files(words.run, tmp_path / f"a{suffix}").values()
        assert first in content.decode()
    assert all(each in content.decode() for each in ("Counted bigram", "most surprising"))
    assert export_files(words.run, tmp_path / "a.gif")[tmp_path / "a.gif"].startswith(b"GIF")


def test_an_unfolded_transformer_loses_a_skip_and_every_view_still_opens(words):
    for column in words.canvas.diagram.columns:
        words.hover(words.on_canvas(column.neurons[0].center()))
        words.canvas.repaint()
    words.click(words.card(1, "unfold"))
    titles = [column.title for column in words.canvas.diagram.columns]
    assert titles[2:5] == ["Layer norm", "Attention", "Add"]
    words.click(words.card(3))
    words.press("Del")
    words.settle()
    assert [layer.kind for layer in words.run.setup.architecture.layers].count("add") == 1
    for view in View:
        if view.applies_to(words.run.setup) and view is not View.RACE:
            words.window.stage.turn_to(view)
            words.settle()
            assert words.snapshot.viewpoint.query is None or words.snapshot.finding is not None


def test_two_columns_of_dates_open_as_a_translation(user, tmp_path):
    rows = "".join(f"3 March {year},{year}-03-03\n" for year in range(1900, 1990))
    (path := tmp_path / "dates.csv").write_text("written,iso\n" + rows)
    user.will_answer("Use this text")
    user.window.opener.open(str(path))
    assert user.run.dataset.problem.text.source == "written"
    assert [getattr(layer, "side", "") for layer in user.run.experiment.layers][1:3] == [
        "source",
        "target",
    ]
