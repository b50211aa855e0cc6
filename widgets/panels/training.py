"""How the network is trained, and the settings of the selected layer."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from engine.classical.method import LayerlessMethod
from engine.data.settings import Data
from engine.data.split import VALIDATION
from engine.experiments import editing, layer_edits
from engine.experiments.experiment import Output
from engine.experiments.training import Training
from engine.heads.choosing import loss_refusal
from engine.networks.blocks import Path, written_layers
from engine.networks.layers import Dropout, Layer
from engine.networks.losses import LOSSES
from engine.networks.optimizers import OPTIMIZERS
from engine.training.methods import method_of, unused_keys
from engine.training.setup import Setup
from widgets.panels.method import MethodTab
from widgets.toolkit.controls import button, tab_bar
from widgets.toolkit.forms import (
    SettingsForm,
    catalogue_choice,
    declared_tip,
    field_tip,
    two_columns,
)
from widgets.toolkit.layout import Card, column, holder, row, scrolled, titled
from widgets.toolkit.sliders import ValueSlider, decades
from widgets.toolkit.text import label, tip

_BATCH_SIZES = (1, 2, 4, 8, 10, 16, 32, 64, 128, 256, 512, math.inf)
_DECAY_TITLES = {"weight_decay": "Weight decay ⇄", "l2": "L2 penalty ⇄"}


_FURTHER = {
    "More": (
        "Starting weights, scaling, coding, momentum and the L1 penalty, and then two more tabs.",
        ("init", "momentum", "l1", "shuffle", "train_biases"),
    ),
    "Schedule": (
        "How the rate rises and falls, gradient clipping, input noise and the order of rows.",
        (
            "schedule",
            "schedule_by",
            "schedule_epochs",
            "schedule_factor",
            "rate_warm_up",
            "clip",
            "input_noise",
            "hardest_first",
        ),
    ),
    "Stop": (
        "When training stops by itself, and which weights it keeps.",
        ("epochs", "keep", "patience", "target_loss", "min_gradient", "min_change"),
    ),
}
_METHOD_TAB, _TRAINING_TAB = 0, 1
_MORE_TAB = 3  # The tabs after this one show only while it or one of them is open.
_SCHEDULE_TAB = 4


class BasicTraining(QWidget):
    """The six settings of the first screen."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._decay_key, self._training = "weight_decay", Training()
        self.loss, self.optimizer = (
            catalogue_choice(Training, key) for key in ("loss", "optimizer")
        )
        self.rate = ValueSlider(
            "Learning rate", field_tip(Training, "learning_rate"), decades(-4, 1)
        )
        self.batch = ValueSlider(
            "Batch size", field_tip(Training, "batch_size"), _BATCH_SIZES, {math.inf: "all"}
        )
        self.decay = ValueSlider("Weight decay", "", [0, *decades(-5, 1, (1, 3))], {0: "off"})
        switch_tip = tip(
            "Switch the kind of decay",
            "Decoupled decay shrinks the weights directly, as AdamW does. The L2 penalty is added "
            "to the loss, as in the textbooks. With plain SGD they are the same.",
        )
        self.decay_switch = button("", switch_tip, self._switch_decay, "link")
        self.decay.replace_title(self.decay_switch)
        self.dropout = ValueSlider("Dropout", "", [n / 20 for n in range(17)], {0: "off"})

        self.named: dict[str, QWidget] = {
            "training.loss": titled(self.loss),
            "training.optimizer": titled(self.optimizer),
            "training.learning_rate": self.rate,
            "training.batch_size": self.batch,
            "training.weight_decay": self.decay,
            "layers.dropout": self.dropout,
        }
        self.setLayout(column(two_columns(self.named.values()), None))

        self.loss.chosen.connect(lambda name: self._change(loss=name))
        self.optimizer.chosen.connect(lambda name: self._change(optimizer=name))
        self.rate.chosen.connect(lambda rate: self._change(learning_rate=rate))
        self.batch.chosen.connect(
            lambda size: self._change(batch_size="all" if size == math.inf else round(size))
        )
        self.decay.chosen.connect(lambda strength: self._change(**{self._decay_key: strength}))
        self.dropout.chosen.connect(
            lambda rate: self.edited.emit(lambda e: layer_edits.set_dropout(e, rate))
        )

    def show_setup(self, setup: Setup) -> None:
        self._training = training = setup.experiment.training
        self._show_loss(setup)
        for name, optimizer in OPTIMIZERS.items():
            trial = setup.experiment.changed(training=training.changed(optimizer=name))
            reason = method_of(trial).refusal(
                setup if setup.predicts else Setup(trial, setup.dataset)
            )
            self.optimizer.explain(name, declared_tip(optimizer, reason), enabled=not reason)
        for slider in (self.rate, self.batch):
            slider.setEnabled(OPTIMIZERS[training.optimizer].is_stepwise)
        if "batch_size" in unused_keys(setup.experiment):
            self.batch.setEnabled(False)
        self.optimizer.show_value(training.optimizer)
        self.rate.show_value(training.rate)
        self.batch.show_value(math.inf if training.batch_size == "all" else training.batch_size)
        if bool(training.l2) != bool(training.weight_decay):
            self._decay_key = "l2" if training.l2 else "weight_decay"
        self._show_decay()
        layers = setup.experiment.unrolled.layers
        self.dropout.show_value(
            max((getattr(each, each.main_setting) for each in layers if each.drops), default=0)
        )
        self.dropout.setEnabled(bool(layers))
        effect = (
            "This sets every dropout layer, and adds one after each hidden layer if there is none."
        )
        self.dropout.setToolTip(
            declared_tip(Dropout(), effect if layers else "Add a hidden layer first.")
        )

    def _show_loss(self, setup: Setup) -> None:
        self.loss.setEnabled(setup.predicts)
        self.loss.setPlaceholderText("The method's own")
        self.loss.show_value(setup.head.loss.name if setup.predicts else None)
        for name, loss in LOSSES.items() if setup.predicts else ():
            reason = loss_refusal(loss, setup.dataset.task, setup.dataset.targets)
            self.loss.explain(name, declared_tip(loss, reason), enabled=not reason)

    def _show_decay(self) -> None:
        self.decay_switch.setText(_DECAY_TITLES[self._decay_key])
        self.decay.setToolTip(field_tip(Training, self._decay_key))
        self.decay.show_value(getattr(self._training, self._decay_key))

    def _switch_decay(self) -> None:
        old, new = sorted(_DECAY_TITLES, key=lambda key: key != self._decay_key)
        self._decay_key = new
        if (strength := getattr(self._training, old)) and not getattr(self._training, new):
            self._change(**{new: strength, old: 0.0})
        self._show_decay()

    def _change(self, **changes: Any) -> None:
        self.edited.emit(lambda experiment: editing.change(experiment, "training", **changes))


