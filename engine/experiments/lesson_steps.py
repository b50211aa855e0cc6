"""A lesson's steps, as a preset gives them. They are data: nothing in them is ever run."""

import base64
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from engine.common.settings import Settings
from engine.experiments.controls import ControlName

MAX_STEPS, MAX_PICTURE_TEXT = 50, 1_000_000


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


class Question(Settings):
    kind: Literal["choice", "prediction", "number", "words"] = Field(
        "choice", description="A prediction is a choice that is made before Play."
    )
    text: str = Field(min_length=1, max_length=500, description="The question, as plain text.")
    choices: tuple[Annotated[str, Field(min_length=1, max_length=200)], ...] = Field(
        (), max_length=6, description="For a choice or a prediction."
    )
    answer: float | str | tuple[str, ...] | None = Field(
        None,
        description="The right choice, the number, or words of which an answer must have one. With "
        "none, the answer is kept for the lecturer to read.",
    )
    within: float = Field(0, ge=0, description="How far a number may be from the answer.")
    explanation: str = Field("", max_length=1000, description="Shown after the answer.")

    @model_validator(mode="after")
    def _check_answer(self) -> Self:
        has_choices, answer = self.kind in ("choice", "prediction"), self.answer
        if has_choices != bool(self.choices) or len(set(self.choices)) == 1:
            raise ValueError("a choice or a prediction needs two choices or more, and others none.")
        if answer is not None and has_choices and answer not in self.choices:
            raise ValueError("the answer must be one of the choices, word for word.")
        if answer is not None and (self.kind == "number") != isinstance(answer, float):
            raise ValueError("the answer must be a number if, and only if, a number is asked for.")
        return self


def _check_picture(text: str) -> str:
    if not base64.b64decode(text).startswith((b"\x89PNG", b"\xff\xd8\xff")):
        raise ValueError("it must be a PNG or JPEG file, in base64.")
    return text


Picture = Annotated[str, Field(max_length=MAX_PICTURE_TEXT), AfterValidator(_check_picture)]


class LessonStep(Settings):
    title: str = Field("", max_length=100, description="Its heading.")
    text: str = Field("", max_length=5000, description="Markdown, with LaTeX between $ signs.")
    set: ByKey | None = Field(
        None,
        description="Preset keys to change, or with {} to leave open. With any, even none, "
        "training starts again.",
    )
    view: str | None = Field(None, description="The view to open.")  # See `check_steps`.
    point: ControlName | None = Field(None, description="A control to draw a ring around.")
    chart: Literal["loss", "score"] | None = Field(None, description="The curves' tab to open.")
    walk: Literal["Forward", "Loss", "Backward", "Update"] | None = Field(
        None, description="The part of backpropagation that Next and Back go through first."
    )
    picture: Picture | None = Field(None, description="A PNG or JPEG file in base64, for the text.")
    question: Question | None = None
    goal: Goal | None = None
    claim: Conditions | None = None
