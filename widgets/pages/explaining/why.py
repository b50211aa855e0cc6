"""The page with one row's contributions as a waterfall."""

import functools

from engine.analysis.explaining.outcome import Outcome
from engine.analysis.explaining.shapley import Contributions, Shapley
from engine.common.jobs import Each, Job, Updates
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.experiments.decision import USUAL_CUT_OFF
from engine.views.snapshot import Snapshot
from widgets.charts.waterfall import Step, Waterfall
from widgets.pages.explaining.scenario import Scenario
from widgets.pages.explaining.view import ExplainingView
from widgets.toolkit.layout import column, grow


class WhyView(ExplainingView):
    """How much each column adds to one row's prediction, or takes from it."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.waterfall = Waterfall()
        self.waterfall.setAccessibleName("Contributions")
        self._shapley: Shapley | None = None
        self.setLayout(
            column(self.heading(), self.progress, grow(self.waterfall), self.message, spacing=2)
        )

    def outcomes(self, dataset: Dataset) -> dict[Outcome, str]:
        named = super().outcomes(dataset)
        return {Outcome(): "Predicted class"} | named if dataset.targets.classes else named

    def plan(self, snapshot: Snapshot) -> Job:
        model, known = self.model, self._shapley
        cells, outcome = self.scenario.cells, self.outcome.value

        def job(each: Each) -> Updates:
            is_known = known and known.model is model
            shapley = known if known and is_known else Shapley.of(model, snapshot.run.dataset)
            answer = model.answers(shapley.inputs.encode(cells[None]))[0]
            asked = outcome.settled(shapley.targets, answer, model.decision.cut_off_in_use)
            yield 1, (shapley, cells, shapley.explain(cells, asked))

        return job

    def show_result(self, result: tuple[Shapley, Numbers, Contributions]) -> None:
        self._shapley, cells, found = result
        steps = [
            Step(factor.name, factor.spell(cell), effect)
            for factor, cell, effect in zip(
                self.scenario.factors, cells, found.effects.tolist(), strict=True
            )
        ]
        spell = functools.partial(self.spell, found.outcome)
        self.waterfall.show_steps(found.baseline, steps, self.title_of(found.outcome), spell)
        kind = "Exact" if self._shapley.is_exact else "Sampled"
        self.message.setText(
            f"{self._rule()}{kind} Shapley contributions, from the average of "
            f"{len(self._shapley.background)} training rows. They describe the model, not causes. "
            f"{self.weights_note()}"
        )

    def _rule(self) -> str:
        """A class can be predicted against the odds, which needs saying."""
        if (cut_off := self.model.decision.cut_off_in_use) == USUAL_CUT_OFF:
            return ""
        second = self.model.signature.targets.classes[1]
        return f"“{second}” is predicted above the cut-off of {cut_off:.1%}. "

    def clear(self) -> None:
        self._shapley = None
        self.waterfall.clear()
