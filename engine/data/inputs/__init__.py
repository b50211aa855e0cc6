"""One file for each way in which a column becomes inputs of a network."""

from typing import Annotated

from pydantic import Field

from engine.data.inputs.base import Input
from engine.data.inputs.category import Category
from engine.data.inputs.moment import Moment
from engine.data.inputs.number import Number, TamedNumber
from engine.data.inputs.ticks import Ticks

__all__ = ["AnyInput", "Category", "Input", "Moment", "Number", "TamedNumber", "Ticks"]

AnyInput = Annotated[Number | TamedNumber | Category | Moment | Ticks, Field(discriminator="kind")]
