"""Texts and puzzles to translate, which are ready offline."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from numpy.random import Generator

from engine.data.builtin.base import Builtin, GeneratorSettings, Group
from engine.data.table import Column, Table, TaskName
from engine.data.text.tokens import TokenKind

Make = Callable[[Generator], dict[str, list[str]]]  # the cells of each column

MODULUS = 31

_FOLDER = Path(__file__).parent / "texts"
_ROWS, _ROLLS = 10_000, 40_000
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)


@dataclass(frozen=True)
class TextSet(Builtin):
    make: Make
    lines: bool
    tokens: TokenKind
    glimpse: str  # three short lines that stand for it

    @property
    def group(self) -> Group:
        return "text"

    def table(self, generator_settings: GeneratorSettings) -> Table:
        cells = self.make(np.random.default_rng(generator_settings.seed))
        return Table(tuple(Column.of_texts(name, texts) for name, texts in cells.items()))


LANGUAGE: dict[str, TextSet] = {}


def _declare(
    name: str,
    title: str,
    task: TaskName,
    glimpse: str,
    *,
    lines: bool = True,
    tokens: TokenKind = "characters",
) -> Callable[[Make], None]:
    def declare(make: Make) -> None:
        LANGUAGE[name] = TextSet(
            name, title, make.__doc__ or "", task, make, lines, tokens, glimpse
        )

    return declare


def _shipped(name: str) -> list[str]:
    return (_FOLDER / name).read_text(encoding="utf-8").splitlines()


@_declare("names", "Names", "text", "emma\nnoah\nzora")
def _names(random: Generator) -> dict[str, list[str]]:
    """Real data: 5,163 first names from the US census of 1990. Learn to make up more."""
    return {"name": _shipped("names.txt")}


@_declare("alice", "Alice", "text", "Alice\nwas\nbegi…", lines=False)
def _alice(random: Generator) -> dict[str, list[str]]:
    """Lewis Carroll's Alice's Adventures in Wonderland. Learn to write on in its style."""
    return {"text": _shipped("alice.txt")}


@_declare("casino", "Casino", "text", "31245\n66626\n15423", lines=False)
def _casino(random: Generator) -> dict[str, list[str]]:
    """Rolls of a fair die that is now and then swapped for one that gives a six half the time."""
    is_loaded, rolls = False, []
    dice = random.integers(1, 7, _ROLLS), random.choice([*range(1, 7), 6, 6, 6, 6], _ROLLS)
    for fair, loaded, chance in zip(*dice, random.random(_ROLLS), strict=True):
        rolls.append(str(loaded if is_loaded else fair))
        is_loaded = chance >= 0.1 if is_loaded else chance < 0.05
    return {"rolls": ["".join(rolls)]}


@_declare("sorting", "Sorting", "translation", "30519\n↓\n01359")
def _sorting(random: Generator) -> dict[str, list[str]]:
    """Put six digits in order: 305193 becomes 013359."""
    given = [f"{n:06}" for n in random.choice(10**6, _ROWS, replace=False)]
    return {"digits": given, "sorted": ["".join(sorted(each)) for each in given]}


@_declare("reversing", "Reversing", "translation", "badge\n↓\negdab")
def _reversing(random: Generator) -> dict[str, list[str]]:
    """Write three to eight letters backwards: badge becomes egdab."""
    letters, lengths = random.choice(list("abcdefgh"), (_ROWS, 8)), random.integers(3, 9, _ROWS)
    given = ["".join(row[:length]) for row, length in zip(letters, lengths, strict=True)]
    return {"letters": given, "reversed": [each[::-1] for each in given]}


@_declare("addition", "Addition", "translation", "47+38\n↓\n085")
def _addition(random: Generator) -> dict[str, list[str]]:
    """Add two numbers of two digits, with carrying: 47+38 becomes 085."""
    pairs = [divmod(n, 100) for n in range(100 * 100)]
    return {
        "question": [f"{a:02}+{b:02}" for a, b in pairs],
        "sum": [f"{a + b:03}" for a, b in pairs],
    }


@_declare("dates", "Dates", "translation", "3 Mar\n↓\n03-03")
def _dates(random: Generator) -> dict[str, list[str]]:
    """Rewrite a date from one of three spellings: 3 March 1987 becomes 1987-03-03."""
    days = [date(1950, 1, 1) + timedelta(int(n)) for n in random.choice(36_500, _ROWS, False)]
    spellings = "{d} {m} {y}", "{m:.3} {d}, {y}", "{d}.{n}.{y}"
    written = [
        spellings[n % 3].format(d=day.day, m=_MONTHS[day.month - 1], n=day.month, y=day.year)
        for n, day in enumerate(days)
    ]
    return {"date": written, "iso": [day.isoformat() for day in days]}


@_declare("modular", "Clock sums", "translation", "20+15\n↓\n4", tokens="words")
def _modular(random: Generator) -> dict[str, list[str]]:
    """Add on a clock of 31 hours: 20 and 15 make 4. Each number is just a symbol to the network."""
    pairs = [divmod(n, MODULUS) for n in range(MODULUS**2)]
    return {
        "numbers": [f"{a} {b}" for a, b in pairs],
        "sum": [str((a + b) % MODULUS) for a, b in pairs],
    }
