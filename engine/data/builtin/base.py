"""What every built-in data set says of itself."""

from dataclasses import dataclass
from typing import Literal

from engine.data.table import Table, TaskName

Group = Literal["points", "images", "series", "text"]


@dataclass(frozen=True)
class GeneratorSettings:
    """The settings that shape generated data."""

    seed: int
    points: int
    noise: float
    classes: int
    length: int


@dataclass(frozen=True)
class Builtin:
    name: str
    title: str
    help: str
    task: TaskName

    @property
    def group(self) -> Group:
        return "points"

    @property
    def generator_settings(self) -> dict[str, str]:
        """The generator settings that this data set uses: each one's key and title."""
        return {}

    def table(self, generator_settings: GeneratorSettings) -> Table:
        raise NotImplementedError
