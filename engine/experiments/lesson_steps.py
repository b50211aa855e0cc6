"""A lesson's steps, as a preset gives them. They are data: nothing in them is ever run."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from engine.common.settings import Settings
from engine.experiments.controls import ControlName

MAX_STEPS = 50


def _dotted(table: Any) -> Any:
    """TOML reads `a.b = 1` as a table in a table."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = _dotted(value) if isinstance(value, dict) else {}
        flat |= {f"{key}.{name}": each for name, each in inner.items()} or {key: value}
    return flat


ByKey = Annotated[dict[str, Any], BeforeValidator(_dotted)]
Bounds = Annotated[dict[str, float], BeforeValidator(_dotted)]


class Conditions(Settings):
    at_least: Bounds = Field({}, description="The lowest that each measure or setting may be.")
    at_most: Bounds = Field({}, description="The highest that each may be.")
    equal: ByKey = Field({}, description="What each must be.")


class Goal(Conditions):
    text: str = Field("", max_length=300, description="The goal in words.")
    solution: ByKey = Field({}, description="Settings that reach it, which Show me applies.")


class LessonStep(Settings):
    title: str = Field("", max_length=100, description="Its heading.")
    text: str = Field("", max_length=5000, description="Markdown, with LaTeX between $ signs.")
    set: ByKey | None = Field(
        None, description="Preset keys to change. With any, even none, training starts again."
    )
    view: str | None = Field(None, description="The view to open.")  # See `check_steps`.
    point: ControlName | None = Field(None, description="A control to draw a ring around.")
    goal: Goal | None = None
    claim: Conditions | None = None
