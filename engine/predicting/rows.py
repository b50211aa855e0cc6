"""Predictions for new rows, with a notice wherever the network is on unfamiliar ground."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.progress import Progress, no_progress
from engine.common.shapes import IMAGE
from engine.common.words import counted, listed
from engine.data.encoding import InputEncoding
from engine.data.labels import as_written
from engine.data.signature import Signature
from engine.data.table import Table, number_label
from engine.data.tones import Tones
from engine.data.wild import tamed
from engine.experiments.decision import USUAL_CUT_OFF, Decision, choose_classes
from engine.kernels.rows import Rows
from engine.models.groups import RESULTS, GroupModel
from engine.models.predictor import Predictor
from engine.uncertainty.intervals import Interval

NOT_SURE = "not sure"

_FAR = 0.5  # of the training range, beyond its nearer end


@dataclass(frozen=True)
class Prediction:
    signature: Signature
    answers: Numbers  # a row for each row: each class's probability, or each target's value
    notices: tuple[str, ...]
    bounds: Numbers | None = None  # [row, lower or upper, target]
    doubts: Mapping[int, str] = field(default_factory=dict)  # by row: what is unfamiliar in it
    decision: Decision = field(default_factory=Decision)
    are_probabilities: bool = True  # or else the classes' answers are only scores from 0 to 1

    @property
    def label_headings(self) -> list[str]:
        """One for each target that has classes."""
        targets = self.signature.targets
        if targets.classes:
            return ["prediction"]
        return [f"prediction({name})" for name in targets.names if targets.pairs]

    @property
    def cut_off_notice(self) -> str:
        """The rule by which the class was chosen, unless it is simply the likeliest."""
        if (cut_off := self.decision.cut_off_in_use) == USUAL_CUT_OFF:
            return ""
        second = self.signature.targets.classes[1]
        return f"Predicts “{second}” where {self._heading(second)} is above {cut_off:.3g}."

    def classes(self, rows: slice = slice(None), target: int = 0) -> NDArray[np.intp]:
        """The index of each row's predicted class."""
        chances = self.signature.targets.chances(self.answers[rows], target)
        return choose_classes(chances, self.decision.cut_off_in_use)

    def labels(
        self, threshold: float = 0.0, rows: slice = slice(None), target: int = 0
    ) -> list[str]:
        """Each row's predicted class, or `NOT_SURE` where no class is as likely as `threshold`."""
        targets = self.signature.targets
        chances = targets.chances(self.answers[rows], target)
        labels = (*map(as_written, targets.classes_of(target)), NOT_SURE)
        choices = np.where(chances.max(axis=1) >= threshold, self.classes(rows, target), -1)
        return list(np.array(labels, object)[choices])

    def figures(self) -> dict[str, Numbers]:
        """The columns of numbers, by their headings."""
        targets = self.signature.targets
        if outcomes := targets.outcomes:
            return dict(zip(map(self._heading, outcomes), self.answers.T, strict=True))
        kinds = {"prediction": self.answers}
        if self.bounds is not None:
            kinds |= {"lower": self.bounds[:, 0], "upper": self.bounds[:, 1]}
        return {
            f"{kind}({name})" if len(targets.names) > 1 else kind: column
            for kind, values in kinds.items()
            for name, column in zip(targets.names, values.T, strict=True)
        }

    def _heading(self, outcome: str) -> str:
        return f"p({outcome})" if self.are_probabilities else f"score({outcome})"


class GroupPrediction(Prediction):
    """Its answers have a column for each of `RESULTS`."""

    @property
    def label_headings(self) -> list[str]:
        return [RESULTS[0]]

    def labels(
        self, threshold: float = 0.0, rows: slice = slice(None), target: int = 0
    ) -> list[str]:
        return list(self.answers[rows, 0].astype(int).astype(str))

    def figures(self) -> dict[str, Numbers]:
        return dict(zip(RESULTS[1:], self.answers.T[1:], strict=True))


