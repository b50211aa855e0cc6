"""The choice among the methods that bring their own networks, and the chosen one's settings."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.classical.method import MethodSettings
from engine.experiments import editing
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.experiments.methods import METHODS
from engine.grouping.method import GroupingMethod
from engine.training.setup import Setup
from widgets.toolkit.controls import Choice
from widgets.toolkit.forms import SettingsForm, field_tip, two_columns
from widgets.toolkit.layout import column, holder, titled
from widgets.toolkit.text import label, tip


class MethodTab(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._sheets: dict[str, tuple[QWidget, Choice, SettingsForm]] = {}  # built when needed
        self._about = label(style="muted", wrap=True)
        self._kind, self._layout = "", column(self._about, None, spacing=6)
        self.setLayout(self._layout)

    @property
    def choice(self) -> Choice:
        return self._sheets[self._kind][1]

    @property
    def form(self) -> SettingsForm:
        return self._sheets[self._kind][2]

    def show_setup(self, setup: Setup) -> None:
        method = setup.experiment.method
        if method.kind not in self._sheets:
            self._build(setup)
        self._kind = method.kind
        self._about.setText(method.help)
        self._about.setVisible(not method.is_network)
        for kind in sorted(self._sheets, key=lambda kind: kind == method.kind):  # Hide first.
            self._sheets[kind][0].setVisible(kind == method.kind)
        self.choice.show_value(method.kind)
        for name, each in _rivals(method).items():
            reason = each.refusal(setup.dataset)
            why = f"{each.title} {reason}." if reason else ""
            self.choice.explain(name, tip(each.title, each.help, why), enabled=not reason)
        self.form.show_settings(method)
        for key, control in self.form.controls.items():
            control.setEnabled(not (reason := method.reason_unused(key, setup.dataset)))
            control.setToolTip(field_tip(type(method), key, reason))

    def _build(self, setup: Setup) -> None:
        kind = type(setup.experiment.method)
        rivals = _rivals(setup.experiment.method)
        titles = {name: each.title for name, each in rivals.items()}
        choice = Choice(
            "Method", "Each has a network of its own, and starts again.", options=titles
        )
        choice.chosen.connect(lambda name: self.edited.emit(lambda e: _use(e, rivals[name])))
        keys = [key for key, field in kind.model_fields.items() if field.title]
        form = SettingsForm(kind, sorted(keys, key=lambda key: key in kind.lesser))
        form.changed.connect(
            lambda key, value: self.edited.emit(
                lambda e: editing.change(e, "method", **{key: value})
            )
        )
        sheet = holder(two_columns([titled(choice), *form.widgets]))
        self._sheets[setup.experiment.method.kind] = sheet, choice, form
        self._layout.insertWidget(0, sheet)


def _rivals(method: MethodSettings) -> dict[str, MethodSettings]:
    return {name: each for name, each in METHODS.items() if each.trainer == method.trainer}


def _use(experiment: Experiment, method: MethodSettings) -> Edit:
    if method.kind == (old := experiment.method).kind:
        return Edit(experiment, "")
    if isinstance(old, GroupingMethod):
        method = method.changed(groups=old.groups)
    return editing.use_method(experiment, method)
