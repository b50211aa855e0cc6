"""Builds the Windows installer on Linux, with its own Python: `uv run scripts/build_installer.py`.

docs/installing.md lists the programs that it needs.
"""

import argparse
import shutil
import tempfile
import tomllib
from pathlib import Path, PureWindowsPath

from foreign_python import PYTHON, ROOT, WINDOWS, assemble, require, run

from widgets.toolkit.emblem import icon_file

_LIBRARY = f"python{PYTHON.replace('.', '')}"
_ICON_SIDES = (16, 20, 24, 32, 40, 48, 64, 256)
_UNUSED_IN_PYTHON = (
    *("bin", "conda-meta", "etc", "include", "libs", "Scripts", "share", "Tools", "*.pdb"),
    *("DLLs/_test*", "DLLs/_tkinter.pyd", "DLLs/tcl*", "DLLs/tk*"),
    *("Lib/ensurepip", "Lib/idlelib", "Lib/test", "Lib/tkinter", "Lib/turtledemo", "Lib/venv"),
)
_UNUSED_IN_PACKAGES = (
    *("bin", ".lock", "pip", "pip-*", "**/tests", "onnx/backend/test", "pyqtgraph/examples"),
    "*/direct_url.json",  # It names a folder of the machine that built the installer.
    # Polars takes its build for older processors whenever that is there.
    *("_polars_runtime_32", "polars_runtime_32-*"),
    *(f"PySide6/{name}" for name in ("*.exe", "*.pyi", "include", "metatypes", "opengl32sw.dll")),
    *(f"PySide6/{name}" for name in ("qml", "resources", "translations", "typesystems")),
    *(f"PySide6/*{part}*" for part in ("Designer", "Labs", "Qml", "Quick")),
    *(f"PySide6/plugins/{name}" for name in ("designer", "qmltooling", "sqldrivers")),
)


def remove(folder: Path, patterns: tuple[str, ...]) -> None:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern), reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def compile_bytecode(payload: Path, scratch: Path) -> None:
    """Bytecode depends only on Python's version, so one for this machine can write it."""
    native = scratch / "native"
    run(
        *("micromamba", "create", "--quiet", "--yes", "--prefix", native),
        *("--override-channels", "--channel", "conda-forge", f"python={PYTHON}"),
    )
    # By default it would be tied to the sources' times, which installing may round.
    options = "-q", "-f", "-j0", "--invalidation-mode", "unchecked-hash", "-s", payload
    run(native / "bin/python", "-I", "-W", "ignore", "-m", "compileall", *options, payload / "Lib")


def make_payload(payload: Path, scratch: Path) -> None:
    assemble(WINDOWS, payload, for_tests=False)
    remove(payload, (*_UNUSED_IN_PYTHON, "**/__pycache__"))
    remove(payload / WINDOWS.site_packages, _UNUSED_IN_PACKAGES)
    compile_bytecode(payload, scratch)
    (payload / "playground.ico").write_bytes(icon_file("ICO", *_ICON_SIDES))
    for name, text in {
        # With this file, no process heeds the variables or the packages of another Python.
        f"{_LIBRARY}._pth": f"Lib\nDLLs\n{PureWindowsPath(WINDOWS.site_packages)}\n",
        "playground.cmd": '@"%~dp0python.exe" -m playground %*\n',
    }.items():
        (payload / name).write_text(text, "utf-8", newline="\r\n")


def removals(payload: Path) -> str:
    """The uninstaller's lines. A folder follows what is in it, and goes only if it is empty."""
    lines = []
    for path in sorted(payload.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(payload))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def pack(payload: Path, scratch: Path, folder: Path, *, is_quick: bool) -> Path:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    output = folder / f"{project['name']}-{project['version']}-setup.exe"
    folder.mkdir(parents=True, exist_ok=True)
    (scratch / "removals.nsh").write_text(removals(payload), "utf-8")
    names = {
        "VERSION": project["version"],
        "SUMMARY": project["description"],
        "PAYLOAD": payload,
        "PYTHON_DLL": f"{_LIBRARY}.dll",
        "KILOBYTES": sum(path.stat().st_size for path in payload.rglob("*")) // 1024,
        "REMOVALS": scratch / "removals.nsh",
        "OUTPUT": output,
    }
    run(
        *("makensis", "-V2", "-WX", f"-XSetCompressor {'zlib' if is_quick else '/SOLID lzma'}"),
        *(f"-D{name}={value}" for name, value in names.items()),
        Path(__file__).with_name("installer.nsi"),
    )
    return output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "dist", help="where to put it")
    parser.add_argument("--quick", action="store_true", help="compress less, to try a change")
    asked = parser.parse_args()
    require("makensis")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        make_payload(scratch / "payload", scratch)
        output = pack(scratch / "payload", scratch, asked.folder.resolve(), is_quick=asked.quick)
    print(f"{output}: {output.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
