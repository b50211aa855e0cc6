"""The presets that ship with the program, in the gallery's order."""

from pathlib import Path

FIRST = "two-spirals"

SHIPPED_PRESETS = {
    path.stem.partition("-")[2]: path for path in sorted(Path(__file__).parent.glob("*.toml"))
}
