"""Presets: an experiment as TOML that a person can read and write."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import tomli_w

from engine.common.atomic import write_atomically
from engine.common.errors import InputError, naming
from engine.data.builtin import BUILTIN
from engine.data.reading.content import read_content
from engine.data.reading.settings import Reading
from engine.data.settings import SOURCES
from engine.experiments.decision import Decision
from engine.experiments.experiment import FORMAT, Experiment
from engine.experiments.methods import Backpropagation
from engine.teaching.lesson import check_steps
from engine.training.setup import Setup

MAX_PRESET_BYTES, MAX_NESTING = 10_000_000, 20
_TOO_DEEP = f"its tables or lists are nested more than {MAX_NESTING} deep."

_PATH_IN_QUOTES = re.compile(
    r"""(?m)^([ \t]*(?:data\.)?(?:test_)?file[ \t]*=[ \t]*)"""
    r"""("[^"\n]*")(?=[ \t]*(?:#.*)?\r?$)"""
)
_LONE_BACKSLASH = re.compile(r"(?<!\\)\\(?!\\|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
_FLAT_LIST = re.compile(r"\[\n((?: +[^\s\[\]].*,\n)+) *\]")


def read_preset(path: Path, given_data: dict[str, Any] | None = None) -> Experiment:
    with naming(path):
        return parse_preset(read_content(path, MAX_PRESET_BYTES), path.parent, given_data)


def parse_preset(
    content: bytes, folder: Path, given_data: dict[str, Any] | None = None
) -> Experiment:
    """Data files are looked for relative to `folder`.

    A preset that names no data of its own takes the keys that it lacks from `given_data`.
    """
    try:
        values = tomllib.loads(_with_literal_paths(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError("a preset must be text saved as UTF-8.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError as error:
        raise InputError(f"this is not valid TOML. {error}") from None
    _check_nesting(values)
    check_format(values.get("format"), FORMAT)
    if values.get("format") == 1:
        values = upgraded(values)
    data = values.get("data", {})
    if given_data and isinstance(data, dict) and not data.keys() & set(SOURCES):
        values["data"] = given_data | data
    if values.get("steps") and isinstance(values.setdefault("training", {}), dict):
        values["training"].setdefault("keep", "last")  # Its text is about where training ends.
    experiment = Experiment.parse(values)
    check_steps(experiment)
    return _with_paths(experiment, lambda file: _absolute(file, folder))


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """A preset of format 1 as format 2, with the defaults that have since changed written in."""
    data = old.get("data", {})
    if isinstance(data, dict) and data.get("file"):
        data = {"coding": "plain", "split_by": "rows", "copies": "identical"} | data
    if isinstance(data, dict) and not data.keys() & {"task", "builtin"}:
        data = {"yes_no_targets": "numbers"} | data  # Only the data can say which task it had.
    return old | {"format": FORMAT, "data": data}


def _with_literal_paths(text: str) -> str:
    r"""In "C:\new\table.csv", TOML would find a line break and a tab, which no one means."""

    def literal(found: re.Match[str]) -> str:
        is_escaped = not _LONE_BACKSLASH.search(found[2])
        return found[0] if is_escaped else found[1] + found[2].replace("\\", "/")

    return _PATH_IN_QUOTES.sub(literal, text)


def _absolute(file: str, folder: Path) -> str:
    """A preset from Windows may part its folders with backslashes."""
    return os.path.normpath(folder.absolute() / file.replace("\\", "/"))


def outside_files(experiment: Experiment, folder: Path | None) -> list[str]:
    """Its data files that lie outside the folder, or that reach outside it through a link."""

    def is_inside(path: Path, home: Path) -> bool:
        # By its spelling first: merely resolving a network path would contact that computer.
        if not path.is_relative_to(os.path.normpath(home)):
            return False
        links = (Path(top, name) for top, *names in os.walk(path) for name in chain(*names))
        paths = [path, *filter(Path.is_symlink, links)]
        return all(
            Path(os.path.realpath(each)).is_relative_to(os.path.realpath(home)) for each in paths
        )

    files = filter(None, (experiment.data.file, experiment.data.test_file))
    return [
        file for file in files if folder is None or not is_inside(Path(file), folder.absolute())
    ]


def check_format(version: object, newest: int) -> None:
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"it has format {version}, and this program reads format {newest}. Please update it."
        )


def save_preset(setup: Setup, path: Path) -> None:
    with naming(path):
        write_atomically(path, preset_text(setup, path.parent).encode())


def preset_text(setup: Setup, folder: Path | None) -> str:
    """Every value is written out, so the preset will not change when a default does.

    Data files are named relative to the folder, if there is one.
    """
    experiment = _with_paths(
        setup.spelled_out(), lambda file: _relative(file, folder) if folder else file
    )
    data = experiment.data
    unused = set() if data.file else set(Reading.model_fields) - {"shape"}
    generator_settings = BUILTIN[data.builtin].generator_settings if data.builtin else {}
    unused |= {"length"} - set(generator_settings) | (
        set() if generator_settings else {"points", "noise", "classes"}
    )
    values = experiment.model_dump(exclude_none=True, exclude={"data": unused, "steps": True})
    tables: list[tuple[str, dict[str, Any]]] = [("[data]", values.pop("data"))]
    if experiment.layers:
        tables += _layer_tables(values.pop("layers"), "layers")
    tables += [(f"[{name}]", values.pop(name)) for name in ("output", "training")]
    method = values.pop("method")
    if not isinstance(experiment.method, Backpropagation):
        tables += _method_tables(method, "[method]", "method")
    decision = values.pop("decision")
    if experiment.decision != Decision():
        tables.append(("[decision]", decision))
    if any((controls := values.pop("controls")).values()):
        tables.append(("[controls]", controls))
    text = tomli_w.dumps(values) + "".join(
        f"\n{head}\n{tomli_w.dumps(keys)}" for head, keys in tables
    )
    text = _FLAT_LIST.sub(
        lambda items: f"[{' '.join(map(str.strip, items[1].split(chr(10))))[:-2]}]", text
    )
    for step in experiment.steps:
        table = tomli_w.dumps(
            {"steps": {"title": ""} | step.model_dump(exclude_defaults=True)},
            multiline_strings=True,
        )
        text += "\n" + table.replace("[steps]", "[[steps]]", 1)
    return text.encode(errors="replace").decode()  # A file's name may hold bytes that are not text.


def _layer_tables(layers: list[dict[str, Any]], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for layer in layers:
        inner = layer.pop("layers", [])
        yield f"[[{key}]]", layer
        yield from _layer_tables(inner, f"{key}.layers")


def _method_tables(
    method: dict[str, Any], head: str, key: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    parts, training = method.pop("parts", []), method.pop("training", None)
    layers = method.pop("layers") if method.get("layers") else []
    yield head, method
    yield from _layer_tables(layers, f"{key}.layers")
    if training:
        yield f"[{key}.training]", training
    for part in parts:
        del part["all_rows"]  # The blend's own decides.
        yield from _method_tables(part, f"[[{key}.parts]]", f"{key}.parts")


def _with_paths(experiment: Experiment, convert: Callable[[str], str]) -> Experiment:
    data = experiment.data
    paths = {key: convert(file) for key in ("file", "test_file") if (file := getattr(data, key))}
    return experiment.changed(data=data.changed(**paths))


def _relative(file: str, folder: Path) -> str:
    if Path(file).drive != folder.absolute().drive:
        return Path(file).as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()


def _check_nesting(values: dict[str, Any]) -> None:
    level: list[Any] = [values]
    for _ in range(MAX_NESTING + 1):
        items = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for each in items for item in each if isinstance(item, dict | list)]
    if level:
        raise InputError(_TOO_DEEP)
