"""What the layers share whose every unit sees the whole input, flattened."""

from engine.common.shapes import Shape
from engine.networks.layers.base import Layer
from engine.networks.tokens import TokenForm


class FlatUnits(Layer):
    main_setting = "units"

    @property
    def flattens(self) -> bool:
        return True

    def tokens_refusal(self, form: TokenForm) -> str:
        return "would see all the steps at once"

    def output_shape(self, shape: Shape) -> Shape:
        return (getattr(self, self.main_setting),)
