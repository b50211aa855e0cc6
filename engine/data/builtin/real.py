"""Small real tables that ship with the program."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.data.builtin.base import Builtin, GeneratorSettings
from engine.data.reading import read_table
from engine.data.reading.settings import Reading
from engine.data.table import Table

FOLDER = Path(__file__).parent / "tables"


@dataclass(frozen=True)
class ShippedTable(Builtin):
    target: str

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.name}.csv"

    def table(self, generator_settings: GeneratorSettings) -> Table:
        table = read_table(self.path, Reading(separator=",", header=True, encoding="utf-8"))
        return replace(table, targets=(self.target,))


SHIPPED = {
    table.name: table
    for table in (
        ShippedTable(
            "iris",
            "Iris",
            "Real data: tell three species of iris apart by four measurements of 150 flowers.",
            "classification",
            "species",
        ),
        ShippedTable(
            "penguins",
            "Penguins",
            "Real data: tell three species apart among 344 penguins of the Palmer Archipelago.",
            "classification",
            "species",
        ),
        ShippedTable(
            "wine",
            "Wine",
            "Real data: tell three Italian cultivars apart by the chemistry of 178 wines.",
            "classification",
            "cultivar",
        ),
        ShippedTable(
            "breast_cancer",
            "Breast cancer",
            "Real data: tell benign from malignant in 569 samples, by 30 measures of cell nuclei.",
            "classification",
            "diagnosis",
        ),
        ShippedTable(
            "diabetes",
            "Diabetes",
            "Real data: predict how the disease goes on over a year in 442 patients.",
            "regression",
            "progression",
        ),
    )
}
