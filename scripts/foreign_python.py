"""Assembles a Python for another platform, with the locked packages, without running any of it.

The interpreter is conda-forge's, fetched by micromamba, and the packages are PyPI's wheels.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHON = "3.13"


@dataclass(frozen=True)
class Platform:
    conda: str
    wheels: str
    site_packages: str
    system_libraries: tuple[str, ...] = ()
    instead_of_locked: tuple[str, ...] = ()


WINDOWS = Platform(
    "win-64",
    "x86_64-pc-windows-msvc",
    "Lib/site-packages",
    # Later releases need Windows' own ICU, which Wine 10 lacks, so they could not be tested.
    instead_of_locked=("pyside6-essentials==6.9.3", "shiboken6==6.9.3"),
)
_GLIBC = "2.39"
ARM = Platform(
    "linux-aarch64",
    f"aarch64-manylinux_{_GLIBC.replace('.', '_')}",
    f"lib/python{PYTHON}/site-packages",
    (f"sysroot_linux-aarch64={_GLIBC}", "libstdcxx"),
)


def require(*programs: str) -> None:
    if missing := [name for name in programs if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first: see docs/installing.md.")


def run(*command: object, **variables: str) -> None:
    words = list(map(str, command))
    if status := subprocess.run(words, cwd=ROOT, env=os.environ | variables).returncode:
        sys.exit(f"This failed with status {status}: {' '.join(words)}")


def assemble(platform: Platform, folder: Path, *, for_tests: bool) -> None:
    """Make the folder, or bring its packages up to date."""
    require("micromamba", "uv")
    if not (folder / platform.site_packages).is_dir():
        _fetch_interpreter(platform, folder)
    with tempfile.TemporaryDirectory() as scratch:
        locked = Path(scratch, "locked.txt")
        left_out = [f"--no-emit-package={pin.split('==')[0]}" for pin in platform.instead_of_locked]
        left_out += ["--no-emit-project", *([] if for_tests else ["--no-dev"])]
        run("uv", "-q", "export", "--locked", *left_out, "-o", locked)
        _install(platform, folder, "--exact", "-r", locked, *platform.instead_of_locked)
        run("uv", "-q", "build", "--wheel", "--out-dir", scratch)
        _install(platform, folder, *Path(scratch).glob("*.whl"))
    if for_tests:
        _keep_only_metadata(folder / platform.site_packages)


def _fetch_interpreter(platform: Platform, folder: Path) -> None:
    run(
        *("micromamba", "create", "--quiet", "--yes", "--always-copy", "--prefix", folder),
        *("--platform", platform.conda, "--override-channels", "--channel", "conda-forge"),
        *(f"python={PYTHON}", *platform.system_libraries),
        CONDA_OVERRIDE_GLIBC=_GLIBC,
    )
    if platform is WINDOWS:
        # conda finds these through PATH. Beside the modules that need them, they need no setting.
        for library in (folder / "Library/bin").glob("*.dll"):
            if not (folder / library.name).exists():
                library.rename(folder / "DLLs" / library.name)
        shutil.rmtree(folder / "Library")


def _install(platform: Platform, folder: Path, *arguments: object) -> None:
    run(
        *("uv", "-q", "pip", "install", "--no-config", "--no-deps", "--only-binary", ":all:"),
        *("--python-version", PYTHON, "--python-platform", platform.wheels, "--link-mode", "copy"),
        *("--target", folder / platform.site_packages, *arguments),
    )


def _keep_only_metadata(site_packages: Path) -> None:
    """Tests import the working tree, but the program still asks for its installed version."""
    for package in ROOT.glob("*/__init__.py"):
        shutil.rmtree(site_packages / package.parent.name, ignore_errors=True)
