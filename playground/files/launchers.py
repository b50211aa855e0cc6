"""What puts the program among a user's applications: a desktop entry, or a bundle on macOS."""

import contextlib
import os
import platform
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import metadata
from pathlib import Path

from engine.common.atomic import write_atomically
from engine.common.errors import InputError, naming
from engine.files.suffixes import RUN_SUFFIX
from widgets.toolkit.emblem import icon_file

_NAME, _MIME_TYPE = "nn-playground", "application/x-nn-playground"


@dataclass(frozen=True)
class Launcher:
    path: Path  # what the user starts
    files: dict[Path, bytes]
    programs: tuple[Path, ...] = ()
    indexers: tuple[tuple[str, Path], ...] = ()  # each with the folder that it reads

    def install(self) -> None:
        for path, content in self.files.items():
            with naming(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, content)
                if path in self.programs:
                    path.chmod(0o755)
        self._update_indexes()

    def remove(self) -> None:
        for path in self.files:
            with naming(path):
                path.unlink(missing_ok=True)
        folders = {up for path in self.files for up in path.parents if up.is_relative_to(self.path)}
        for folder in sorted(folders, reverse=True):
            with contextlib.suppress(OSError):  # It holds something else, or has gone already.
                folder.rmdir()
        self._update_indexes()

    def _update_indexes(self) -> None:
        for program, folder in self.indexers:
            if shutil.which(program) and folder.is_dir():
                subprocess.run([program, folder], capture_output=True)


def launcher_for(system: str) -> Launcher:
    # A menu's PATH may not have our command. -P keeps the working folder off the import path.
    command = [sys.executable, "-P", "-m", "playground"]
    if system == "win32":
        raise InputError("On Windows, the installer makes the launcher: see docs/installing.md.")
    return _bundle(command) if system == "darwin" else _desktop_entry(command)


def _desktop_entry(command: list[str]) -> Launcher:
    share = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    entry = f"""\
[Desktop Entry]
Type=Application
Name={_NAME}
Comment={metadata(_NAME)["Summary"]}
Exec={" ".join(map(_quoted_for_exec, command))} %f
Icon={_NAME}
Terminal=false
Categories=Education;ArtificialIntelligence;
MimeType={_MIME_TYPE};
StartupWMClass={_NAME}
"""
    file_type = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{_MIME_TYPE}">
    <comment>{_NAME} run</comment>
    <icon name="{_NAME}"/>
    <glob pattern="*{RUN_SUFFIX}"/>
  </mime-type>
</mime-info>
"""
    path = share / f"applications/{_NAME}.desktop"
    files = {path: os.fsencode(entry), share / f"mime/packages/{_NAME}.xml": file_type.encode()}
    for side in (32, 48, 256):
        files[share / f"icons/hicolor/{side}x{side}/apps/{_NAME}.png"] = icon_file("PNG", side)
    indexers = ("update-mime-database", share / "mime"), ("update-desktop-database", path.parent)
    return Launcher(path, files, indexers=indexers)


def _quoted_for_exec(word: str) -> str:
    """A desktop entry undoes backslashes twice: once for the line, and once for each word."""
    if re.fullmatch(r"[\w/.+-]+", word):
        return word  # xdg-open, with no desktop to ask, understands no quotes.
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'


def _bundle(command: list[str]) -> Launcher:
    path = Path.home() / f"Applications/{_NAME}.app"
    script = path / f"Contents/MacOS/{_NAME}"
    description = {
        "CFBundleName": _NAME,
        "CFBundleIdentifier": f"local.{_NAME}",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": metadata(_NAME)["Version"],
        "CFBundleExecutable": _NAME,
        "CFBundleIconFile": f"{_NAME}.icns",
        "NSHighResolutionCapable": True,
        # A script names no processor, and macOS would otherwise start it under Rosetta.
        "LSArchitecturePriority": [platform.machine()],
    }
    files = {
        path / "Contents/Info.plist": plistlib.dumps(description),
        path / f"Contents/Resources/{_NAME}.icns": icon_file("ICNS", 32, 64, 128, 256, 512, 1024),
        # Finder starts it in /, where the first file dialog would then open.
        script: os.fsencode(f'#!/bin/sh\ncd\nexec {shlex.join(command)} "$@"\n'),
    }
    return Launcher(path, files, programs=(script,))
