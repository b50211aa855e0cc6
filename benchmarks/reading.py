"""Times reading 100 MB of numbers, beside pandas.read_csv. Each reader has a process to itself."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

MEASURE = """
import resource, time
{setup}
began = time.perf_counter()
{read}
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""
PLAYGROUND = (
    "from engine.data.sources import load_table; from engine.data.settings import Data",
    "load_table(Data(file={path!r}))",
)
PANDAS = "import pandas", "pandas.read_csv({path!r}, sep={separator!r}, decimal={mark!r})"


def write_file(path: Path, separator: str, mark: str, gaps: bool, labels: bool) -> None:
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.write(separator.join(f"c{n}" for n in range(21)) + "\n")
        while file.tell() < 100e6:
            cells = np.char.replace(np.char.mod("%.6f", random.normal(size=(5000, 21))), ".", mark)
            cells[:, -1] = random.choice(["cat", "dog"] if labels else ["0", "1"], len(cells))
            cells[random.random(cells.shape) < 0.01 * gaps] = ""
            file.writelines(separator.join(row) + "\n" for row in cells.tolist())


def best_of_three(reader: tuple[str, str], **details: str) -> tuple[float, ...]:
    code = MEASURE.format(setup=reader[0], read=reader[1].format(**details))
    runs = [subprocess.check_output([sys.executable, "-c", code]).split() for _ in range(3)]
    return min(tuple(map(float, run)) for run in runs)


def main() -> None:
    cases = {
        "numbers": (",", ".", False, False),
        "1% gaps": (",", ".", True, False),
        "a column of labels": (",", ".", False, True),
        "semicolons and decimal commas": (";", ",", False, False),
    }
    print("| 100 MB of | playground (s) | pandas (s) | ratio | memory (MB) |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, case in cases.items():
            write_file(path := Path(folder, "big.csv"), *case)
            details = {"path": str(path), "separator": case[0], "mark": case[1]}
            (ours, memory), (theirs, _) = (
                best_of_three(r, **details) for r in (PLAYGROUND, PANDAS)
            )
            print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.1f}x | {memory:.0f} |")


if __name__ == "__main__":
    main()
