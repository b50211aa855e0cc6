"""How a text becomes rows of numbers."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from engine.common.errors import InputError
from engine.common.settings import Settings
from engine.common.words import listed
from engine.data.text.tokens import MARK, UNKNOWN, TokenKind, cut, join, spaced, visible

MAX_SYMBOLS, MAX_STEPS = 5000, 256
UNSCORED = -1  # the target of a step of padding, or of a translation's source


class TextForm(Settings):
    """A row of running text is a window of it. Any other has the mark, which is symbol 0:

    a line          x = mark a b c        y = a b c mark
    a translation   x = s t mark a b c    y = – – a b c mark
    """

    symbols: tuple[str, ...] = Field(min_length=2, max_length=MAX_SYMBOLS)
    steps: int = Field(ge=1, le=MAX_STEPS)
    tokens: TokenKind
    is_running: bool
    column: str  # that holds the text, or its translation
    source: str = ""  # the column that is translated
    tokens_a_row: float = Field(1.0, gt=0)  # that are scored, on average over the training rows

    @model_validator(mode="after")
    def _check_symbols(self) -> Self:
        if len(set(self.symbols)) < len(self.symbols) or self.is_running == (
            self.symbols[0] == MARK
        ):
            raise ValueError("the symbols must differ, and lines need the mark as the first.")
        return self

    @property
    def has_source(self) -> bool:
        return bool(self.source)

    @property
    def layout(self) -> str:
        """What a row of tokens holds, for the reader of an exported model."""
        if self.is_running:
            return "The latest tokens. The last step gives the next."
        before = "The source, then symbol 0" if self.source else "Symbol 0"
        return f"{before}, then the tokens so far. The last step gives the next, and 0 ends it."

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(f"token[{step}]" for step in range(self.steps))

    @property
    def target_names(self) -> tuple[str, ...]:
        return tuple(f"next[{step}]" for step in range(self.steps))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def encode(self, text: str) -> list[int]:
        """A word that is too rare to be a symbol is the unknown one, if there is such a symbol."""
        tokens, numbers = cut(text, self.tokens), self.numbers
        if (unknown := numbers.get(UNKNOWN)) is not None:
            return [numbers.get(token, unknown) for token in tokens]
        if new := [f"“{visible(t)}”" for t in dict.fromkeys(tokens) if t not in numbers]:
            raise InputError(f"The text that it learnt from has no {listed(new, 5)}.")
        return [numbers[token] for token in tokens]

    def decode(self, numbers: Iterable[int]) -> str:
        return join((self.symbols[number] for number in numbers), self.tokens)

    def pieces(self, numbers: Iterable[int]) -> list[str]:
        """Each token as it is shown among the others: a word has the space before it."""
        tokens = (self.symbols[number] for number in numbers)
        shown = [visible(token) if token in (MARK, UNKNOWN) else token for token in tokens]
        return shown if self.tokens == "characters" else list(spaced(shown))

    def is_same(self, one: str, other: str) -> bool:
        return cut(one, self.tokens) == cut(other, self.tokens)

    def labels(self, numbers: Sequence[int]) -> list[str]:
        """Each token as it is shown by itself."""
        return [visible(self.symbols[number]) for number in numbers]
