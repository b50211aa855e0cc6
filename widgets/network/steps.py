"""A text's cards: the input has a box for each token, and the output one for each prediction."""

import numpy as np

from engine.data.text.form import UNSCORED
from engine.views.showcase import TextShowcase
from widgets.charts import colours
from widgets.charts.spans import chance_text, plain
from widgets.network.columns import StepSymbols
from widgets.network.pictures import Pictures

_CONTEXT = 12  # tokens that a note quotes


class ShownSteps:
    def __init__(self, showcase: TextShowcase, output_depth: int) -> None:
        self._showcase, self._output = showcase, output_depth
        self._scored = [n for n, each in enumerate(showcase.targets) if each != UNSCORED]
        self._chances = showcase.answer[self._scored]
        self.symbols = StepSymbols(showcase.tokens, self._chances.argmax(axis=1).tolist())

    def figures(self) -> dict[tuple[int, int], str]:
        """The text in each box, by depth and place."""
        labels, predicted = self._showcase.form.labels, self.symbols.predicted
        said = zip(labels(predicted), self._chances.max(axis=1), strict=True)
        return {(0, n): name for n, name in enumerate(labels(self.symbols.given))} | {
            (self._output, n): f"{name}  {chance:.0%}" for n, (name, chance) in enumerate(said)
        }

    def pictures(self) -> Pictures:
        """A prediction that is right is tinted, the more strongly the surer it is."""
        is_right = np.take(self._showcase.targets, self._scored) == self.symbols.predicted
        tints = colours.shade_pixels(is_right * (0.3 + 0.7 * self._chances.max(axis=1)), 0.5)
        return {(self._output, n): colours.image(tints[None, n : n + 1]) for n in range(len(tints))}

    def describe(self, depth: int, place: int) -> list[str]:
        form, tokens = self._showcase.form, self._showcase.tokens
        if not depth:
            (name,), symbols = form.labels(tokens[place : place + 1]), len(form.symbols)
            return [f"Token {place + 1}: “{name}”", f"Symbol {tokens[place] + 1} of {symbols:,}"]
        step, chances = self._scored[place], self._chances[place]
        before = plain(form, tokens[: step + 1][-_CONTEXT:]).replace("\n", "↵")
        said, true = self.symbols.predicted[place], self._showcase.targets[step]
        return [
            f"After “{before}”",
            *(
                f"{what} “{form.labels([symbol])[0]}” ({chance_text(chances[symbol])})"
                for what, symbol in (("It expects", said), ("Next came", true))
            ),
        ]
