"""What an output may replace: an earlier output of the same kind, and never its own source."""

import csv
import io
import re
import stat
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from itertools import islice
from pathlib import Path

import numpy as np

from engine.common.atomic import is_stream, temporary_beside
from engine.common.errors import InputError, naming

MARK = "Drawn by nn-playground"  # in every picture's metadata
REPORT_MARK = "nn-playground report"  # a report's generator

_START = 4_000_000  # bytes, which hold even the widest table's header
_ROWS_CHECKED = 5000
_RESULTS = re.compile(
    r"(\n(prediction|lower|upper|p|score(?=\())(\(.*\))?( \(\d+\))?)+(\ncheck( \(\d+\))?)?$"
)

_GROUPS = re.compile(r"\ngroup( \(\d+\))?\nunusual.*\nmap_x.*\nmap_y.*(\ncheck.*)?$")


class Kind(StrEnum):
    RUN = "a saved run"
    MODEL = "a model without its data"
    PREDICTIONS = "a table of predictions"
    EXPLANATIONS = "a table of explanations"
    SAMPLES = "generated samples"
    RULES = "a table of rules"
    HAND_IN = "a hand-in"
    MARKS = "a table of marks"
    CURVES = "a table of learning curves"
    PRESET = "an exported preset"
    ONNX = "an exported ONNX model"
    WEIGHTS = "exported weights"
    SCRIPT = "an exported script"
    SCRIPT_DATA = "an exported script's data"
    PICTURE = "an exported picture"
    REPORT = "a report"


def check_writable(path: Path, sources: Iterable[Path] = ()) -> None:
    """Before the work, so that a slip of the finger does not cost the result."""
    with naming(path):
        if is_stream(path):
            return
        if path.is_dir():
            raise InputError("this is a folder. Give the name of a file.")
        if path.exists() and any(each.exists() and path.samefile(each) for each in sources):
            raise InputError("this is a file that the result is made from. Choose another name.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"there is no folder {path.parent}.")
        (probe := temporary_beside(path.resolve())).touch()
        probe.unlink()


def is_read_only(path: Path) -> bool:
    return path.is_file() and not path.stat().st_mode & stat.S_IWUSR


def objection_to_replacing(path: Path, kind: Kind) -> str:
    """Why the user must be asked before an output of this kind goes there, or nothing."""
    with naming(path):
        if is_read_only(path):
            return "it is read-only."
        if not path.is_file() or not path.stat().st_size or (found := kind_of(path)) == kind:
            return ""
    return f"it is {found}, not {kind}." if found else f"it exists, and is not {kind}."


def kind_of(path: Path) -> Kind | None:
    """By its content. None for a file that this program did not write."""
    with path.open("rb") as file:
        start = file.read(_START)
    if start.startswith(b"PK"):
        return _kind_of_archive(path)
    if start.startswith((b"\x89PNG", b"GIF8", b"<?xml")):
        return Kind.PICTURE if MARK.encode() in start[:4000] else None
    if start.startswith(b"<!DOCTYPE html>"):
        return Kind.REPORT if f'content="{REPORT_MARK}"'.encode() in start[:200] else None
    if start.startswith(b'"""A network from nn-playground'):
        return Kind.SCRIPT
    if start[2:].startswith(b"\x12\x0dnn-playground"):  # its producer, after the version
        return Kind.ONNX
    if re.match(rb"format = \d+\ntitle = ", start) and b"\n\n[output]\n" in start:
        return Kind.PRESET
    if re.match(rb"epoch(,(train|validation)_[a-z2]+)*\r\n", start):
        return Kind.CURVES
    if start.startswith(b"if,then,support,confidence,lift\r\n"):
        return Kind.RULES
    if re.match(rb"student,file,[^\r]*total,out of,notes", start):
        return Kind.MARKS
    if re.match(rb'baseline,"?effect\([^\r]*\)"?,explained(,class)?\r\n', start):
        return Kind.EXPLANATIONS
    return Kind.PREDICTIONS if _has_predictions(start) else None


def _kind_of_archive(path: Path) -> Kind | None:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None
    members = {"run.json": Kind.RUN, "model.json": Kind.MODEL, "train/t.npy": Kind.SCRIPT_DATA}
    members["hand-in.json"] = Kind.HAND_IN
    are_weights = "0.weight.npy" in names or all(re.match(r"\d+\.\w+\.npy$", n) for n in names)
    return next((members[n] for n in names if n in members), Kind.WEIGHTS if are_weights else None)


def _has_predictions(start: bytes) -> bool:
    header, line_end, body = start.decode(errors="replace").partition("\r\n")
    if not line_end or re.search(r"[\0\r\n]", header):
        return False
    for separator in ",;":
        names = next(csv.reader([header], delimiter=separator), [])
        if _GROUPS.search("\n".join(names)):
            return True
        results = _RESULTS.search("\n".join(names))
        if results and "\nprediction" in results[0]:
            if re.search(r"\n(p|score)\(", results[0]):  # Each class's figure follows the class.
                return True
            # The file's own columns may have such names too, but they come first.
            column = max(n for n, name in enumerate(names) if name.startswith("prediction"))
            with suppress(csv.Error):
                rows = islice(csv.reader(io.StringIO(body), delimiter=separator), _ROWS_CHECKED)
                return _are_outputs([row[column] for row in rows if len(row) == len(names)])
    return False


def _are_outputs(cells: list[str]) -> bool:
    """Whether they are float32s written in full, unlike a user's own column of that name."""
    texts = [cell.replace(",", ".") for cell in cells if cell]
    try:
        with np.errstate(over="ignore"):
            are_float32 = all(float(str(np.float32(text))) == float(text) for text in texts)
    except ValueError:
        return False
    return are_float32 and any(len(re.sub(r"e.*|\D", "", text).strip("0")) >= 6 for text in texts)
