"""When two spellings are one label, within a file and between files."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

EMPTY = "(empty)"  # the category of the rows that have a gap
# Gaps in any column.
GAPS = {"", "?", "-", "--", "---", "–", "—", "n/a", "#n/a", "na", "<na>", "nan", "null", "\\n"}

_YES_AND_NO = (
    "true/false yes/no y/n t/f 1/0 on/off wahr/falsch ja/nein vrai/faux oui/non verdadero/falso "
    "sí/no si/no vero/falso verdadeiro/falso sim/não waar/onwaar ja/nee истина/ложь да/нет"
)
TRUTHS = {
    word: index == 0 for pair in _YES_AND_NO.split() for index, word in enumerate(pair.split("/"))
}
_TICKS = {"x": True, "✓": True, "✔": True, EMPTY: False}
_WHOLE_NUMBER = re.compile(r"(-?)0*([0-9]+)(?:[.,]00?)?")


def label_key(label: str) -> str:
    """A key that is equal for labels that differ only in case or spacing."""
    return " ".join(label.split()).casefold()


def value_key(label: str) -> str:
    """A looser `label_key`: 02134, 2134 and 2134.0 are equal, and a final full stop is ignored."""
    key = label_key(unicodedata.normalize("NFKC", label))
    key = key.removesuffix(".") or key
    return "".join(found.groups()) if (found := _WHOLE_NUMBER.fullmatch(key)) else key


def as_written(label: str) -> str:
    """A class as its file spells it: the class of the rows without a tick is a blank."""
    return "" if label == EMPTY else label


def truth(label: str) -> bool | None:
    """True if the label means yes, False if it means no, and otherwise None."""
    return TRUTHS.get(value_key(label))


def are_yes_and_no(labels: Collection[str]) -> bool:
    """Whether the labels mean yes and no. Letters alone, such as f, n and y, may be other codes."""
    is_worded = {truth(label) for label in labels if len(label) > 1} == {True, False}
    return is_worded and all(truth(label) is not None for label in labels)


def match_labels(labels: Iterable[str], known: Sequence[str]) -> list[int]:
    """Each label's index among the known ones, or -1. The closest kind of likeness decides."""
    exact = {label_key(label): index for index, label in enumerate(known)}
    alike = {value_key(label): index for index, label in enumerate(known)}
    meanings = [(TRUTHS | _TICKS).get(key) for key in alike] if len(known) <= 2 else []
    if None not in meanings and len(set(meanings)) == len(known):
        words = TRUTHS | _TICKS if EMPTY in known else TRUTHS
        alike |= {word: meanings.index(yes) for word, yes in words.items() if yes in meanings}
    return [
        exact[key] if (key := label_key(label)) in exact else alike.get(value_key(label), -1)
        for label in labels
    ]
