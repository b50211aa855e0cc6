"""A hidden Markov model's likeliest states along some text."""

from dataclasses import dataclass

import numpy as np

from engine.classical.hidden_markov import Chain, sequences_of
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.text.form import TextForm

MOST_TOKENS = 1000


@dataclass(frozen=True, eq=False)
class HiddenStates:
    chain: Chain
    paths: list[tuple[Indices, Indices]]  # for each passage, its symbols and their states
    log_likelihood: float  # of all the passages


def hidden_states(chain: Chain, passages: list[Indices]) -> HiddenStates:
    paths = [(symbols, chain.likeliest_path(symbols)) for symbols in passages]
    return HiddenStates(chain, paths, sum(map(chain.log_likelihood, passages)))


def typed_passage(form: TextForm, text: str) -> list[Indices]:
    symbols = form.encode(text)[:MOST_TOKENS] + [0] * (not form.is_running)
    return [np.array(symbols, np.int64)] if symbols else []


def held_out_passages(dataset: Dataset) -> list[Indices]:
    """Some lines of the judged part, or else its beginning."""
    form, part = dataset.problem.text, dataset.judged_part
    assert form
    if not form.is_running:
        lines = sequences_of(dataset, dataset.sample(part, MOST_TOKENS // form.steps))
        return [line[line >= 0] for line in lines]
    rows = dataset.rows(part)[: MOST_TOKENS // form.steps]
    rows = rows[rows - rows[0] == np.arange(len(rows))]
    return [(symbols := dataset.y[rows].astype(np.int64))[symbols >= 0]]
