"""What a network takes and what it gives: all that predicting needs to know of the data."""

from typing import Self

from pydantic import Field, model_validator

from engine.common.settings import Settings
from engine.data.encoding import InputEncoding
from engine.data.problem import Problem
from engine.data.schema import ColumnSchema, Schema
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Task
from engine.data.tasks import task_of
from engine.data.tones import Tones


class Signature(Settings):
    problem: Problem
    inputs: InputEncoding
    targets: TargetEncoding
    table: Schema  # the columns in use, with the range of their training rows
    tones: Tones | None  # of images and sequences
    odds: float = Field(1.0, gt=0)  # of the second of two classes, in the training rows

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        problem, inputs, targets = self.problem, self.inputs, self.targets
        if scaler := targets.scaler:
            sizes = {len(scaler.centre), len(scaler.spread), len(targets.names)}
            fits = not targets.class_lists and len(sizes) == 1 and bool(targets.names)
        elif len(problem.pairs) > 1:
            fits = (targets.names, targets.pairs) == (problem.targets, problem.pairs)
            fits &= len(targets.pairs) == len(targets.names) and not targets.classes
        else:
            fits = len(targets.classes) > 1 and len(targets.names) == 1 and not targets.pairs
        fits &= bool(targets.class_lists) == (self.task.predicts == "classes")  # It picks the head.
        if problem.series:
            profiles = problem.framing.profiles if problem.framing else ()
            fits &= (
                inputs.shape == (problem.window, len(problem.channels))
                and problem.targets == targets.names
                and all(len(each) == len(problem.series) for each in profiles)
            )
        fits &= targets.text == problem.text and bool(problem.text) == (
            self.task.predicts == "tokens"
        )
        fits &= bool(targets.samples) == (self.task.predicts == "samples")
        fits &= bool(problem.environment) == (self.task.predicts == "actions")
        if form := targets.samples:
            fits &= len(form.lowest) == len(targets.names) == len(inputs.labels)
        if problem.text:
            fits &= (
                inputs.shape == (problem.text.steps, 1) and len(targets.names) == problem.text.steps
            )
        has_columns = {
            *(problem.series or (() if problem.text else inputs.names)),
            *problem.targets,
        } <= self.table.by_name.keys()
        if not (fits and has_columns and inputs.inputs and bool(self.tones) == bool(inputs.shape)):
            raise ValueError("the inputs and targets do not fit the columns.")
        return self

    @property
    def task(self) -> Task:
        return task_of(self.problem)

    def column_behind(self, name: str) -> ColumnSchema:
        """The file's column that an input comes from. For `sales[-3]` in a forecast, `sales`."""
        return self.table.by_name[name.rpartition("[-")[0] if self.problem.series else name]
