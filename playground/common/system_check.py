"""Naming the real cause when Qt cannot start on Linux. Qt itself always blames xcb-cursor0."""

import ctypes
import importlib.util
import os
import re
import sys
from pathlib import Path

from engine.common.errors import InputError

# Debian's names for the libraries that Qt needs, where they do not follow from the file's name.
_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
}


def check_system(*, needs_display: bool = True) -> None:
    if sys.platform != "linux":
        return
    libraries = ["lib/libQt6Widgets.so.6"]
    platform = os.environ.get("QT_QPA_PLATFORM", "xcb") or "xcb"
    if needs_display and platform == "xcb" and not os.environ.get("WAYLAND_DISPLAY"):
        if not os.environ.get("DISPLAY"):
            raise InputError(
                "There is no display to open the window on. `playground train` needs none; "
                "`playground --help` lists the commands."
            )
        libraries.append("plugins/platforms/libqxcb.so")
    package = importlib.util.find_spec("PySide6")
    qt = Path(package.origin or "" if package else "").parent / "Qt"
    for library in filter(Path.exists, (qt / name for name in libraries)):
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            raise InputError(explain_missing_library(str(error))) from None


def explain_missing_library(error: str) -> str:
    found = re.match(r"(lib[\w.+-]+?)\.so\.(\d+)(?=: cannot open)", error)
    if found is None:
        return f"Qt cannot be loaded: {error}"
    stem = found[1].lower()
    package = _PACKAGES.get(found[0]) or f"{stem}{'-' if stem[-1].isdigit() else ''}{found[2]}"
    return (
        f"The window needs the system library {found[0]}, which is not installed. On Debian or "
        f"Ubuntu: sudo apt install {package}. The README lists all that are needed."
    )
