"""A text's vocabulary, and its rows of tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.words import counted
from engine.data.table import Column, Table
from engine.data.text.form import MAX_STEPS, MAX_SYMBOLS, UNSCORED, TextForm
from engine.data.text.tokens import MARK, UNKNOWN, TokenKind, cut
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

MAX_TOKENS = 20_000_000  # in all the rows, padding included

Tokens = NDArray[np.int16]


def cells_of(column: Column) -> list[str]:
    """A gap is an empty text."""
    distinct, rows = np.unique(column.values, return_inverse=True)
    texts = [column.text(value) for value in distinct]
    return [texts[row] for row in rows.tolist()]


@lru_cache(maxsize=2)
def tokens_of(column: Column, kind: TokenKind) -> list[list[str]]:
    return [cut(cell, kind) for cell in cells_of(column)]


def choose_symbols(counts: Counter[str], kind: TokenKind, most_words: int) -> tuple[str, ...]:
    """In alphabetical order. Words beyond the commonest so many are all the unknown one."""
    if kind == "words" and len(counts) > most_words:
        return UNKNOWN, *sorted(word for word, _ in counts.most_common(most_words))
    if len(counts) >= MAX_SYMBOLS:
        raise InputError(
            f"This text has {len(counts):,} different characters, and the limit is "
            f"{MAX_SYMBOLS - 1:,}. Use a shorter piece of it."
        )
    return tuple(sorted(counts, key=lambda token: (token.isdecimal() and len(token), token)))


def steps_for(texts: Sequence[Sequence[Sequence[str]]], noun: str) -> int:
    """The steps that the longest row takes, given the tokens of each column's rows."""
    lengths = np.sum([[len(tokens) for tokens in column] for column in texts], axis=0)
    if (longest := int(lengths.max())) >= MAX_STEPS:
        remedy = "Take it as running text" if noun == "Line" else "Shorten it"
        raise InputError(
            f"{noun} {lengths.argmax() + 1:,} has {longest:,} tokens, and the limit is "
            f"{MAX_STEPS - 1}. {remedy}, or use words as the tokens."
        )
    if (rows := int(np.count_nonzero(lengths))) * (longest + 1) > MAX_TOKENS:
        raise InputError(
            f"{counted(rows, 'row')} of up to {longest:,} tokens are more "
            f"than the limit of {MAX_TOKENS:,} steps in all. Leave out the longest, or use fewer."
        )
    return longest + 1


def table_of_tokens(source: Table, form: TextForm) -> tuple[Table, Rows]:
    """A row for each example, and the row of the source that each starts in."""
    x, y, rows = (_windows if form.is_running else _lines)(source, form)
    names, values = (*form.input_names, *form.target_names), np.hstack([x, y]).T.copy()
    columns = tuple(Column(name, "number", own) for name, own in zip(names, values, strict=True))
    test_rows = int(np.sum(rows >= source.open_rows))
    if len(rows) == test_rows:
        both = f"No row has both a “{form.source}” and a “{form.column}”."
        raise InputError(both if form.source else "There is too little text here to learn from.")
    table = Table(columns, test_rows, has_alike_targets=True, shape=(form.steps, 1))
    return replace(table, format=source.format), rows


def packed(source: Sequence[int], text: Sequence[int]) -> tuple[list[int], list[int]]:
    """A line's inputs and targets, after its source if it has one."""
    return [*source, 0, *text], [*[UNSCORED] * len(source), *text, 0]


def unpacked(form: TextForm, x: Array, y: Array) -> tuple[list[int], list[int]]:
    """A row's source and its text, without marks or padding."""
    scored = np.flatnonzero(y != UNSCORED)
    text = y[scored].astype(int).tolist()
    if form.is_running:
        return [], [int(x[0]), *text]
    return x[: scored[0]].astype(int).tolist(), text[:-1]


def row_of(form: TextForm, text: Sequence[int]) -> Array:
    """The inputs for a text that is in no row. It may be cut short."""
    return padded_row(form, [*([] if form.is_running else [0]), *text][: form.steps])


def padded_row(form: TextForm, tokens: Sequence[int]) -> Array:
    """A network reads UNSCORED as it reads any other padding."""
    return np.array([*tokens, *[UNSCORED] * (form.steps - len(tokens))], np.float32)


def targets_of(form: TextForm, x: Array) -> Array:
    """The targets for inputs that `row_of` made."""
    y = np.append(x[1:], np.float32(UNSCORED))
    return y if form.is_running else np.where(x == UNSCORED, x, y.clip(min=0))


def _numbered(tokens: Iterable[str], form: TextForm) -> list[int]:
    numbers = form.numbers
    unknown = numbers.get(UNKNOWN, numbers.get(MARK, 0))
    return [numbers.get(token, unknown) for token in tokens]


def _lines(source: Table, form: TextForm) -> tuple[Tokens, Tokens, Rows]:
    texts = tokens_of(source[form.column], form.tokens)
    given = tokens_of(source[form.source], form.tokens) if form.source else [[]] * len(texts)
    rows = [n for n, text in enumerate(texts) if text and (given[n] or not form.source)]
    x = np.zeros((len(rows), form.steps), np.int16)
    y = np.full_like(x, UNSCORED)
    for row, n in enumerate(rows):
        inputs, targets = packed(_numbered(given[n], form), _numbered(texts[n], form))
        x[row, : len(inputs)], y[row, : len(inputs)] = inputs, targets
    return x, y, np.array(rows, np.int64)


def _windows(source: Table, form: TextForm) -> tuple[Tokens, Tokens, Rows]:
    """They do not overlap, and none reaches from the text into a test file's."""
    lines, found = tokens_of(source[form.column], form.tokens), []
    for span in filter(None, (range(source.open_rows), range(source.open_rows, len(lines)))):
        own = [token for n in span for token in (*lines[n], "\n")][:-1]
        stream = np.array(_numbered(own, form), np.int16)
        places = np.repeat(span, [len(lines[n]) + 1 for n in span])
        ends = -(len(stream) - 1) % form.steps
        x, y = (
            np.pad(stream[:-1], (0, ends)),
            np.pad(stream[1:], (0, ends), constant_values=UNSCORED),
        )
        x, y = x.reshape(-1, form.steps), y.reshape(-1, form.steps)
        found.append((x, y, places[:: form.steps][: len(x)]))
    x, y, rows = map(np.concatenate, zip(*found, strict=True))
    return x, y, rows
