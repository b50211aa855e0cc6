"""The transformer block, with the norms before the branches. It unrolls into ordinary layers.

    x ← x + attention(norm(x))
    x ← x + dense(f(dense(norm(x)))), four times as wide in between

In a translation, a block with a side makes these changes only at that side's steps. So blocks for
the source are an encoder. Those for the target then see its output unchanged, and are a decoder.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from engine.common.shapes import SEQUENCE
from engine.networks.layers.activated import ActivationName
from engine.networks.layers.add import Add, Side
from engine.networks.layers.attention import Attention, Heads
from engine.networks.layers.base import Layer
from engine.networks.layers.dense import MAX_UNITS, Dense
from engine.networks.layers.dropout import Dropout
from engine.networks.layers.layer_norm import LayerNorm

_WIDENING = 4


class Transformer(Layer):
    title = "Transformer"
    formula = "x ← x + attention(x);  x ← x + dense(dense(x))"
    help = (
        "Attention passes news between the steps, and two dense layers then work on each. It is as "
        "wide as its input, and unfolds into its layers."
    )
    main_setting, is_pictured, is_common = "repeat", True, False
    takes = (SEQUENCE,)
    folded: ClassVar[bool] = True
    residual: ClassVar[bool] = False  # Its skips are among its parts.

    kind: Literal["transformer"] = "transformer"
    heads: Heads = 4
    repeat: int = Field(
        1, ge=1, le=28, title="Repeat", description="How many such blocks follow one another."
    )
    activation: ActivationName = Field(
        "relu", description="The function that bends the sums of the wide dense layer."
    )
    dropout: float = Field(
        0,
        ge=0,
        lt=1,
        title="Dropout",
        description="The share of each branch's output that is switched off while training.",
    )
    side: Side = Field(
        "both",
        title="Side",
        description="In a translation, the steps that it changes: the source's, as an encoder "
        "does, or the target's, as a decoder does.",
    )
    silenced: tuple[Annotated[int, Field(ge=0)], ...] = Field(
        (), description="Heads whose output is held at zero, counted from 0 through the repeats."
    )

    @property
    def heading(self) -> str:
        return {"source": "Encoder", "target": "Decoder"}.get(self.side, self.title)

    @property
    def caption(self) -> str:
        return f"× {self.repeat}"

    def parts(self, width: int, repeat: int) -> tuple[Layer, ...]:
        """The layers of one of its repeats, on an input of this width."""
        return tuple(self.named_parts(width, repeat).values())

    def named_parts(self, width: int = 1, repeat: int = 0) -> dict[str, Layer]:
        """Its parts by their roles, which stay the same when dropout comes or goes."""
        silenced = tuple(n % self.heads for n in self.silenced if n // self.heads == repeat)
        wide, width = (min(units, MAX_UNITS) for units in (_WIDENING * width, width))
        return {
            "first norm": LayerNorm(),
            **self._branch_end("attention", Attention(heads=self.heads, silenced=silenced)),
            "first skip": Add(inputs=("attention", "input"), side=self.side, name="attended"),
            "second norm": LayerNorm(),
            "wide": Dense(units=wide, activation=self.activation, each_step=True),
            **self._branch_end("dense", Dense(units=width, activation="linear", each_step=True)),
            "second skip": Add(inputs=("dense", "attended"), side=self.side),
        }

    def _branch_end(self, name: str, layer: Layer) -> dict[str, Layer]:
        """The layer and any dropout after it. The skip joins whichever is last by this name."""
        if not self.dropout:
            return {name: layer.changed(name=name)}
        return {name: layer, f"{name} dropout": Dropout(rate=self.dropout, name=name)}
