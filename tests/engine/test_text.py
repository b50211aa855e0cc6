"""Text as data, the counted bigram, and sampling."""

import math
import unicodedata
from collections import Counter

import numpy as np
import pytest
from helpers import fit_of, start, trained, write
from texts import embedding, random_text, transformer

from engine.analysis.judging import baseline, judge
from engine.analysis.writing import GREEDY, Sampling, Writer
from engine.common.errors import InputError
from engine.comparing.trials import Trial
from engine.data.builtin import LANGUAGE
from engine.data.reading.verbatim import text_kind
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.data.text.tokens import cut, join
from engine.files.saved_run import read_run, save_run


def on_text(folder, content, name="text.txt", **data):
    data = {"file": str(write(folder, content, name)), "task": "text"} | data
    return start(data=data, layers=[])


def rows_of(dataset, part):
    """What each row is to predict, as text."""
    form = dataset.problem.text
    return [form.decode(y[y >= 0].astype(int)) for y in dataset.y[dataset.rows(part)]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Well, isn't it (odd)?\nNo.", "Well , isn't it ( odd ) ? \n No ."),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("«Привет», мир", "« Привет » , мир"),
    ],
)
def test_words_are_cut_in_any_script_and_joined_again(text, words):
    assert cut(text, "words") == words.split(" ")
    assert join(cut(text, "words"), "words") == text


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" ", "\xa0").replace("\n", " \t\n").encode(),
        lambda text: unicodedata.normalize("NFD", text).encode() + b"\n\n",
    ],
)
@pytest.mark.parametrize("lines", [True, False])
def test_a_text_is_the_same_however_it_was_saved(tmp_path, save, lines):
    text = "\n".join(f"{name}{n}" for n in range(9) for name in ("Zoë", "NA", "007", "李", "a, b"))
    clean, other = (on_text(tmp_path, each, lines=lines).dataset for each in (text, save(text)))
    assert clean.problem == other.problem
    assert np.array_equal(clean.x, other.x)


def test_running_text_is_split_in_order_and_every_token_is_predicted_once(tmp_path):
    text = "".join(f"line {n} of it\n\n" for n in range(50)).strip()
    dataset = on_text(tmp_path, text, window=16).dataset
    assert "".join(row for part in range(3) for row in rows_of(dataset, part)) == text[1:]
    assert dataset.problem.text.decode(dataset.x[1].astype(int)) == text[16:32]


def test_no_window_reaches_into_the_test_file(tmp_path):
    test = str(write(tmp_path, "xyz" * 9, "test.txt"))
    dataset = on_text(tmp_path, "abc" * 50, window=16, test_file=test).dataset
    assert "".join(rows_of(dataset, TEST)) == ("xyz" * 9)[1:]
    assert set("".join(rows_of(dataset, TRAIN) + rows_of(dataset, VALIDATION))) == set("abc")


def test_repeated_lines_and_repeated_sources_share_a_part(tmp_path):
    dataset = on_text(tmp_path, "\n".join(f"n{n % 40}" for n in range(200)), lines=True).dataset
    assert sum(len(set(rows_of(dataset, part))) for part in range(3)) == 40
    pairs = "from,to\n" + "".join(f"{n % 40:03},t{n}\n" for n in range(200))
    dataset = on_text(tmp_path, pairs, "pairs.csv", task="translation").dataset
    assert np.all(dataset.parts.reshape(5, 40) == dataset.parts[:40])
    assert dataset.problem.text.decode(dataset.x[7, :6].astype(int)) == "007<end>t7"


@pytest.mark.parametrize(("first", "rows"), [("English\tFrench text", 20), ("Go.\tVa !", 21)])
def test_a_first_row_of_sentences_is_no_header(tmp_path, first, rows):
    pairs = [first, *(f"I see {'a' * n}.\tJe vois {'b' * n}." for n in range(1, 21))]
    assert len(on_text(tmp_path, "\n".join(pairs), task="translation").dataset.x) == rows


def test_only_the_training_rows_choose_the_words(tmp_path):
    text = " ".join(["the cat sat on the mat"] * 80 + ["zebra"] * 100)
    run = on_text(tmp_path, text, tokens="words", vocabulary=5, window=4)
    assert "zebra" not in run.dataset.problem.text.symbols
    assert rows_of(run.dataset, TEST)[-2] == "<unk> <unk> <unk> <unk>"
    assert "share the symbol <unk>" in " ".join(run.dataset.notices)


@pytest.mark.parametrize(
    ("content", "data", "message"),
    [
        ("ab\n" + "c" * 256, {"lines": True}, "Line 2 has 256 tokens, and the limit is 255"),
        ("abc" * 400, {"window": 257}, "256 at most"),
        ("".join(map(chr, range(0x4E00, 0x4E00 + 5000))), {}, "5,000 different characters"),
        (b"a" * 10_000_001, {}, "more than 10 MB"),
        (" \n\n", {}, "no text"),
        ("a", {}, "too little text"),
        ("a,b,c\nx,y,z\nu,v,w", {"task": "translation"}, "Name that one in data.inputs"),
    ],
    ids=range(7),
)
def test_what_is_past_a_limit_is_refused(tmp_path, content, data, message):
    with pytest.raises(InputError, match=message):
        on_text(tmp_path, content, **data)


