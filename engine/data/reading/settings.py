"""The settings that say how to read a data file."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from engine.common.settings import Settings
from engine.pretrained.backbones import BackboneName


class Reading(Settings):
    """How to read a data file. What is left out is worked out from the file itself."""

    sheet: str | None = Field(
        None, title="Sheet", description="A workbook's sheet. By default, the first with a table."
    )
    header: bool | None = Field(
        None, title="Header", description="Whether the table's first row names the columns."
    )
    separator: Literal[",", ";", "\t", "|", " "] | None = Field(
        None, title="Separator", description="What stands between cells. A space means any gap."
    )
    decimal: Literal[".", ","] | None = Field(
        None, title="Decimal mark", description="What stands before the fraction of a number."
    )
    encoding: str | None = Field(
        None, title="Encoding", description="The text's encoding, such as utf-8 or cp1252."
    )
    folders: Literal["classes", "parts"] | None = Field(
        None,
        title="Top folders are",
        description="For images in folders that all have the same subfolders: classes, or the "
        "parts of a split, of which the largest trains. By default their names decide.",
    )
    missing: tuple[str, ...] = Field(
        (), title="Also missing", description="Further spellings of a gap, such as -200."
    )
    categories: tuple[str, ...] = Field(
        (),
        title="As categories",
        description="Columns whose numbers are only codes, such as 1, 2 and 3 for three regions.",
    )
    shape: (
        Annotated[
            tuple[Annotated[int, Field(ge=1, le=20_000)], ...], Field(min_length=2, max_length=3)
        ]
        | None
    ) = Field(
        None,
        title="Each row is",
        description="[steps, channels] makes each row a sequence, and [height, width, channels] an "
        "image. Images from a folder are resized to it.",
    )
    pretrained: BackboneName | None = Field(
        None,
        title="Pretrained network",
        description="A frozen network that image files pass through first, so that the model "
        "learns from its features. It suits photos, and is downloaded once.",
    )

    @model_validator(mode="after")
    def _check_pretrained(self) -> Self:
        if self.pretrained and self.shape:
            raise ValueError("a pretrained network has a size of its own, so leave shape out.")
        return self

    @field_validator("missing", "categories", mode="before")
    @classmethod
    def _spell_out(cls, given: Any) -> Any:
        """Turn a lone value or numbers into a list of text: -200 and [-200] mean ["-200"]."""
        values = given if isinstance(given, tuple) else (given,)
        return tuple(str(each) if type(each) in (int, float) else each for each in values)

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(codecs.lookup(name or "utf-8").name)
        except LookupError:
            raise ValueError(f"“{name}” is not an encoding. Try utf-8 or cp1252.") from None
        return name
