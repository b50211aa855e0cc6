"""Times each command and each action in the window, on small inputs and ones 100 times larger.

Run it as `python benchmarks/interfaces`, on Linux or macOS. The actions need a display. Cold means
with no compiled kernels.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCALES, MOST_HELD = (1, 100), 0.1
COMMANDS = (
    "presets",
    "train two-spirals --epochs 10",
    *(f"inspect {name}" for name in ("table.csv", "wide.csv", "book.xlsx", "photos.zip")),
    "train --data table.csv -o table.nnp",
    "train --data wide.csv --epochs 5",
    "train --data series.csv --set data.task=forecast --epochs 5 -o series.nnp",
    "train --data series.csv --set data.task=forecast --set data.window={window} --epochs 1",
    "train --data prose.txt --epochs 1 -o prose.nnp",
    "train --data photos.zip --epochs 1",
    "train --data table.csv --set data.task=clustering -o groups.nnp",
    "train --data table.csv --set data.task=generation --epochs 5 -o samples.nnp",
    "predict table.nnp ten.csv",
    "predict table.nnp table.csv",
    "predict series.nnp series.csv",
    "predict groups.nnp ten.csv",
    "explain table.nnp ten.csv",
    "forecast series.nnp --steps 48",
    "generate prose.nnp",
    "generate samples.nnp",
    "export table.nnp -o table.onnx",
    "export table.nnp -o table.html",
    "rules baskets.txt",
    "sweep table.nnp --vary training.learning_rate=0.001,0.01 --epochs 2",
    "compare --data table.csv",
    "check lesson-overfitting",
)
OPENED = "table.csv", "wide.csv", "series.csv", "prose.txt", "photos.zip"
# As a script, it would be imported again by every worker, and the window with it.
ACT = "import sys; sys.path.append(sys.argv[1]); import actions; actions.main(sys.argv[2])"


def run(arguments: list[str], folder: Path, cache: Path) -> tuple[float, int, str]:
    """Seconds, the largest process's peak in MB, and the output."""
    with tempfile.TemporaryDirectory() as settings, tempfile.TemporaryFile("w+") as errors:
        variables = os.environ | {"PLAYGROUND_CACHE": str(cache), "PLAYGROUND_CONFIG": settings}
        began, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": errors}
        process = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=variables, **pipes)
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise SystemExit(f"{shlex.join(arguments)} failed: {errors.read()}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return time.perf_counter() - began, usage.ru_maxrss // unit, output


def time_commands(pattern: str, folders: list[Path], cache: Path, *, cold: bool) -> None:
    print("| Command | Cold (s) | Small (s) | MB | Large (s) | MB |\n" + "|---" * 6 + "|")
    for command in filter(re.compile(pattern).search, COMMANDS):
        small, large = (
            ["-m", "playground", *command.format(window=20 * scale).split()] for scale in SCALES
        )
        with tempfile.TemporaryDirectory() as empty:
            first = run(small, folders[0], Path(empty) if cold else cache)[0]
        run(small, folders[0], cache)
        warm = run(small, folders[0], cache), run(large, folders[1], cache)
        cells = " | ".join(f"{seconds:.2f} | {memory}" for seconds, memory, _ in warm)
        print(f"| `{command}` | {f'{first:.1f}' if cold else ''} | {cells} |", flush=True)


def time_actions(pattern: str, folders: list[Path], cache: Path) -> None:
    print("\n| File | Size | Actions | Open (s) | MB | Those that held the window (ms) |")
    print("|---" * 6 + "|")
    for name in filter(re.compile(pattern).search, OPENED):
        for size, folder in zip(("small", "large"), folders, strict=True):
            _, memory, output = run(["-c", ACT, str(Path(__file__).parent), name], folder, cache)
            found = [json.loads(line) for line in output.splitlines()]
            held = ", ".join(f"{act} {1000 * gap:.0f}" for act, _, gap in found if gap > MOST_HELD)
            cells = name, size, len(found), f"{found[0][1]:.1f}", memory, held or "none"
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", default="", help="A pattern that they must have.")
    parser.add_argument("--files", default="", help="The same for the files that the window opens.")
    parser.add_argument("--keep", type=Path, help="A folder for the inputs, to use them again.")
    parser.add_argument("--warm", action="store_true", help="Leave out the cold runs.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (arguments.keep or Path(scratch)).absolute()
        for scale, folder in zip(SCALES, folders := [home / str(s) for s in SCALES], strict=True):
            if not folder.exists():
                folder.mkdir(parents=True)
                # Apart, or each later process would start with this one's peak of memory.
                run([str(Path(__file__).with_name("inputs.py")), str(scale)], folder, home)
        time_commands(arguments.commands, folders, home / "cache", cold=not arguments.warm)
        time_actions(arguments.files, folders, home / "cache")


if __name__ == "__main__":
    main()
