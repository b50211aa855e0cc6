"""Which class and which part each image of a folder or a zip file is in, from its path."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.data.split import TEST, TRAIN, VALIDATION
from engine.errors import InputError
from engine.words import counted, listed

Names = tuple[str, ...]  # a file's path from the top: its folders, then its own name

_PART_WORDS = {
    TRAIN: r"train(ing)?|learn(ing)?",
    VALIDATION: r"val|valid(ation)?|dev",
    TEST: r"test(ing)?|eval(uation)?|hold.?out",
}
_LARGER = 1.5  # A training folder has at least so many times the images of the others.


@dataclass
class Arrangement:
    files: dict[Names, tuple[int, str]] = field(default_factory=dict)  # each one's part and class
    notices: list[str] = field(default_factory=list)


def classes_of(paths: Sequence[Names], depth: int = 0) -> dict[Names, str]:
    """Each file with the folder that names its class, or with nothing if it is in none."""
    depth = _below_wrappers(paths, depth)
    return {path: path[depth] if len(path) > depth + 1 else "" for path in paths}


def arrange(paths: Sequence[Names]) -> Arrangement:
    """Folders are classes, unless they are the parts of a split and their subfolders are."""
    depth = _below_wrappers(paths, 0)
    folders = _grouped(paths, depth)
    inner = {name: classes_of(members, depth + 1) for name, members in folders.items()}
    subfolders = {name: set(classes.values()) - {""} for name, classes in inner.items()}
    found = Arrangement()
    if parts := _parts_by_name(subfolders) or _parts_by_size(subfolders, folders, found.notices):
        found.files = {
            path: (part, label)
            for name, part in parts.items()
            for path, label in inner[name].items()
            if label
        }
    else:
        # The split may also lie within the classes, as in cats/train and cats/test.
        is_split = all(TRAIN in map(_part_of, names) for names in subfolders.values())
        found.files = {
            path: (_part_of(label) or TRAIN if is_split else TRAIN, name)
            for name, classes in inner.items()
            for path, label in classes.items()
        }
    if not found.files:
        raise InputError(
            "images must be in a folder that has a subfolder for each class. Open that folder."
        )
    if loose := ["/".join(path) for path in paths if path not in found.files]:
        found.notices.append(
            f"Left out {counted(len(loose), 'image')} of no class: {listed(loose, 3)}."
        )
    found.files = dict(sorted(found.files.items(), key=lambda item: item[1][0]))
    return found


def _grouped(paths: Sequence[Names], depth: int) -> dict[str, list[Names]]:
    folders = defaultdict(list)
    for path in paths:
        if len(path) > depth + 1:
            folders[path[depth]].append(path)
    return folders


def _below_wrappers(paths: Sequence[Names], depth: int) -> int:
    """Unpacking often leaves a lone folder around the folders that matter."""
    while len(_grouped(paths, depth)) == 1 and _grouped(paths, depth + 1):
        depth += 1
    return depth


def _part_of(name: str) -> int | None:
    words = re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()
    for part, pattern in _PART_WORDS.items():
        if re.search(rf"(?<![a-z])({pattern})(sets?|data|images)?(?![a-z])", words):
            return part
    return None


def _parts_by_name(subfolders: dict[str, set[str]]) -> dict[str, int]:
    """Such as training_set and test_set. A class of trains has no such company."""
    named = {name: _part_of(name) for name in subfolders}
    classes = {each for name in named if named[name] == TRAIN for each in subfolders[name]}
    alike = [name for name in named if subfolders[name] & classes]
    if not classes or (len(alike) < 2 and None in named.values()):
        return {}
    parts = {name: part for name, part in named.items() if part is not None}
    spare = VALIDATION if TEST in parts.values() else TEST
    return dict.fromkeys(alike, spare) | parts


def _parts_by_size(
    subfolders: dict[str, set[str]], folders: dict[str, list[Names]], notices: list[str]
) -> dict[str, int]:
    """For two or three folders with the same subfolders, under names that say nothing sure."""
    names = sorted(folders, key=lambda name: -len(folders[name]))
    shared = set.intersection(*subfolders.values()) if len(names) > 1 else set()
    if len(shared) < 2 or TRAIN in map(_part_of, shared):
        return {}
    is_split = len(names) <= 3 and (
        any(map(_part_of, names)) or len(folders[names[0]]) >= _LARGER * len(folders[names[1]])
    )
    if not is_split:
        notices.append(
            f"Took {listed(names, 3)} as the classes, though each has the subfolders "
            f"{listed(sorted(shared), 3)}. If they are a split, name them train and test."
        )
        return {}
    names.sort(key=lambda name: _part_of(name) is not None)
    usual = dict(zip(names, (TRAIN, TEST, VALIDATION), strict=False))
    notices.append(
        f"Took “{names[0]}” for training and held out “{names[1]}”, as both have the subfolders "
        f"{listed(sorted(shared), 3)}."
    )
    return {name: _part_of(name) or part for name, part in usual.items()}
