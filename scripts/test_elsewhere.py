"""Runs the tests on Windows' Python under Wine, or the engine's on Arm's under QEMU.

    uv run scripts/test_elsewhere.py windows
    uv run scripts/test_elsewhere.py arm tests/engine/test_mathematics.py -x

What follows the platform goes to pytest. docs/installing.md lists the programs that it needs.
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from foreign_python import ARM, PYTHON, ROOT, WINDOWS, assemble, require, run

Launch = tuple[list[str], dict[str, str]]  # a command that starts pytest, and its variables

_PROCESSOR = "neoverse-n1"  # Like Apple's, it has NEON and no SVE.
_PATIENCE = "faulthandler_timeout=1800"  # Emulation is slow enough to pass for a hang.


def under_wine(folder: Path) -> Launch:
    require("wine")
    assemble(WINDOWS, folder / "python", for_tests=True)
    variables = {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        # Wine's C library lacks functions that NumPy calls, and its debugger waits for a click.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d;mscoree=d;mshtml=d;winemenubuilder.exe=d",
        "PYTHONPATH": f"Z:{ROOT}",
    }
    run("wine", "wineboot", **variables)
    return ["wine", str(folder / "python/python.exe"), "-m", "pytest"], variables


def under_qemu(folder: Path) -> Launch:
    require("qemu-aarch64-static")
    prefix = folder / "python"
    assemble(ARM, prefix, for_tests=True)
    # Python takes this script for itself, so the processes that it starts are emulated too.
    script = prefix / "bin/emulated-python"
    emulator = [
        *("qemu-aarch64-static", "-cpu", _PROCESSOR, "-0", script),
        *("-E", f"LD_LIBRARY_PATH={prefix / 'lib'}"),
        *("-L", prefix / "aarch64-conda-linux-gnu/sysroot", prefix / f"bin/python{PYTHON}"),
    ]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, emulator))} "$@"\n', "utf-8")
    script.chmod(0o755)
    # Qt would need a desktop's libraries, all built for Arm.
    options = ["-p", "no:pytest-qt", "-o", "testpaths=tests/engine"]
    return [str(script), "-m", "pytest", *options], {"PYTHONPATH": str(ROOT)}


PLATFORMS = {"windows": under_wine, "arm": under_qemu}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--folder", type=Path, default=ROOT / "build", help="where the other Pythons are kept"
    )
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("for_pytest", nargs=argparse.REMAINDER)
    asked = parser.parse_args()
    folder = asked.folder.resolve() / asked.platform
    folder.mkdir(parents=True, exist_ok=True)
    command, variables = PLATFORMS[asked.platform](folder)
    command += ["-o", _PATIENCE, "-p", "no:cacheprovider", *asked.for_pytest]
    sys.exit(subprocess.run(command, cwd=ROOT, env=os.environ | variables).returncode)


if __name__ == "__main__":
    main()
