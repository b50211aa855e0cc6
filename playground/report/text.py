"""The report's sections for a model of text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analysis.samples import sampling_steps
from engine.analysis.surprises import Surprises, surprises
from engine.analysis.writing import Writer
from engine.common.words import counted, listed
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.data.text.form import TextForm
from engine.models.predictor import Predictor
from playground.report.blocks import Block, Bullets, Grid, Paragraph
from playground.report.evidence import PART_WORDS
from playground.report.limits import PART_CAVEATS
from widgets.charts.spans import chance_text, plain
from widgets.toolkit.wording import number, score_text

_JUDGED_WORK, _FEWEST_JUDGED, _WORST_ROWS, _SAMPLES = 1e11, 200, 10, 20
_WIDE_GAP, _FEW_ROWS = 0.2, 100  # nats a token, and rows


@dataclass(frozen=True, eq=False)
class TextEvidence:
    model: Predictor
    dataset: Dataset
    form: TextForm
    description: str  # of the model, as a sentence
    warnings: tuple[str, ...]  # about its training

    @cached_property
    def judged(self) -> dict[int, Surprises]:
        """By each part that has rows. Of a huge part, a sample is judged."""
        work = self.model.work + 300 * self.form.steps * len(self.form.symbols)
        most = max(int(_JUDGED_WORK / work), _FEWEST_JUDGED)
        return {
            part: surprises(self.model, self.dataset, rows, "worst", _WORST_ROWS)
            for part in PART_WORDS
            if len(rows := self.dataset.sample(part, most))
        }

    @property
    def part(self) -> int:
        """The part that training had least to do with."""
        return max(self.judged)

    @property
    def rows(self) -> str:
        return counted(self.judged[self.part].count, f"{PART_WORDS[self.part]} row")


def summary(evidence: TextEvidence) -> Iterator[Block]:
    form, found, metric = evidence.form, evidence.judged[evidence.part], evidence.dataset.metric
    ours, theirs = (score_text(metric, e[metric]) for e in (found.scores, found.bigram_scores))
    token = form.tokens.removesuffix("s")
    if form.has_source:
        aim = f"The model translates “{form.source}” into “{form.column}”, a {token} at a time."
        score = f"It gets {ours} of {evidence.rows} wholly right."
    else:
        aim = f"The model predicts the next {token} of a text, and so can write more of it."
        score = f"Its loss is {ours} nats a {token} on {evidence.rows}; lower is better."
    yield Bullets([aim, f"{score} A counted bigram gives {theirs}.", evidence.description])


def data(evidence: TextEvidence) -> Iterator[Block]:
    dataset, form = evidence.dataset, evidence.form
    parts = [f"{n:,} for {w}" for p, w in PART_WORDS.items() if (n := len(dataset.rows(p)))]
    if form.is_running:
        rows = f"The text is cut into rows of {form.steps} {form.tokens}, and split in order"
    elif form.has_source:
        rows = "Each pair is a row, and rows with the same source share a part"
    else:
        rows = "Each line is a row, and lines that are the same share a part"
    yield Paragraph(f"{rows}: {listed(parts)}.")
    symbols = listed(form.labels(range(len(form.symbols))), 100)
    yield Paragraph(f"The model knows {counted(len(form.symbols), 'symbol')}: {symbols}")
    if dataset.notices:
        yield Bullets(dataset.notices)


def scores(evidence: TextEvidence) -> Iterator[Block]:
    yield Paragraph(
        "The loss is the mean surprise: minus the natural logarithm of the chance that was given "
        "to each true token. The perplexity is e to that power. The bigram only counts which token "
        "follows which in the training rows, so a model is of use only as far as it does better."
    )
    right = "Rows wholly right" if evidence.form.has_source else "Tokens right"
    yield Grid(
        ("Scored on", "Answers", "Rows", "Loss", "Perplexity", right),
        [
            (
                PART_WORDS[part].title(),
                who,
                f"{found.count:,}",
                score_text("loss", each["loss"]),
                number(math.exp(each["loss"] or 0)),
                score_text("accuracy", each["accuracy"]),
            )
            for part, found in evidence.judged.items()
            for who, each in (("The model", found.scores), ("Counted bigram", found.bigram_scores))
        ],
        words=2,
    )


def samples(evidence: TextEvidence) -> Iterator[Block]:
    form, dataset = evidence.form, evidence.dataset
    *_, found = sampling_steps(Writer(evidence.model), dataset, _SAMPLES, evidence.model.work // 4)
    assert found
    if form.has_source:
        yield Paragraph(f"These are {PART_WORDS[dataset.judged_part]} rows, taken at random.")
        rows = [
            (
                plain(form, e.source),
                plain(form, e.tokens),
                plain(form, e.truth) if e.is_wrong else "",
            )
            for e in found
        ]
        yield Grid(("Source", "The model's answer", "The truth, if other"), rows, words=3)
        return
    yield Paragraph("Each token was drawn by the model's own chances. None was left out.")
    copied = "In part" if form.is_running else "Yes"
    lines = [(_on_one_line(form, e.tokens), copied if any(e.is_copied) else "") for e in found]
    yield Grid(("Sample", "Copied from the training rows"), lines, words=2)


def errors(evidence: TextEvidence) -> Iterator[Block]:
    form, worst = evidence.form, evidence.judged[evidence.part].rows
    if wrong := [(each, each.answer) for each in worst if each.answer is not None]:
        yield Paragraph(f"The worst of its mistakes in {evidence.rows}:")
        rows = [
            (plain(form, each.source), plain(form, answer), plain(form, each.tokens[:-1]))
            for each, answer in wrong
        ]
        yield Grid(("Source", "The model's answer", "The truth"), rows, words=3)
    elif form.has_source:
        yield Paragraph(f"It makes no mistake in {evidence.rows}.")
    else:
        yield Paragraph(f"The most surprising of {evidence.rows}. ■ is a line's end.")
        lines = [
            (
                _on_one_line(form, each.tokens),
                form.labels([each.tokens[int(each.surprise.argmax())]])[0],
                chance_text(float(np.exp(-each.surprise.max()))),
                score_text("loss", float(each.surprise.mean())),
            )
            for each in worst
        ]
        yield Grid(("Text", "Least expected token", "Its chance", "Loss"), lines, words=2)


def limits(evidence: TextEvidence) -> Iterator[Block]:
    yield Bullets([*evidence.warnings, *_limits(evidence)])


def _limits(evidence: TextEvidence) -> Iterator[str]:
    form, found = evidence.form, evidence.judged[evidence.part]
    loss, own = found.scores["loss"] or 0, evidence.judged[TRAIN].scores["loss"] or 0
    if loss >= (found.bigram_scores["loss"] or 0) - 1e-4:
        yield "Its loss is no better than the bigram's."
    yield PART_CAVEATS[evidence.part]
    if evidence.part != TRAIN and found.count < _FEW_ROWS:
        yield f"The score rests on only {evidence.rows}. Other rows could give quite another."
    if loss - own > _WIDE_GAP:
        yield f"Its loss on the training rows is {own:.3f}, so it has learnt some of them by heart."
    if form.is_running:
        yield f"It sees no more than the last {form.steps} {form.tokens}."
    else:
        yield f"It has room for {form.steps - 1} {form.tokens} in a row, and refuses longer ones."
    yield "It knows only the symbols of its own text, and nothing of what they mean."
    yield "This report quotes the data, and samples may too. Share it only where that may be seen."


def _on_one_line(form: TextForm, tokens: list[int]) -> str:
    return plain(form, tokens).replace("\n", " ↵ ")


SECTIONS = {
    "In short": summary,
    "The data": data,
    "The score": scores,
    "Samples": samples,
    "The errors": errors,
    "Limits": limits,
}