class TrainingPanel(Card):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._selected: Path = ()
        self._has_layers = True
        self.basic, self.method, self._has_method = BasicTraining(), MethodTab(), False
        self.basic.edited.connect(self.edited)
        self.method.edited.connect(self.edited)
        self._forms = {title: SettingsForm(Training, keys) for title, (_, keys) in _FURTHER.items()}
        for form in self._forms.values():
            form.changed.connect(self._changer("training"))
        self.controls = {
            key: each for form in self._forms.values() for key, each in form.controls.items()
        }
        self._scaling = SettingsForm(Data, ("scaling", "coding"))
        self._scaling.changed.connect(self._changer("data"))
        (init, *sliders, shuffle, biases), *others = (form.widgets for form in self._forms.values())
        scaling, coding = self._scaling.widgets
        more = init, scaling, *sliders, holder(column(shuffle, biases, spacing=0)), coding
        further = [holder(column(two_columns(widgets), None)) for widgets in (more, *others)]
        self._output_form = SettingsForm(Output)
        self._output_form.changed.connect(self._changer("output"))
        self.layer_forms: dict[str, SettingsForm] = {}  # built when first needed
        self._sheets = {self._output_form: holder(two_columns(self._output_form.widgets))}
        self._layer_help = label(style="muted", wrap=True)
        self._layer_page = layer_page = column(
            *self._sheets.values(), self._layer_help, None, spacing=10
        )

        self.tabs = tab_bar(
            {
                "Method": "Which method it is, and that method's own settings.",
                "Training": "The main settings. Changing one takes effect at once, even mid-run.",
                "Layer": "The settings of the layer that is selected in the network.",
                **{title: help for title, (help, _) in _FURTHER.items()},
            }
        )
        self._pages = pages = QStackedWidget()
        for page in (self.method, self.basic, scrolled(holder(layer_page)), *further):
            pages.addWidget(page)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.tabs.currentChanged.connect(self._unfold)
        self.tabs.setCurrentIndex(_TRAINING_TAB)
        self.fill(row(self.tabs, None), pages, spacing=8)

    def show_setup(self, setup: Setup, selected: Path | None) -> None:
        """Show the settings. `selected` is a layer's path, with the output layer last."""
        experiment = setup.experiment
        self.basic.show_setup(setup)
        self._show_method(setup)
        for form in self._forms.values():
            form.show_settings(experiment.training)
        for key, control in self.controls.items():
            control.setEnabled(key not in unused_keys(experiment))
        for key in ("schedule_by", "schedule_epochs", "schedule_factor"):
            self.controls[key].setEnabled(experiment.training.schedule != "constant")
        self.controls["patience"].setEnabled(len(setup.dataset.rows(VALIDATION)) > 0)
        self.controls["momentum"].setEnabled(
            OPTIMIZERS[experiment.training.optimizer].uses_momentum
        )
        self._scaling.show_settings(experiment.data)
        self._scaling.widgets[0].setEnabled(not experiment.data.environment)
        self._scaling.widgets[1].setVisible(
            bool(experiment.data.file) and not setup.dataset.is_shaped and setup.predicts
        )

        shown, text = None, "Click a layer in the network to see its settings."
        if selected == (len(experiment.layers),):
            shown, text = self._output_form, "The output layer's width follows from the data."
            shown.show_settings(experiment.output)
            shown.controls["components"].setVisible("components" in setup.ends.settings)
            fixed = setup.ends.fixed_activation
            shown.widgets[0].setVisible(not fixed)
            if fixed and setup.predicts and not setup.head.gives_distribution:
                text += f" This loss brings its own {fixed}."
        elif selected:  # A residual block's add is written nowhere, and has the block's settings.
            layers = dict(written_layers(experiment.layers))
            self._selected = selected if selected in layers else selected[:-1]
            layer = layers[self._selected]
            shown = self._form_for(layer)
            text = f"{layer.title}: {layer.formula}\n{layer.help}"
            shown.show_settings(layer)
        for form, sheet in self._sheets.items():
            sheet.setVisible(form is shown)
        self._layer_help.setText(text)

    def named_controls(self) -> Iterator[tuple[str, QWidget]]:
        """Each control, with the name that a preset knows it by."""
        yield from self.basic.named.items()
        yield "method", self.method
        for widget in self._scaling.widgets:
            yield "data.scaling", widget
        for form in self._forms.values():
            for key, widget in zip(form.controls, form.widgets, strict=True):
                yield f"training.{'schedule' if key.startswith('schedule') else key}", widget

    def show_first_tab(self) -> None:
        self.tabs.setCurrentIndex(_METHOD_TAB if self._has_method else _TRAINING_TAB)

    def reveal(self, control: QWidget) -> None:
        for index in range(self._pages.count()):
            if (page := self._pages.widget(index)) and page.isAncestorOf(control):
                self.tabs.setCurrentIndex(index)

    def _show_method(self, setup: Setup) -> None:
        method = setup.experiment.method
        had = self._has_method, self._has_layers
        self._has_method, self._has_layers = (
            method.brings_network,
            not isinstance(method, LayerlessMethod),
        )
        if self._has_method:
            self.method.show_setup(setup)
        if had != (self._has_method, self._has_layers):
            for index in range(_MORE_TAB):
                self.tabs.setTabVisible(index, True)
            self.tabs.setCurrentIndex(_METHOD_TAB if self._has_method else _TRAINING_TAB)
            self._unfold(self.tabs.currentIndex())

    def _unfold(self, tab: int) -> None:
        is_unfolded, has_layers = tab >= _MORE_TAB, self._has_layers
        has_method = self._has_method and not (is_unfolded and has_layers)
        wanted = has_method, has_layers, has_layers, True, is_unfolded and has_layers, is_unfolded
        for index, is_wanted in enumerate(wanted):
            if self.tabs.isTabVisible(index) != is_wanted:
                self.tabs.setTabVisible(index, is_wanted)
        self.tabs.updateGeometry()
        # The tallest page makes room for itself only while it is open.
        policy = (
            QSizePolicy.Policy.Preferred if tab == _SCHEDULE_TAB else QSizePolicy.Policy.Ignored
        )
        if page := self._pages.widget(_SCHEDULE_TAB):
            page.setSizePolicy(policy, policy)

    def _form_for(self, layer: Layer) -> SettingsForm:
        if layer.kind not in self.layer_forms:
            self.layer_forms[layer.kind] = form = SettingsForm(type(layer))
            form.changed.connect(self._change_layer)
            self._sheets[form] = holder(two_columns(form.widgets))
            self._layer_page.insertWidget(0, self._sheets[form])
        return self.layer_forms[layer.kind]

    def _changer(self, section: str) -> Callable[[str, object], None]:
        return lambda key, value: self.edited.emit(
            lambda e: editing.change(e, section, **{key: value})
        )

    def _change_layer(self, key: str, value: object) -> None:
        self.edited.emit(lambda e: layer_edits.change_layer(e, self._selected, **{key: value}))
