"""A table made ready for training: its roles chosen, its rows split, its values encoded."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.shapes import Shape
from engine.data.baskets import has_items
from engine.data.coding_notices import coding_notices
from engine.data.encoding import InputEncoding
from engine.data.problem import Problem
from engine.data.schema import Schema
from engine.data.selection import Selection
from engine.data.series.backtest import Backtest
from engine.data.series.windows import Windows
from engine.data.settings import Data
from engine.data.signature import Signature
from engine.data.split import TRAIN, VALIDATION, Parts
from engine.data.splitting.dealing import Split
from engine.data.table import Table
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Task
from engine.data.tasks import task_of
from engine.data.text.bigram import Bigram
from engine.data.tones import Tones
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

_FEWEST_WHOLE = 20

MOST_DESCRIBED = 300  # columns that groups are described in


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Table  # as it was read
    problem: Problem
    table: Table  # its rows that have a target
    source_rows: Rows  # where those are in the source
    parts: Parts
    inputs: InputEncoding
    targets: TargetEncoding
    notices: tuple[str, ...] = ()
    split: Split = field(default_factory=Split)

    @classmethod
    def prepare(
        cls, source: Table, data: Data, parts: Parts | None = None, split: Split | None = None
    ) -> Self:
        """Split and encode the table. Any `parts` are kept, as is the `split` that they follow."""
        return cls.of(source, Selection.pose(source, data, parts, split))

    @classmethod
    def of(cls, source: Table, selection: Selection) -> Self:
        data = selection.data
        problem, train, names = selection.problem, selection.train, selection.input_names
        if selection.needs_plain_inputs and (data.features or data.scaling == "whiten"):
            raise InputError(
                "Formulas and whitening mix the inputs, so they cannot be used for images, "
                "sequences or reconstructions."
            )
        if selection.shape:
            scaling = selection.task.scaling(data)
            inputs = InputEncoding.fit_by_channel(train, names, selection.shape, scaling)
        elif data.pretrained:
            inputs = InputEncoding.fit_features(train, names, data)
        else:
            coding = "plain" if selection.needs_plain_inputs else data.coding_in_use
            signals = selection.task.signals(train, problem.targets)
            inputs = InputEncoding.fit(train, names, data, coding, signals)
        table, rows = selection.table, selection.source_rows
        targets = selection.task.fit_targets(problem, table, train, inputs, data)
        notices = (
            *source.notices,
            *selection.notices(),
            *coding_notices(inputs, problem, source, rows),
        )
        notices = tuple(dict.fromkeys(notices))  # A date may both split the rows and be an input.
        parts, split = selection.parts, selection.split
        dataset = cls(source, problem, table, rows, parts, inputs, targets, notices, split)
        dataset.x  # noqa: B018  (Encoding may refuse the data, so do not leave it for later.)
        return dataset

    @property
    def task(self) -> Task:
        return task_of(self.problem)

    @property
    def class_column(self) -> str:
        return self.task.class_column(self.table, self.problem.targets)

    @property
    def has_classes(self) -> bool:
        return bool(self.targets.class_lists)

    @property
    def metric(self) -> str:
        return self.task.metric

    @property
    def shape(self) -> Shape:
        """The shape of a row of `x`."""
        return self.inputs.network_shape

    @property
    def is_shaped(self) -> bool:
        """Whether a row is one picture or sequence, whose values mean little one by one."""
        return bool(self.inputs.shape or self.inputs.pretrained)

    @property
    def needs_plain_inputs(self) -> bool:
        return self.is_shaped or self.task.needs_plain_inputs

    @property
    def input_names(self) -> tuple[str, ...]:
        return self.inputs.names

    @cached_property
    def has_items(self) -> bool:
        """Whether at least two of the source's columns could give items for association rules."""
        return len(list(islice(filter(has_items, self.source.columns), 2))) == 2

    @cached_property
    def signature(self) -> Signature:
        return Signature(
            problem=self.problem,
            inputs=self.inputs,
            targets=self.targets,
            table=Schema.of(self.used_source, self.source_rows[self.parts == TRAIN]),
            tones=Tones.of(self.inputs, self.training_inputs()) if self.inputs.shape else None,
            odds=self._odds(),
        )

    def _odds(self) -> float:
        if len(self.targets.classes) != 2 or self.problem.text:
            return 1.0
        counts = np.bincount(self.y[self.rows(TRAIN), 0].astype(int), minlength=2).clip(min=1)
        return float(counts[1] / counts[0])

    @property
    def used_source(self) -> Table:
        """The source table with only the columns that the dataset uses."""
        return self.source.only((*self.input_names, *self.problem.columns))

    @cached_property
    def backtest(self) -> Backtest:
        """Of a forecast."""
        problem, panel = self.problem, self.problem.panel(self.source)
        entries = panel.entries_at(self.source_rows)
        windows = Windows(panel, problem.window)
        return Backtest(windows, self.inputs, entries, problem.horizon or 1, self.parts)

    @cached_property
    def bigram(self) -> Bigram:
        """Of a text's training rows."""
        assert self.problem.text
        rows = self.rows(TRAIN)
        return Bigram.count(self.x[rows], self.y[rows], len(self.problem.text.symbols))

    @property
    def aside_source(self) -> Table:
        """The source's other columns that the rows may be split by, or groups described in."""
        names = {self.split.rule.group, *self.split.rule.time}
        if self.task.predicts == "groups" and not self.is_shaped:
            first = self.source.columns[:MOST_DESCRIBED]
            names |= {column.name for column in first if column.kind in ("number", "category")}
        return self.source.only(names - set(self.used_source.names))

    @cached_property
    def x(self) -> Array:
        return self.inputs.encode_table(self.table, self.rows(TRAIN))

    @cached_property
    def y(self) -> Array:
        """For each target, a column of class numbers or of scaled values."""
        targets = self.targets
        return targets.encode(targets.raw(self.table)) if self.task.is_supervised else self.x

    def with_all_rows_training(self) -> Self:
        """The rows stay encoded as they are, so that a model of either serves for both."""
        dataset = replace(self, parts=np.full_like(self.parts, TRAIN))
        vars(dataset).update(x=self.x, y=self.y, signature=self.signature)
        return dataset

    def raw_inputs(self, rows: Rows) -> Numbers:
        """These rows' inputs in their own units, with gaps filled."""
        return self.inputs.raw(self.table.keep(rows))

    def raw_targets(self, rows: Rows) -> Numbers:
        """For these rows, the class's index, or each target in its own units."""
        return self.targets.raw(self.table.only(self.targets.names).keep(rows))

    def training_inputs(self, most: int = 500) -> Array:
        """An evenly spread sample of the encoded training rows, to see what is usual."""
        return self.x[self.rows(TRAIN)[:: len(self.x) // most + 1]]

    @property
    def spread_sample(self) -> Rows:
        """Some training rows, evenly spread, to find the directions in which they vary."""
        rows = self.rows(TRAIN)
        return rows[:: len(rows) // 4000 + 1]

    def sample(self, part: int, most: int) -> Rows:
        """A fixed random sample of a part's rows. In a sorted file, the first would be biased."""
        rows = self.rows(part)
        if len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))

    def rows(self, part: int) -> Rows:
        return np.flatnonzero(self.parts == part)

    def whole_rows(self, part: int) -> Rows:
        """A part's rows without gaps, which a generator would learn as a heap of typical values."""
        rows = self.rows(part)
        whole = rows[self._are_whole[rows]]
        return whole if len(whole) >= min(_FEWEST_WHOLE, len(rows)) else rows

    @cached_property
    def _are_whole(self) -> NDArray[np.bool_]:
        return self.table.has_values(self.input_names)

    @cached_property
    def sample_classes(self) -> Rows:
        """Each row's index among the classes that a generator knows, or -1."""
        form = self.targets.samples
        if not (form and form.label):
            return np.zeros(len(self.parts), np.int64)
        return self.table[form.label].indices_in(form.classes).astype(np.int64)

    @property
    def judged_part(self) -> int:
        """The part whose score is shown and chosen by: validation, if there is any."""
        return VALIDATION if np.any(self.parts == VALIDATION) else TRAIN

    @property
    def strata(self) -> Rows:
        """The groups that a fair sample takes its share of: the classes, if there are any."""
        if not self.has_classes:
            return np.zeros(len(self.y), np.int64)
        return self.y[:, self.targets.names.index(self.class_column)].astype(np.int64)

    def row_number(self, row: int) -> int:
        """A row's number in the source, from 1, counting the rows that were left out too."""
        return int(self.source_rows[row]) + 1