def predict(
    model: Predictor,
    table: Table,
    interval: Interval | None = None,
    progress: Progress = no_progress,
) -> Prediction:
    """Predict for each row of a table. Columns are matched by name, and unused ones ignored."""
    signature, inputs = model.signature, model.signature.inputs
    if absent := [f"“{name}”" for name in inputs.names if name not in table]:
        raise InputError(
            f"the model needs {listed(absent)}, but the columns here are only "
            f"{listed(table.names)}. {' '.join(table.notices)}".strip()
        )
    if table.shape and inputs.shape not in (None, table.shape):
        raise InputError(
            f"its rows have the shape {list(table.shape)}, and the model needs "
            f"{list(inputs.shape or ())}."
        )
    table.check_usable(inputs.names)
    found, limits, spans = [], [], []
    for rows, x in model.encoded(table):
        progress(rows.start / len(table))
        found.append(model.answers(x))
        limits += (
            [interval.bounds(x, found[-1], table.keep(np.arange(len(table))[rows]))]
            if interval
            else []
        )
        spans += [np.column_stack([x.min(axis=1), x.max(axis=1)])] if signature.tones else []
    answers = np.concatenate(found)
    doubts: dict[int, str]
    if isinstance(model, GroupModel):  # Its scores say what is unfamiliar.
        return GroupPrediction(signature, answers, table.notices)
    if signature.tones:
        notices, doubts = list(_shaped_notices(inputs, signature.tones, np.concatenate(spans))), {}
    elif inputs.pretrained:  # Among so many features, every photo has some that are unusual.
        notices, doubts = [], {}
    else:
        odd = list(_odd_rows(signature, table))
        notices = [*(each.notice for each in odd), *_fillings(inputs, table)]
        doubts = {row: each.doubt for each in odd for row in each.rows.tolist()}
    bounds, remarks = (np.concatenate(limits), [*interval.notices()]) if interval else (None, [])
    return Prediction(
        signature,
        answers,
        (*table.notices, *notices, *remarks),
        bounds,
        doubts,
        model.decision,
        model.gives_probabilities,
    )


def _is_far(values: Numbers, low: float, high: float) -> NDArray[np.bool_]:
    return np.abs(values - (low + high) / 2) > (0.5 + _FAR) * (high - low)


def _shaped_notices(inputs: InputEncoding, tones: Tones, spans: Numbers) -> Iterator[str]:
    """Notices of images or sequences unlike training's. `spans` is each row's encoded range."""
    low, high = tones.encoded
    if count := int(_is_far(spans, low, high).any(axis=1).sum()):
        yield f"Found values far outside the training range in {counted(count, 'row')}."
    elif len(inputs.network_shape) == IMAGE and np.ptp(spans) < (high - low) / 50:
        yield "These images have far less contrast than those of training. Are they on its scale?"


class _OddRows(NamedTuple):
    rows: Rows
    doubt: str
    notice: str


def _odd_rows(signature: Signature, table: Table) -> Iterator[_OddRows]:
    is_empty = np.ones(len(table), bool)
    for each in signature.inputs.inputs:
        column, span = table[each.name], signature.table.by_name[each.name].span
        is_empty &= np.isnan(column.values)
        if each.choices:
            is_strange = each.cells(column) < 0
        elif each.port == "times":
            is_strange = np.isnan(each.cells(column)) & ~np.isnan(column.values)
        elif span:
            is_strange = _is_far(column.values, *span)
        else:
            continue
        if (rows := np.flatnonzero(is_strange)).size:
            how = "which training never saw"
            if each.port == "times" and len(table) == 1:
                raise InputError(
                    f"“{each.name}” must be a date, such as {each.spell(each.typical)}."
                )
            if each.port == "times":
                how = "which is not a date like those of training, and was taken as a gap"
            elif span and not each.choices:
                how = f"far outside the training range of {' to '.join(map(number_label, span))}"
                if (value := column.values[rows[:1]]) != (
                    used := tamed(value, each.limits.numbers)
                ):
                    how += f", and was taken as {column.text(used[0]) or 'a gap'}"
            where = f" in row {rows[0] + 1:,}" if len(table) > 1 else ""
            notice = f"“{each.name}” is “{column.text(column.values[rows[0]])}”{where}, {how}."
            if len(rows) > 1:
                notice += f" The same goes for {counted(len(rows) - 1, 'more row')}."
            yield _OddRows(rows, f"unusual {each.name}", notice)
    if len(table) > 1 and (rows := np.flatnonzero(is_empty)).size:
        where = f"{counted(len(rows), 'row')}, first in row {rows[0] + 1:,}"
        yield _OddRows(rows, "no inputs", f"Found no input at all in {where}.")


def _fillings(inputs: InputEncoding, table: Table) -> Iterator[str]:
    numbers = inputs.numbers(inputs.raw(table)).T if inputs.formulas else ()
    for formula, values in zip(inputs.formulas, numbers, strict=False):
        if count := int((~np.isfinite(values)).sum()):
            yield f"“{formula.text}” has no value in {counted(count, 'row')}: took the mean."
    if gaps := sum(table[each.name].missing for each in inputs.inputs if not each.marks_gaps):
        yield f"Filled {counted(gaps, 'gap')} with typical values of the training rows."
