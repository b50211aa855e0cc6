"""Cutting text into characters or words, and putting it together again."""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal

TokenKind = Literal["characters", "words"]

# Neither can be a token of any text: each has several characters, and ends in a sign.
MARK, UNKNOWN = "<end>", "<unk>"

_CLOSING, _OPENING = set(".,;:!?%)]}»”’…。、，！？।॥"), set("([{«“‘¿¡")


def cut(text: str, kind: TokenKind) -> list[str]:
    """A letter and its accent count as one character, however they were typed."""
    text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    if kind == "characters":
        return list(text)
    lines = (
        [*(t for word in line.split() for t in _peeled(word)), "\n"] for line in text.split("\n")
    )
    return [token for line in lines for token in line][:-1]


def join(tokens: Iterable[str], kind: TokenKind) -> str:
    return "".join(tokens if kind == "characters" else spaced(tokens))


def spaced(words: Iterable[str]) -> Iterator[str]:
    """Each word after the space that belongs before it."""
    before = "\n"
    for word in words:
        is_tight = "\n" in (before, word) or before in _OPENING or word in _CLOSING
        yield word if is_tight else f" {word}"
        before = word


def visible(token: str) -> str:
    """A token as it is shown by itself, where a space or a line break would not be seen."""
    return {" ": "␣", "\n": "↵", "\t": "⇥", MARK: "■", UNKNOWN: "�"}.get(token, token)


def _peeled(word: str) -> list[str]:
    """The word, with each sign at its ends by itself. (A regular expression would also cut at the
    vowel marks of Hindi or Thai.)"""
    if word.isalnum():
        return [word]
    inner = [n for n, each in enumerate(word) if unicodedata.category(each)[0] not in "PS"]
    if not inner:
        return list(word)
    start, end = inner[0], inner[-1] + 1
    return [*word[:start], word[start:end], *word[end:]]
