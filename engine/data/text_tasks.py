"""The tasks that predict tokens: going on with a text, and translating one."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from engine.common.errors import InputError
from engine.common.words import counted, listed
from engine.data.builtin import LANGUAGE
from engine.data.encoding import InputEncoding
from engine.data.problem import Problem
from engine.data.scaling import Scaler
from engine.data.settings import Data, Scaling
from engine.data.split import TRAIN, Parts
from engine.data.splitting.dealing import Split, deal_table
from engine.data.splitting.rule import SplitRule
from engine.data.table import Table, TaskName
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Names, Settled, Task
from engine.data.text.examples import choose_symbols, steps_for, tokens_of
from engine.data.text.form import MAX_STEPS, TextForm
from engine.data.text.tokens import MARK, UNKNOWN, TokenKind
from engine.kernels.rows import Rows

_USUAL_WINDOW, _USUAL_WORDS, _FEWEST_WINDOWS = 32, 1000, 20


class Text(Task):
    name: TaskName = "text"
    title, default_loss, predicts = "Text", "cross_entropy", "tokens"
    metric, has_intervals, needs_plain_inputs = "loss", False, True

    def choose_targets(self, source: Table, data: Data) -> Names:
        if len(data.targets) > 1:
            raise InputError("data.target must name one column of text.")
        column = source[data.targets[0]] if data.targets else source.columns[-1]
        if column.kind != "text":
            raise InputError(f"This task needs text, and “{column.name}” is not text.")
        return (column.name,)

    def source_column(self, source: Table, target: str, data: Data) -> str:
        return ""

    def pose(self, source: Table, targets: Names, data: Data) -> Problem:
        shipped, given = (
            LANGUAGE.get(data.builtin or ""),
            self.source_column(source, targets[0], data),
        )
        kind: TokenKind = data.tokens or (shipped.tokens if shipped else "characters")
        has_lines = data.lines if data.lines is not None else bool(shipped and shipped.lines)
        texts = [tokens_of(source[name], kind) for name in filter(None, (given, *targets))]
        if is_running := not (given or has_lines):
            length = sum(map(len, texts[0])) + len(texts[0])
            steps = data.window or int(np.clip(length // _FEWEST_WINDOWS, 1, _USUAL_WINDOW))
            if steps > MAX_STEPS:
                raise InputError(f"For text, data.window may be {MAX_STEPS} at most.")
        else:
            steps = steps_for(texts, "Row" if given else "Line")
        form = {"steps": steps, "tokens": kind, "is_running": is_running, "source": given}
        symbols = _symbols(chain(*texts), kind, data, is_running=is_running)
        text = TextForm.parse(form | {"symbols": symbols, "column": targets[0]})
        return Problem(task=self.name, targets=targets, text=text)

    def deal(self, problem: Problem, table: Table, data: Data) -> tuple[Split, Parts]:
        """Running text is split in order. Rows with the same line or source share a part."""
        form = problem.text
        assert form
        if data.group or data.time or data.split_by == "group":
            raise InputError("Text cannot be split by a group or by a column of times.")
        split = Split(SplitRule(by="time" if form.is_running else data.split_by or "rows"))
        if not form.is_running:
            x = np.column_stack([table[name].values for name in form.input_names])
            x = x * np.cumprod(x > 0, axis=1, dtype=x.dtype) if form.source else x
            rows = np.ascontiguousarray(x).view(f"V{x.itemsize * form.steps}").ravel()
            distinct, copies = np.unique(rows, return_inverse=True)
            split = split.with_copies(copies if len(distinct) < len(copies) else None)
        return deal_table(table, split, np.zeros(len(table), np.int64), data.split, data.seed)

    def scaling(self, data: Data) -> Scaling:
        return "none"

    def _with_training_words(
        self, problem: Problem, source: Table, learnt: Rows, data: Data
    ) -> Problem:
        """Where some words go without a symbol, the training rows alone choose which."""
        form = problem.text
        assert form
        if UNKNOWN not in form.symbols:
            return problem
        names = filter(None, (form.source, form.column))
        columns = [tokens_of(source[name], form.tokens) for name in names]
        texts: Iterable[Iterable[str]] = (each[row] for each in columns for row in learnt.tolist())
        if form.is_running:  # The training windows are the first, and may end within a line.
            stream = (token for line in columns[0] for token in (*line, "\n"))
            texts = [islice(stream, len(learnt) * form.steps + 1)]
        symbols = _symbols(texts, form.tokens, data, is_running=form.is_running)
        if UNKNOWN not in symbols:
            symbols = *symbols, UNKNOWN
        return problem.changed(text=form.changed(symbols=symbols))

    def settle(
        self, problem: Problem, source: Table, rows: Rows, parts: Parts, data: Data
    ) -> Settled:
        problem = self._with_training_words(problem, source, rows[parts == TRAIN], data)
        form = problem.text
        assert form
        table, usable = problem.usable(source)
        if len(usable) > len(rows):
            table = table.keep(np.isin(usable, rows))
        y, remarks = np.column_stack([table[name].values for name in form.target_names]), []
        if UNKNOWN in form.symbols:
            share = np.sum(y == form.numbers[UNKNOWN]) / np.sum(y >= 0)
            remarks.append(
                f"Rare words, {share:.0%} of the text, share the symbol {UNKNOWN}. "
                "data.vocabulary says how many words get their own."
            )
        if form.source and (empty := len(source) - len(usable)):
            remarks.append(f"Left out {counted(empty, 'row')} with an empty cell.")
        form = form.changed(tokens_a_row=float(np.sum(y[parts == TRAIN] >= 0, axis=1).mean()))
        return Settled(problem.changed(text=form), table, parts, 0, tuple(remarks))

    def fit_targets(
        self, problem: Problem, table: Table, train: Table, inputs: InputEncoding, data: Data
    ) -> TargetEncoding:
        form = problem.text
        assert form
        as_they_are = Scaler(centre=(0.0,), spread=(1.0,)).repeated(form.steps)
        return TargetEncoding(
            names=form.target_names, scaler=as_they_are, are_alike=True, text=form
        )


class Translation(Text):
    name, title, metric = "translation", "Translation", "accuracy"

    def source_column(self, source: Table, target: str, data: Data) -> str:
        others = data.inputs or tuple(name for name in source.names if name != target)
        if len(others) != 1 or others == (target,):
            raise InputError(
                f"A translation turns one column into “{target}”, and this table has "
                f"{listed(source.names)}. Name that one in data.inputs, or check the separator."
            )
        return source[others[0]].name


def _symbols(
    texts: Iterable[Iterable[str]], kind: TokenKind, data: Data, *, is_running: bool
) -> tuple[str, ...]:
    counts = Counter[str]()
    for line, tokens in enumerate(texts):
        counts.update(tokens)
        counts["\n"] += is_running and line > 0
    symbols = choose_symbols(+counts, kind, data.vocabulary or _USUAL_WORDS)
    if len(symbols) < 1 + is_running:
        raise InputError("There is too little text here to learn from.")
    return symbols if is_running else (MARK, *symbols)
