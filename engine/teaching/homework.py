"""What a student has done in a lesson, and what it is worth."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from engine.data.labels import label_key
from engine.experiments.lesson_steps import Question
from engine.training.run import Run

MAX_ANSWER = 500  # characters

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class Homework:
    """Each is by the index of its step."""

    answers: Mapping[int, str] = field(default_factory=dict)
    earned: Mapping[int, Run] = field(default_factory=dict)  # the run that first met each goal
    shown: frozenset[int] = frozenset()  # the goals whose solutions were asked for before that

    def answering(self, step: int, answer: str) -> Self:
        return replace(self, answers={**self.answers, step: answer[:MAX_ANSWER]})

    def earning(self, step: int, run: Run) -> Self:
        is_open = step not in self.shown and step not in self.earned
        return replace(self, earned={**self.earned, step: run}) if is_open else self

    def showing(self, step: int) -> Self:
        return self if step in self.earned else replace(self, shown=self.shown | {step})


def number_in(answer: str) -> float | None:
    """As people type one: 0,25 or 1,297 or 95%, which is 95."""
    text = answer.strip().casefold().replace("−", "-").replace(" ", "").removesuffix("%")
    text = text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def is_right(question: Question, answer: str) -> bool | None:
    """None if the lesson does not say."""
    if (wanted := question.answer) is None:
        return None
    if isinstance(wanted, float):
        given = number_in(answer)
        return given is not None and abs(given - wanted) <= question.within + 1e-9 * abs(wanted)
    if question.choices:
        return answer == wanted
    phrases = (wanted,) if isinstance(wanted, str) else wanted
    return any(
        re.search(rf"(?<!\w){re.escape(label_key(each))}", label_key(answer)) for each in phrases
    )
