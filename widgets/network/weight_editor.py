"""A bar under the canvas for setting one weight by hand, or silencing its neuron."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.experiments import editing, layer_edits
from engine.experiments.editing import WeightAddress
from engine.training.run import Run
from widgets.network.weight_names import weight_name, weight_names
from widgets.toolkit.controls import Choice, Tick, button
from widgets.toolkit.layout import grow, row
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import tip


class WeightEditor(QWidget):
    edited = Signal(object)

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self.which = Choice(
            "Weight", "You can also click an edge for its weight, or a neuron for its bias."
        )
        value_tip = tip("Its value", "The result changes at once, and training goes on from there.")
        self.value = ValueSlider(
            "Value", value_tip, [n / 10 for n in range(-60, 61)], one_line=True
        )
        self.value.box.setFixedWidth(62)
        self.silence = Tick(
            "Silence",
            tip("Silence this neuron", "Hold its output at zero, to see what it was doing."),
        )
        self.setLayout(
            row(
                grow(self.which),
                grow(self.value),
                self.silence,
                button("Done", "Close this bar.", self.hide, "small"),
                spacing=10,
            )
        )
        self.which.chosen.connect(lambda: self.show_run(self._run))
        self.value.chosen.connect(
            lambda value: self.edited.emit(lambda e: editing.set_weight(e, self.which.value, value))
        )
        self.silence.clicked.connect(self._silence)
        self.hide()

    def open(self, address: WeightAddress) -> None:
        setup = self._run.setup
        self.which.set_options(
            weight_names(setup, address.layer) | {address: weight_name(setup, address)}
        )
        self.which.show_value(address)
        self.show()
        self.show_run(self._run)

    def show_run(self, run: Run) -> None:
        old, self._run = self._run.setup.architecture, run
        if self.isHidden():
            return
        if old.parameter_shapes != run.setup.architecture.parameter_shapes:
            self.hide()
            return
        address, layers = self.which.value, run.experiment.unrolled.layers
        if not self.value.box.hasFocus():
            self.value.show_value(float(run.weights()[address.layer][address.name][address.index]))
        silenced = (
            getattr(layers[address.layer], "silenced", None)
            if address.layer < len(layers) and layers[address.layer].edges
            else None
        )
        self.silence.setEnabled(silenced is not None)
        self.silence.setChecked(address.index[0] in (silenced or ()))

    def _silence(self) -> None:
        address, silent = self.which.value, self.silence.isChecked()
        self.edited.emit(
            lambda e: layer_edits.silence(e, address.layer, address.index[0], silent=silent)
        )