def test_a_window_cannot_be_varied_as_it_would_move_the_rows(tmp_path):
    with pytest.raises(InputError, match=r"data\.window cannot be varied"):
        Trial.of(on_text(tmp_path, "abc" * 100).setup, {"data.window": 5})


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("anna\nbob\n" * 20, "lines"),
        (
            "It was late, and dark.\nNobody came.\n\nSo she went home, alone, at last.\n" * 9,
            "running",
        ),
        ("red round apple\nyellow long banana\n" * 20, ""),
        ("colour;kind\nred;apple pie\nyellow;banana\n" * 9, ""),
        ("1.5\n2.5\n" * 20, ""),
    ],
)
def test_plain_text_is_told_from_a_table(tmp_path, content, kind):
    assert text_kind(write(tmp_path, content, "some.txt")) == kind


def test_the_shipped_puzzles_have_the_right_answers():
    answer = {
        "sorting": lambda text: "".join(sorted(text)),
        "reversing": lambda text: text[::-1],
        "addition": lambda text: str(sum(map(int, text.split("+")))).zfill(3),
        "modular": lambda text: str(sum(map(int, text.split())) % 31),
    }
    for name, solve in answer.items():
        given, wanted = LANGUAGE[name].make(np.random.default_rng(0)).values()
        assert list(map(solve, given)) == wanted


def test_the_bigram_is_counted_from_the_training_rows_and_can_be_the_model(tmp_path):
    run = start(data=random_text(tmp_path, "lines", rows=200, letters=9), layers=[])
    dataset = run.dataset

    def pairs(part):
        words = (row.removesuffix("<end>") for row in rows_of(dataset, part))
        return [pair for word in words for pair in zip(f".{word}", f"{word}.", strict=True)]

    counts, seconds = Counter(pairs(TRAIN)), Counter(b for _, b in pairs(TRAIN))

    def chance(a, b):
        following = [count for (first, _), count in counts.items() if first == a]
        prior = (seconds[b] + 1) / (seconds.total() + 10)
        return (counts[a, b] + len(following) * prior) / (sum(following) + len(following))

    expected = np.mean([-math.log(chance(*pair)) for pair in pairs(TEST)])
    assert baseline(dataset, dataset.rows(TEST)).score == pytest.approx(expected)
    counted = judge(fit_of(run, "bigram"), dataset, dataset.rows(TEST))
    assert counted.score == pytest.approx(expected, rel=1e-5)


def test_temperature_and_top_k_shape_the_chances():
    chances = np.array([[0.1, 0.6, 0.3]])
    assert Sampling(0.5).shaped(chances)[0] == pytest.approx(np.array([1, 36, 9]) / 46)
    assert Sampling(top_k=2).shaped(chances)[0] == pytest.approx([0, 2 / 3, 1 / 3])
    assert GREEDY.shaped(chances).tolist() == [[0, 1, 0]]


def test_samples_follow_the_models_own_probabilities(tmp_path):
    run = on_text(tmp_path, "ab\n" * 300 + "c\n" * 100, lines=True, split=[1, 0, 0])
    writer = Writer(fit_of(run, "bigram"))
    samples = [writer.spell("", each) for each in writer.write([[0]] * 4000, Sampling())]
    assert samples.count("ab") / 4000 == pytest.approx(0.75, abs=0.03)
    assert samples.count("c") / 4000 == pytest.approx(0.25, abs=0.03)
    assert writer.surprise("c")[1] == pytest.approx([math.log(4), 0], abs=0.02)


def test_running_text_goes_on_past_its_window(tmp_path):
    writer = Writer(fit_of(on_text(tmp_path, "abc" * 100, window=4), "bigram"))
    assert writer.spell("b", writer.write([writer.context("b")], GREEDY, 10)[0]) == "bcabcabcabc"
    assert len(writer.surprise("abcabcabc")[1]) == 9


def test_a_translations_accuracy_is_that_of_free_decoding_and_a_saved_run_keeps_it(tmp_path):
    pairs = "from,to\n" + "".join(f"{n},{str(n)[::-1]}\n" for n in range(1000))
    data = {"file": str(write(tmp_path, pairs)), "task": "translation"}
    run = trained(start(data=data, layers=[embedding(16), transformer()]), 5)
    save_run(run, tmp_path / "run.nnp")
    run = read_run(tmp_path / "run.nnp")
    writer, sources = Writer(run.model()), map(str, run.dataset.source_rows[run.dataset.rows(TEST)])
    sources = list(sources)
    written = writer.write(list(map(writer.context, sources)), GREEDY)
    share = np.mean([writer.spell(s, w) == s[::-1] for s, w in zip(sources, written, strict=True)])
    assert share > 0.05
    assert run.final_scores()["test"]["accuracy"] == pytest.approx(share)
