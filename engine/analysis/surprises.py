"""Rows of a text with the surprise of each token, for the model and for the counted bigram."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.analysis.writing import GREEDY, Tokens, Writer
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.text.examples import unpacked
from engine.heads.scores import Scores
from engine.kernels.rows import Rows
from engine.models.predictor import Predictor
from engine.models.tokens import Foresight

Order = Literal["worst", "best", "any"]

_FEWEST_AT_A_PLACE = 5  # tokens, for their mean to be worth drawing


@dataclass(frozen=True)
class SurprisingRow:
    row: int
    source: Tokens
    tokens: Tokens  # those that are scored, with the mark that ends a line
    surprise: Numbers
    bigram_surprise: Numbers
    answer: Tokens | None  # the model's own translation, if it is wrong


@dataclass(frozen=True)
class Surprises:
    count: int  # of the rows that were judged
    scores: Scores
    bigram_scores: Scores
    by_place: Numbers  # [model or bigram, place in the text]: the mean surprise
    rows: list[SurprisingRow]


def surprises(model: Predictor, dataset: Dataset, rows: Rows, order: Order, most: int) -> Surprises:
    """The scores of the rows, and so many of them. Wrong translations count as the worst."""
    writer = Writer(model)
    form, x, y = writer.form, dataset.x[rows], dataset.y[rows]
    own, counted = Foresight.of(model, form, x, y), Foresight.of_bigram(dataset, rows)
    scored, is_wrong = own.is_scored, np.logical_and(form.has_source, np.sum(~own.is_right, axis=1))
    badness = own.surprise.sum(axis=1) / scored.sum(axis=1) + 1000 * is_wrong
    keys = {"worst": -badness, "best": badness, "any": np.random.default_rng(0).random(len(rows))}
    chosen = np.argsort(keys[order], kind="stable")[:most].tolist()
    sources = {n: unpacked(form, x[n], y[n])[0] for n in chosen}
    contexts = {n: [*sources[n], 0] for n in chosen if is_wrong[n]}
    written = writer.write([*contexts.values()], GREEDY, form.steps) if contexts else []
    answers = dict(zip(contexts, written, strict=True))
    places = (scored.cumsum(axis=1) - 1)[scored]
    counts = np.bincount(places)
    means = np.array([np.bincount(places, e.surprise[scored]) / counts for e in (own, counted)])
    return Surprises(
        len(rows),
        own.scores(form),
        counted.scores(form),
        means[:, counts >= min(_FEWEST_AT_A_PLACE, len(rows))],
        [
            SurprisingRow(
                int(rows[n]),
                sources[n],
                y[n, scored[n]].astype(int).tolist(),
                own.surprise[n, scored[n]],
                counted.surprise[n, scored[n]],
                answers.get(n),
            )
            for n in chosen
        ],
    )


@functools.lru_cache(maxsize=2)
def bigram_scores(dataset: Dataset, part: int) -> Scores:
    assert dataset.problem.text
    return Foresight.of_bigram(dataset, dataset.rows(part)).scores(dataset.problem.text)
