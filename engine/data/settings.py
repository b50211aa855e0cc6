"""The `[data]` table of a preset."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from engine.common.settings import one_of
from engine.data.builtin import BUILTIN, SHIPPED, UNLABELLED
from engine.data.builtin.base import GeneratorSettings
from engine.data.reading.settings import Reading
from engine.data.table import LARGEST_NUMBER, TaskName
from engine.data.text.form import MAX_SYMBOLS
from engine.data.text.tokens import TokenKind
from engine.worlds import WORLDS
from engine.worlds.grids import check_map

MAX_SEED = 2**32 - 1

Number = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
Share = Annotated[float, Field(ge=0, le=1)]
Coding = Literal["plain", "careful", "rich"]
SplitBy = Literal["rows", "group", "time"]
Scaling = Literal["standard", "range", "whiten", "none"]


class Data(Reading):
    seed: int = Field(0, ge=0, le=MAX_SEED, description="Draws the generated points and the split.")
    builtin: Annotated[str, one_of(BUILTIN)] | None = Field(
        None, description="A data set that ships with the program. By default, spirals."
    )
    environment: Annotated[str, one_of(WORLDS)] | None = Field(
        None, description="A world for an agent to act in, in place of any data."
    )
    map: Annotated[tuple[str, ...], AfterValidator(check_map)] | None = Field(
        None,
        description="The rows of the grid world: S start, . floor, # wall, G prize, g small "
        "prize, X pit and ~ ice.",
    )
    points: int = Field(
        600, ge=4, le=1_000_000, title="Points", description="How many points to generate."
    )
    noise: float = Field(
        0.05,
        ge=0,
        le=1,
        title="Noise",
        description="How far generated points stray, as a share of the data's radius. For printed "
        "digits, the share of pixels that are flipped.",
    )
    classes: int = Field(
        2, ge=2, le=5, title="Classes", description="The number of spiral arms, blobs or symbols."
    )
    length: int = Field(
        30, ge=2, le=500, title="Length", description="How many steps a generated sequence has."
    )
    file: str | None = Field(
        None, description="A data file or a folder of images, relative to the preset."
    )
    test_file: str | None = Field(
        None, description="A file of test rows. The split's test share then goes to training."
    )
    x: tuple[tuple[Number, ...], ...] | None = Field(
        None, description="The points themselves, a list of inputs for each."
    )
    y: tuple[Number, ...] | tuple[str, ...] | tuple[tuple[Number, ...], ...] | None = Field(
        None, description="The target of each point in x."
    )
    parts: tuple[Annotated[int, Field(ge=0, le=2)], ...] | None = Field(
        None,
        description="The part of each point in x: 0 train, 1 validation, 2 test. It takes the "
        "place of the split.",
    )
    labels: tuple[str, ...] | None = Field(
        None, description="The classes in order, even those with no point yet. By default, sorted."
    )
    extent: Annotated[tuple[Number, ...], Field(min_length=4, max_length=4)] | None = Field(
        None, description="The left, right, bottom and top of the plane. By default, the data's."
    )
    target: str | tuple[str, ...] | None = Field(
        None,
        title="Target",
        description="The column or columns to predict. By default, one with a name such as "
        "label or class, or else the last.",
    )
    inputs: tuple[str, ...] | None = Field(
        None, description="The columns to predict from. By default, all that are useful."
    )
    features: Annotated[tuple[str, ...], Field(max_length=1000)] | None = Field(
        None, description="Formulas of the numeric inputs, which the network gets in their place."
    )
    task: TaskName | None = Field(
        None,
        title="Task",
        description="By default, text, a handful of whole numbers, or several targets with two "
        "values each means classes, and anything else regression. A forecast predicts a column "
        "from its own past. A reconstruction predicts the inputs themselves, and its target only "
        "labels the rows. Text predicts the next token of a text, and a translation turns one "
        "column of text into the target. Generation learns to make more rows like these. "
        "Clustering finds groups and unusual rows. Reinforcement follows from an environment.",
    )
    yes_no_targets: Literal["classes", "numbers"] | None = Field(
        None,
        description="What several targets of 0 and 1 are taken for if no task is named. By "
        "default classes, and in a preset of format 1 numbers.",
    )
    window: Annotated[int, Field(ge=1, le=2000)] | None = Field(
        None,
        title="Window",
        description="How many past steps a forecast sees. By default 24, a sixth of a short "
        "series, or a week of a long hourly one. For running text, the tokens in a row: by "
        "default 32, and at most 256.",
    )
    horizon: Annotated[int, Field(ge=1, le=2000)] | None = Field(
        None,
        title="Horizon",
        description="How many steps ahead a forecast is scored, and drawn in the window. By "
        "default 1. Training does not depend on it.",
    )
    lines: bool | None = Field(
        None,
        title="Each line is an example",
        description="For text: each line has a start and an end, as in a list of names. By default "
        "it is running text, which is cut into windows and split in order.",
    )
    tokens: TokenKind | None = Field(
        None, title="Tokens", description="What a text is cut into. By default, characters."
    )
    vocabulary: Annotated[int, Field(ge=1, le=MAX_SYMBOLS - 2)] | None = Field(
        None,
        title="Vocabulary",
        description="How many of the commonest words get a symbol. The rest share one. By "
        "default 1,000.",
    )
    split: tuple[Share, ...] = Field(
        (0.6, 0.2, 0.2),
        min_length=3,
        max_length=3,
        title="Train / validate / test",
        description="The network learns from the training rows, is watched on the validation "
        "rows, and is judged at the end on the test rows.",
    )
    split_by: SplitBy | None = Field(
        None,
        title="Split by",
        description="Whether the held-out rows are shuffled rows, whole groups such as patients, "
        "or the latest in time. By default, the data decides.",
    )
    group: str | None = Field(
        None,
        title="Group",
        description="The column that names each row's person or thing, whose rows stay in one "
        "part. In a forecast, it names each row's series.",
    )
    time: str | None = Field(
        None, title="Time", description="The column that puts the rows in order of time."
    )
    copies: Literal["alike", "identical"] = Field(
        "alike",
        description="Which rows are copies, and are never on both sides of the split. Alike rows "
        "agree in the columns in use, or are nearly the same picture. Identical rows agree in "
        "every column, and are not looked for in a test file.",
    )
    coding: Coding = Field(
        "careful",
        title="Coding",
        description="How a file's columns become inputs. Plain only scales numbers and flags "
        "categories. Careful also reads dates and lists, marks gaps, and tames wild cells. Rich "
        "also gives each number several inputs, and is what is suggested for a table.",
    )
    scaling: Scaling = Field(
        "standard",
        title="Scaling",
        description="Standard gives each input mean 0 and spread 1, and range fits it between −1 "
        "and 1. Whiten also removes the correlations between inputs. All are fitted on the "
        "training rows alone. None also leaves targets unscaled.",
    )

    @model_validator(mode="before")
    @classmethod
    def _default_to_spirals(cls, values: Any) -> Any:
        if isinstance(values, dict) and all(values.get(key) is None for key in SOURCES):
            return values | {"builtin": "spirals"}
        return values

    @field_validator("split")
    @classmethod
    def _check_split(cls, split: tuple[float, ...]) -> tuple[float, ...]:
        if not math.isclose(sum(split), 1, abs_tol=0.011) or not split[0]:
            raise ValueError("the three shares must add up to 1, and the first must be above 0.")
        return split

    @field_validator("target", "inputs", "features", "labels")
    @classmethod
    def _check_names(cls, names: Any) -> Any:
        if isinstance(names, tuple) and (not names or len(set(names)) < len(names)):
            raise ValueError("list at least one, and none twice.")
        return names

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if sum(getattr(self, key) is not None for key in SOURCES) > 1:
            raise ValueError("give only one of builtin, file, x and environment.")
        self._check_world()
        if self.parts is not None and (len(self.parts) != len(self.x or ()) or 0 not in self.parts):
            raise ValueError("parts must give one part for each point in x, and at least one 0.")
        if self.extent and not (
            self.extent[0] < self.extent[1] and self.extent[2] < self.extent[3]
        ):
            raise ValueError("extent must go from left to right, then from bottom to top.")
        if self.test_file and not self.file:
            raise ValueError("test_file needs a file to train on.")
        if self.pretrained and not self.file:
            raise ValueError("pretrained needs a file: a folder or a zip file of images.")
        if self.x is not None or self.y is not None:
            y = self.x if self.y is None and self.task in ("generation", "clustering") else self.y
            if not self.x or not y or len(self.x) != len(y):
                raise ValueError("x and y must both list the same number of points.")
            for rows in (self.x, y):
                widths = {len(row) if isinstance(row, tuple) else 1 for row in rows}
                if len(widths) > 1 or 0 in widths:
                    raise ValueError("every point must list the same number of values.")
        return self

    def _check_world(self) -> None:
        if self.map and self.environment != "grid":
            raise ValueError('map needs environment = "grid".')
        if self.task and (self.task == "reinforcement") != bool(self.environment):
            raise ValueError("the task reinforcement and an environment go only with each other.")
        if self.environment and (key := next((k for k in _OF_ROWS if getattr(self, k)), None)):
            raise ValueError(f"{key} is for rows of data, and not for an environment.")

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target,) if isinstance(self.target, str) else self.target or ()

    @property
    def has_columns(self) -> bool:
        """Whether the data is a file or a real table, rather than generated or painted."""
        return (
            self.file is not None and self.read_as == "table"
        ) or self.builtin in SHIPPED | UNLABELLED

    @property
    def read_as(self) -> Literal["table", "cells", "lines"]:
        """Whether its file is a table of values, a table of texts, or a plain text."""
        if self.task == "text" and not self.target:
            return "lines"
        return "cells" if self.task in ("text", "translation") else "table"

    @property
    def coding_in_use(self) -> Coding:
        """Built-in and painted data is tidy, so care would only hide the mathematics."""
        if self.coding == "careful" and not self.file:
            return "plain"
        mixes_numbers = self.features or self.scaling == "whiten"
        return "careful" if self.coding == "rich" and mixes_numbers else self.coding

    @property
    def source(self) -> tuple[object, ...]:
        """A key that is equal for two settings that give the same table."""
        if self.file:
            reading = (getattr(self, key) for key in Reading.model_fields)
            return self.file, self.test_file, self.read_as, *reading
        if self.environment:
            return self.environment, self.map
        return (self.x, self.y) if self.x else (self.builtin, self.generator_settings)

    @property
    def subject(self) -> tuple[str | None, ...]:
        """A key that is equal for settings about the same data, however it is drawn or split."""
        return self.builtin, self.file, self.environment

    @property
    def generator_settings(self) -> GeneratorSettings:
        return GeneratorSettings(self.seed, self.points, self.noise, self.classes, self.length)


SOURCES = ("builtin", "file", "x", "environment")
_OF_ROWS = (
    *("target", "inputs", "features", "labels", "shape", "extent", "window", "horizon"),
    *("group", "time", "split_by"),
)
