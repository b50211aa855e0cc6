"""The controls of the cut-off between two classes, and what it costs beside the usual one."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.analysis.cut_offs import CutOffs
from engine.experiments import editing
from engine.experiments.decision import USUAL_CUT_OFF, Decision
from engine.training.run import Run
from widgets.toolkit.controls import button
from widgets.toolkit.forms import field_tip
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.sliders import ValueSlider, decades
from widgets.toolkit.text import ElidedLabel, set_style, tip
from widgets.toolkit.wording import class_name, number

_WHERE_USED = "Used in this matrix and accuracy, in Predict and by ONNX. Other scores use 0.5."
_CORRECTED = "Class weights tilt the probabilities, and this cut-off allows for that."


class CutOffControls(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._decision = Decision()
        self._validation: CutOffs | None = None
        self.cut_off = ValueSlider(
            "Cut-off", field_tip(Decision, "cut_off"), [n / 100 for n in range(101)]
        )
        self.cut_off.chosen.connect(self.choose)
        self.costs = {
            key: ValueSlider(Decision.model_fields[key].title or key, "", decades(0, 3))
            for key in ("miss_cost", "false_alarm_cost")
        }
        for key, slider in self.costs.items():
            slider.chosen.connect(functools.partial(self._set_cost, key))
        self.from_costs = button(
            "From the costs",
            tip(
                "From the costs", "The cheapest cut-off in the long run, if probabilities are true."
            ),
            self._follow_costs,
            "small",
        )
        self.cheapest = button(
            "Cheapest on validation rows",
            tip(
                "Cheapest on validation rows",
                "Try every cut-off on the validation rows. Their cost then flatters it a little, "
                "and the test rows give a fair one.",
            ),
            self._choose_cheapest,
            "small",
        )
        self.cost, self.note = ElidedLabel(), ElidedLabel("muted")
        sliders = row(*map(grow, (self.cut_off, *self.costs.values())), spacing=14)
        outcome = row(grow(self.cost), self.from_costs, self.cheapest)
        self.setLayout(column(sliders, outcome, self.note, spacing=3))

    def show_run(self, run: Run) -> None:
        """For a run with two classes."""
        self._decision = decision = run.setup.decision
        self.cut_off.show_value(decision.cut_off_in_use)
        first, second = map(class_name, run.dataset.targets.classes)
        errors = f"{second} taken for {first}", f"{first} taken for {second}"
        for (key, slider), error in zip(self.costs.items(), errors, strict=True):
            slider.show_value(getattr(decision, key))
            slider.setToolTip(field_tip(Decision, key, f"Here: {error}."))
        is_set = run.experiment.decision.cut_off is not None
        self.from_costs.setEnabled(is_set)
        doubt = _doubt(run) if decision.has_costs and not is_set else ""
        correction = _CORRECTED if decision != run.experiment.decision else ""
        self.note.setText(doubt or correction or _WHERE_USED)
        self.note.setToolTip(tip("Cut-off", doubt, correction, _WHERE_USED))
        set_style(self.note, "warning" if doubt else "muted")

    def show_costs(self, shown: CutOffs, validation: CutOffs | None) -> None:
        """The cost is that of the rows shown. Only validation rows may choose the cut-off."""
        self._validation, decision = validation, self._decision
        self.cheapest.setEnabled(bool(validation and validation.has_both_classes))
        ours, usual = (
            number(shown.cost_at(each, decision))
            for each in (decision.cut_off_in_use, USUAL_CUT_OFF)
        )
        self.cost.setText(f"Cost a row {ours}, against {usual} at {USUAL_CUT_OFF}")
        self.cost.setToolTip(tip(self.cost.text(), "The errors' costs over the number of rows."))

    def choose(self, cut_off: float) -> None:
        self.edited.emit(lambda experiment: editing.change(experiment, "decision", cut_off=cut_off))

    def _set_cost(self, key: str, cost: float) -> None:
        self.edited.emit(lambda experiment: editing.set_cost(experiment, key, cost))

    def _follow_costs(self) -> None:
        self.edited.emit(lambda experiment: editing.set_cut_off(experiment, None, "from the costs"))

    def _choose_cheapest(self) -> None:
        if self._validation:
            cut_off = self._validation.cheapest(self._decision)
            self.edited.emit(
                lambda experiment: editing.set_cut_off(experiment, cut_off, "from validation rows")
            )


def _doubt(run: Run) -> str:
    """Why the costs' ratio may not give the cheapest cut-off, or nothing."""
    if not run.model().gives_probabilities:
        return "This loss gives no probabilities, so choose the cut-off on the validation rows."
    return ""
