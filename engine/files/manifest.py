"""run.json: all of a saved run that is neither its preset nor an array."""

from typing import Annotated, Any, Final, Literal, Self, get_args

from pydantic import Field

from engine.common.settings import Settings
from engine.data.encoding import InputEncoding
from engine.data.problem import Problem
from engine.data.provenance import Provenance
from engine.data.schema import Schema
from engine.data.splitting.rule import SplitRule
from engine.data.target_encoding import TargetEncoding
from engine.data.tones import Tones
from engine.files.fits import FitEntry
from engine.files.preset import check_format
from engine.training.run import MAX_PINS, Run, Which
from engine.training.state import Count, Counters, Mark

RUN_FORMAT: Final = 2

# A preset spells these out, but a run should go on following its data and its optimizer.
OpenKey = Literal["loss", "learning_rate"]


class BestEntry(Settings):
    epoch: Count
    loss: float


class Manifest(Settings):
    format: Literal[2]
    table: Schema
    labels: dict[str, list[str]]  # of the ids, dates and prose in use, which `table` does not list
    tones: Tones | None
    odds: float = 1.0
    provenance: Provenance = Provenance()
    notices: tuple[str, ...] = ()
    validation_rows: Count
    test_rows: Count
    problem: Problem
    split: SplitRule | None = None
    split_table: Schema | None = (
        None  # the columns that only the split, or describing groups, needs
    )
    inputs: InputEncoding
    targets: TargetEncoding
    left_open: tuple[OpenKey, ...]
    shown: Which | None
    which: Which  # the weights that this comes to
    origin: str  # the same in words
    counters: Counters
    epochs_asked: Count
    slots: int = Field(ge=0, le=8)
    best: BestEntry | None
    damping: Annotated[float, Field(gt=0)] | None
    curves: tuple[str, ...]
    curve_starts: dict[str, Count]
    experience: tuple[str, ...] = ()  # the names of its arrays
    marks: tuple[Mark, ...]
    keyframes: tuple[Count, ...] = Field(max_length=1000)  # their epochs
    fit: FitEntry | None = None
    final_fit: FitEntry | None = None
    data_of: int = Field(0, ge=0, le=MAX_PINS + 1)  # Runs on the same data share the first copy.

    @classmethod
    def of(cls, run: Run, data_of: int) -> Self:
        source, state, training = run.dataset.used_source, run.state, run.experiment.training
        aside_source = run.dataset.aside_source
        columns = *source.columns, *aside_source.columns
        return cls(
            format=RUN_FORMAT,
            **dict(run.dataset.signature),
            labels={c.name: list(c.labels) for c in columns if c.labels and c.kind != "category"},
            provenance=source.provenance,
            notices=tuple(text.encode(errors="replace").decode() for text in run.dataset.notices),
            split=run.dataset.split.rule,
            split_table=Schema.of(aside_source),
            validation_rows=source.validation_rows,
            test_rows=source.test_rows,
            left_open=tuple(key for key in get_args(OpenKey) if getattr(training, key) is None),
            shown=run.shown,
            which=run.which,
            origin=run.describe_weights(),
            counters=state.counters,
            epochs_asked=state.epochs_asked,
            slots=len(state.slots),
            best=BestEntry(epoch=state.best.epoch, loss=state.best.loss) if state.best else None,
            damping=state.damping,
            curve_starts=dict(state.history.starts),
            curves=tuple(state.history.curves),
            experience=tuple(state.experience),
            marks=state.marks,
            keyframes=tuple(keyframe.epoch for keyframe in state.keyframes),
            fit=FitEntry.of(run.fit) if run.fit else None,
            final_fit=FitEntry.of(run.final_fit) if run.final_fit else None,
            data_of=data_of,
        )

    @classmethod
    def read(cls, values: dict[str, Any]) -> Self:
        check_format(values["format"], RUN_FORMAT)
        return cls.parse(upgraded(values) if values["format"] == 1 else values)


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 as format 2. It has no ranges or tones, so those must come from its data."""
    new = dict(old)
    table = {
        # It did not record per cent signs.
        "columns": [column | {"unit": column["unit"] or None} for column in new.pop("columns")],
        "decimal": new.pop("decimal"),
        "shape": new.pop("shape"),
        "width": new.pop("source_width"),
    }
    new["problem"], new["keyframes"] = new.pop("goal"), new.pop("stills")
    columns = [
        {"kind": "number", "name": each["name"], "typical": each["typical"]}
        if each["categories"] is None
        else each | {"kind": "category"}
        for each in new["inputs"]["inputs"]
    ]
    return new | {
        "inputs": new["inputs"] | {"inputs": columns},
        "format": RUN_FORMAT,
        "table": table,
        "labels": {},
        "tones": None,
        "validation_rows": 0,
        "epochs_asked": 0,
        "shown": None,
        "which": "last",
        "origin": "",
    }
