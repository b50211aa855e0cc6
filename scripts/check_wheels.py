"""Checks that the project installs from wheels alone on every platform, by resolving for each.

Run it with `uv run scripts/check_wheels.py`. It installs nothing.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.specifiers import SpecifierSet

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PLATFORMS = (
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_34",
    "aarch64-manylinux_2_39",
)
OLDEST_MACOS = "13.0"
# Numba has no wheel for this pair, and uv never downloads such a Python.
IMPOSSIBLE = {("3.11", "aarch64-pc-windows-msvc")}


def uv(*arguments: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        ["uv", "--quiet", *map(str, arguments)],
        cwd=PROJECT.parent,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        capture_output=True,
        text=True,
    )


def pythons_that_uv_may_pick() -> list[str]:
    groups = tomllib.loads(PROJECT.read_text("utf-8"))["tool"]["uv"]["dependency-groups"]
    allowed = SpecifierSet(groups["dev"]["requires-python"])
    return list(allowed.filter(f"3.{minor}" for minor in range(30)))


def failure(requirements: Path, python: str, platform: str) -> str:
    target = "--python-version", python, "--python-platform", platform
    result = uv("pip", "compile", requirements, "--no-config", "--only-binary", ":all:", *target)
    if result.returncode == 0:
        return ""
    return f"{requirements.name} on {platform} with Python {python}:\n{result.stderr}"


def main() -> None:
    pairs = set(itertools.product(pythons_that_uv_may_pick(), PLATFORMS)) - IMPOSSIBLE
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(4) as pool:
        locked = Path(folder, "locked.txt")
        uv(
            "export", "--locked", "--no-hashes", "--no-emit-project", "-o", locked
        ).check_returncode()
        # `uv run` installs what is locked, and `pip install .` what the project asks for.
        cases = [(source, *pair) for source in (locked, PROJECT) for pair in sorted(pairs)]
        failures = list(filter(None, pool.map(lambda case: failure(*case), cases)))
    print(f"{len(cases) - len(failures)} of {len(cases)} installs resolve from wheels.")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
