"""Writes reference.md from the declarations: uv run python docs/make_reference.py"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from engine.classical.method import FittedMethod
from engine.common.settings import Settings, allowed_values, field_schemas
from engine.comparing.sweeps import MAX_TRIALS
from engine.data.builtin import BUILTIN
from engine.data.inputs.fitting import MAX_CATEGORIES
from engine.data.reading import content
from engine.data.reading.images import MAX_PIXELS
from engine.data.reading.photos import MAX_PHOTOS
from engine.data.reading.verbatim import MAX_TEXT_BYTES
from engine.data.series.framing import MAX_SERIES
from engine.data.settings import Data
from engine.data.table import MAX_ENCODED_VALUES
from engine.experiments.controls import CONTROLS, Controls
from engine.experiments.decision import Decision
from engine.experiments.experiment import Experiment, Output
from engine.experiments.lesson_steps import MAX_STEPS, Goal, LessonStep, Question
from engine.experiments.methods import MAX_PARTS, METHODS
from engine.experiments.training import Training
from engine.files.members import MAX_RUN_BYTES
from engine.files.preset import MAX_NESTING, MAX_PRESET_BYTES
from engine.networks.activations import ACTIVATIONS
from engine.networks.architecture import MAX_PARAMETERS, MAX_TEXT_VALUES, MAX_VALUES
from engine.networks.blocks import MAX_LAYERS, Block
from engine.networks.initialisers import INITIALISERS
from engine.networks.layers import LAYERS, Layer
from engine.networks.layers.junctions import JUNCTIONS
from engine.networks.losses import LOSSES
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.schedules import SCHEDULES
from engine.teaching.views import VIEWS
from engine.training.painting import MAX_PAINTED
from engine.training.run import MAX_PINS
from engine.training.setup import MAX_BATCH_VALUES

PAGE = Path(__file__).with_name("reference.md")

_TABLES = {
    "layers": "as `[[layers]]`",
    "training": "as `[training]`",
    "parts": f"1 to {MAX_PARTS} tables, each as `[method]`",
}
LIMITS = {
    "a file in MB, also when unpacked": content.MAX_BYTES // 10**6,
    "a text in MB": MAX_TEXT_BYTES // 10**6,
    "a saved run in MB, unpacked": MAX_RUN_BYTES // 10**6,
    "a preset in MB": MAX_PRESET_BYTES // 10**6,
    "tables and lists within each other, in a preset": MAX_NESTING,
    "rows": content.MAX_ROWS,
    "columns": content.MAX_COLUMNS,
    "classes, and a column's categories under plain coding": MAX_CATEGORIES,
    "rows times encoded inputs": MAX_ENCODED_VALUES,
    "values in all the images, once resized": MAX_PIXELS,
    "photos for a pretrained network": MAX_PHOTOS,
    "series in a file": MAX_SERIES,
    "painted points": MAX_PAINTED,
    "layers, with every repeat": MAX_LAYERS,
    "parameters, padded to rows of 16": MAX_PARAMETERS,
    "values that one row leaves in all the layers": MAX_VALUES,
    "the same for a text": MAX_TEXT_VALUES,
    "with batch norm, that times the batch size": MAX_BATCH_VALUES,
    "pinned runs": MAX_PINS,
    "trials in a sweep": MAX_TRIALS,
    "steps in a lesson": MAX_STEPS,
}


def table(title: str, headings: str, rows: Iterable[Iterable[object]], text: str = "") -> str:
    lines = [headings.split(", "), ["---"] * len(headings.split(", ")), *rows]
    cells = (
        (str(cell).replace("|", "\\|").replace("\t", "tab") for cell in line) for line in lines
    )
    body = "\n".join(f"| {' | '.join(line)} |" for line in cells) if len(lines) > 2 else ""
    return "\n\n".join(filter(None, [f"## {title}", text, body]))


def keys(kind: type[Settings]) -> Iterator[tuple[str, ...]]:
    schemas = field_schemas(kind)
    if kind is LessonStep:
        schemas["view"] = {"enum": VIEWS}
    for key, field in kind.model_fields.items():
        if field.description and (kind, key) != (Experiment, "layers"):
            has_default = not field.is_required() and field.default is not None
            default = f"`{json.dumps(field.default)}`" if has_default else ""
            yield f"`{key}`", default, allowed_values(schemas[key]), field.description


def method_keys(method: Settings) -> Iterator[tuple[str, ...]]:
    """Its own keys. Those that hold further tables have no default to show."""
    schemas = field_schemas(type(method))
    for key, field in type(method).model_fields.items():
        if key in _TABLES:
            yield f"`{key}`", "", _TABLES[key], field.description or ""
        elif field.description and key not in FittedMethod.model_fields:
            default = f"`{json.dumps(field.default)}`"
            yield f"`{key}`", default, allowed_values(schemas[key]), field.description


def reference() -> str:
    headings = "Key, Default, Allowed, Meaning"
    sections = [
        "# Reference\n\nEvery key of a preset, and everything that a key can name. "
        "`docs/make_reference.py` writes this page.",
        table(
            "Top level",
            headings,
            keys(Experiment),
            "With no `layers`, there are two default dense layers.",
        ),
        table("`[data]`", headings, keys(Data)),
        table("`[[layers]]` of any kind", headings, keys(Layer)),
        *(
            table(
                f'`[[layers]]` with `kind = "{name}"`',
                headings,
                (row for row in keys(kind) if row not in set(keys(Layer))),
                f"{kind.help} `{kind.formula}`",
            )
            for name, kind in (LAYERS | JUNCTIONS | {"block": Block}).items()
        ),
        table("`[output]`", headings, keys(Output)),
        table("`[training]`", headings, keys(Training)),
        table(
            "`[method]`",
            headings,
            keys(FittedMethod),
            "`kind` is `backpropagation` by default, which `network` also means: the layers learn "
            "live. The other kinds follow. Those that are [fitted in one go]"
            "(comparing.md#other-models) take this key. The rest suit their defaults to the data.",
        ),
        *(
            table(f'`[method]` with `kind = "{name}"`', headings, method_keys(method), method.help)
            for name, method in METHODS.items()
            if name != "backpropagation"
        ),
        table(
            "`[decision]`",
            headings,
            keys(Decision),
            "For one target with two classes. See [the cut-off](window.md#the-cut-off).",
        ),
        table(
            "`[controls]`",
            headings,
            ((*row[:2], "a list of the names below", row[3]) for row in keys(Controls)),
        ),
        table(
            "Controls",
            "Name, Is",
            ((f"`{name}`", title) for name, title in CONTROLS.items()),
            "A name covers all that begin with it and a dot.",
        ),
        table(
            "`[[steps]]`",
            headings,
            keys(LessonStep),
            "See [writing a lesson](teaching.md#writing-a-lesson).",
        ),
        table("`[steps.question]`", headings, keys(Question)),
        table("`[steps.goal]`", headings, keys(Goal), "`[steps.claim]` takes the first three."),
        table(
            "Activations",
            "Name, Formula, Auto starts with, About",
            ((f"`{n}`", a.formula, a.init, a.help) for n, a in ACTIVATIONS.items()),
        ),
        table(
            "Losses",
            "Name, Formula, About",
            ((f"`{n}`", e.formula, e.help) for n, e in LOSSES.items()),
        ),
        table(
            "Optimizers",
            "Name, Rule, Usual rate, About",
            ((f"`{n}`", o.formula, o.usual_rate, o.help) for n, o in OPTIMIZERS.items()),
        ),
        table(
            "Starting weights",
            "Name, Drawn, About",
            ((f"`{n}`", i.formula, i.help) for n, i in INITIALISERS.items()),
        ),
        table(
            "Schedules",
            "Name, Rate, About",
            ((f"`{n}`", s.formula, s.help) for n, s in SCHEDULES.items()),
        ),
        table(
            "Built-in data",
            "Name, Task, About",
            ((f"`{n}`", d.task, d.help) for n, d in BUILTIN.items()),
        ),
        table(
            "Limits",
            "What, At most",
            ((what, f"{most:,}") for what, most in LIMITS.items()),
            "Each is checked before the memory is taken.",
        ),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
