"""What a model of text writes when left to itself, or makes of sources that it has not seen."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.analysis.writing import GREEDY, Sampling, Tokens, Writer
from engine.common.numerics import evenly
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.data.text.examples import unpacked
from engine.data.text.form import TextForm
from engine.models.predictor import Predictor

_PASSAGES, _LONGEST, _SHORTEST = 4, 90, 16  # of running text, and the tokens in each
_WORK = 2e8  # the multiplications that one passage may take
_COPIED_RUN = {"characters": 20, "words": 7}  # Shorter stretches recur by chance.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Sample:
    tokens: Tokens
    is_copied: list[bool]  # for each token: whether the training rows have it, in this company
    source: Tokens  # of a translation
    truth: Tokens
    row: int | None  # that the source is from

    @property
    def is_wrong(self) -> bool:
        return self.row is not None and self.tokens != self.truth


def sampling_steps(
    writer: Writer, dataset: Dataset, count: int, work: int
) -> Iterator[list[Sample] | None]:
    """None after each token, and then the samples. The same draws are used every time.

    Running text has a few passages, which are shorter the more `work` a row takes.
    """
    form, rows, length = writer.form, [], writer.form.steps
    if form.has_source:
        held_out = dataset.rows(dataset.judged_part)
        rows = np.random.default_rng(0).permutation(held_out)[:count].tolist()
        pairs = [unpacked(form, dataset.x[row], dataset.y[row]) for row in rows]
        contexts = [[*source, 0] for source, _ in pairs]
    elif form.is_running:
        contexts = [writer.context("")] * min(count, _PASSAGES)
        work += 30 * form.steps * len(form.symbols)  # for the softmax
        length = int(np.clip(_WORK / work, _SHORTEST, _LONGEST))
    else:
        contexts = [writer.context("")] * count
    written: list[Tokens] = []
    for written in writer.writing(contexts, GREEDY if rows else Sampling(), length, 0):  # noqa: B007
        yield None
    if rows:
        found = zip(written, pairs, rows, strict=True)
        yield [Sample(own, [False] * len(own), *pair, row) for own, pair, row in found]
    else:
        yield [Sample(own, _copied(dataset, form, own), [], [], None) for own in written]


def sample_texts(model: Predictor, dataset: Dataset, count: int = 16) -> tuple[str, ...]:
    """Samples as plain lines, for a small picture of a model. A wrong translation has a cross."""
    writer = Writer(model)
    *_, samples = sampling_steps(writer, dataset, count, 2 * model.work)
    decode = writer.form.decode
    return tuple(
        f"{'✗' if each.is_wrong else '✓'} {decode(each.source)} → {decode(each.tokens)}"
        if each.source
        else decode(each.tokens)
        for each in samples or ()
    )


def excerpt(dataset: Dataset, count: int) -> list[tuple[Tokens, Tokens]]:
    """Some training rows' sources and texts. Of running text, its beginning as one."""
    form, rows = dataset.problem.text, dataset.rows(TRAIN)
    assert form
    if form.is_running:
        y = dataset.y[rows[: 40 * count // form.steps + 1]]
        return [([], [int(dataset.x[rows[0], 0]), *y[y >= 0].astype(int).tolist()])]
    return [unpacked(form, dataset.x[n], dataset.y[n]) for n in rows[evenly(len(rows), count)]]


def _copied(dataset: Dataset, form: TextForm, tokens: Tokens) -> list[bool]:
    """A line is copied whole or not at all. In running text, any long stretch may be."""
    known, marks = _training_hashes(dataset), np.zeros(len(tokens), bool)
    if form.is_running:
        length = _COPIED_RUN[form.tokens]
        hashes = _hashes(np.array(tokens), length)
    else:
        length = len(tokens)
        hashes = _hashes(np.array([*tokens, 0, *[-1] * form.steps][: form.steps]), form.steps)
    if len(known):
        found = known[np.searchsorted(known, hashes).clip(max=len(known) - 1)] == hashes
        for start in np.flatnonzero(found):
            marks[start : start + length] = True
    return list(marks.tolist())


@functools.lru_cache(maxsize=1)
def _training_hashes(dataset: Dataset) -> NDArray[np.uint64]:
    form, y = dataset.problem.text, dataset.y[dataset.rows(TRAIN)]
    assert form
    is_running = form.is_running
    found = _hashes(y[y >= 0], _COPIED_RUN[form.tokens]) if is_running else _hashes(y, form.steps)
    return np.sort(found, axis=None)


def _hashes(tokens: NDArray[np.generic], length: int) -> NDArray[np.uint64]:
    """A hash of each stretch of that length along the last axis."""
    values, count = (tokens.astype(np.int64) + 2).astype(np.uint64), tokens.shape[-1] - length + 1
    hashes = np.zeros((*tokens.shape[:-1], max(count, 0)), np.uint64)
    for start in range(length if count > 0 else 0):
        hashes += values[..., start : start + count]
        hashes *= _MIXER
    return hashes
