"""Which class and which part each image of a folder or a zip file is in, from its path."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.common.errors import InputError
from engine.common.words import counted, listed
from engine.data.labels import label_key
from engine.data.split import TEST, TRAIN, VALIDATION

Names = tuple[str, ...]  # a file's path from the top: its folders, then its own name

_PART_WORDS = {
    TRAIN: r"train(ing)?|learn(ing)?|lernen|entra[iî]nement|entrenamiento|apprentissage|treino",
    VALIDATION: r"val|valid\w*|dev",
    TEST: r"test(ing|e|en)?|eval\w*|hold.?out|unseen|prueba|pr(ü|ue)f\w*",
}

_NO_CLASSES = "images must be in a folder that has a subfolder for each class. Open that folder."


@dataclass
class Arrangement:
    files: dict[Names, tuple[int, str]] = field(default_factory=dict)  # each one's part and class
    notices: list[str] = field(default_factory=list)


def classes_of(paths: Sequence[Names], depth: int = 0) -> dict[Names, str]:
    """Each file with the folder that names its class, or with nothing if it is in none."""
    depth = _below_wrappers(paths, depth)
    return {path: path[depth] if len(path) > depth + 1 else "" for path in paths}


def arrange(paths: Sequence[Names], top_folders: str | None = None) -> Arrangement:
    """Each image's part and class. Folders are classes, or else parts with classes inside."""
    depth = _below_wrappers(paths, 0)
    folders = _grouped(paths, depth)
    inner = {name: classes_of(members, depth + 1) for name, members in folders.items()}
    subfolders = {name: set(classes.values()) - {""} for name, classes in inner.items()}
    found = Arrangement()
    largest_first = {
        name: subfolders[name] for name in sorted(folders, key=lambda n: -len(folders[n]))
    }
    if top_folders != "classes" and (parts := _parts(largest_first, is_split=bool(top_folders))):
        found.files = {
            path: (part, label)
            for name, part in sorted(parts.items())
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
        raise InputError(_NO_CLASSES)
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
    """The depth below any lone wrapper folders, which unpacking often leaves."""
    while len(_grouped(paths, depth)) == 1 and _grouped(paths, depth + 1):
        depth += 1
    return depth


def _part_of(name: str) -> int | None:
    words = re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()
    for part, pattern in _PART_WORDS.items():
        if re.search(rf"(?<![a-z])({pattern})(sets?|data|images)?(?![a-z])", words):
            return part
    return None


def _parts(subfolders: dict[str, set[str]], *, is_split: bool) -> dict[str, int]:
    """Each top folder's part, or nothing if they are classes. The largest folder comes first."""
    keys = {name: set(map(label_key, inner)) for name, inner in subfolders.items()}
    named = {name: part for name in keys if (part := _part_of(name)) is not None}
    unnamed = [name for name in keys if name not in named]
    if TRAIN not in named.values() and unnamed and (is_split or (named and len(unnamed) == 1)):
        named[unnamed.pop(0)] = TRAIN
    if is_split:
        named |= zip(
            unnamed, (p for p in (TEST, VALIDATION) if p not in named.values()), strict=False
        )
    classes = {key for name, part in named.items() if part == TRAIN for key in keys[name]}
    are_all_named = all(_part_of(name) is not None for name in keys)
    if classes and (is_split or are_all_named or sum(bool(keys[n] & classes) for n in named) > 1):
        # A lone subfolder of another name holds images that have no label.
        return {n: part for n, part in named.items() if keys[n] & classes or len(keys[n]) > 1}
    if len(keys) > 1 and are_all_named:
        raise InputError(_NO_CLASSES)
    shared = next(iter(keys.values()), set())
    are_alike = 1 < len(keys) <= 3 and len(shared) > 1 and all(k == shared for k in keys.values())
    if are_alike and TRAIN not in map(_part_of, shared):
        raise InputError(
            f"{listed(sorted(keys))} all have the subfolders {listed(sorted(shared), 4)}, so they "
            "could be the classes or the parts of a split. Say which (data.folders)."
        )
    return {}
