"""Forms built from the declarations of settings: their titles, descriptions, choices and ranges."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.common.settings import Schema, Settings, field_schemas
from engine.networks.activations import ACTIVATIONS
from engine.networks.initialisers import INITIALISERS
from engine.networks.losses import LOSSES
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.schedules import SCHEDULES
from widgets.toolkit.controls import Choice, Tick
from widgets.toolkit.layout import grid, titled
from widgets.toolkit.sliders import ValueSlider, decades
from widgets.toolkit.text import tip


class Declared(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def formula(self) -> str: ...
    @property
    def help(self) -> str: ...


_CATALOGUES: dict[str, Mapping[str, Declared]] = {
    "activation": ACTIVATIONS,
    "init": INITIALISERS,
    "loss": LOSSES,
    "optimizer": OPTIMIZERS,
    "schedule": SCHEDULES,
}
_COUNTS = (*range(1, 9), 10, 12, 16, 20, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024)
_SHARES = (*(n / 20 for n in range(20)), 0.99)


def declared_tip(entry: Declared, *more: str) -> str:
    return tip(entry.title, entry.formula, entry.help, *more)


def field_tip(kind: type[Settings], key: str, *more: str) -> str:
    field = kind.model_fields[key]
    return tip(field.title or key, field.description or "", *more)


def field_choice(kind: type[Settings], key: str, options: Mapping[Any, str]) -> Choice:
    field = kind.model_fields[key]
    return Choice(field.title or key, field.description or "", options=options)


def catalogue_choice(kind: type[Settings], key: str, names: Sequence[str] = ()) -> Choice:
    """A drop-down list of names, with a tooltip for each that has a declaration."""
    catalogue = _CATALOGUES.get(key, {})
    titles = {
        n: catalogue[n].title if n in catalogue else n.capitalize() for n in names or catalogue
    }
    choice = field_choice(kind, key, titles)
    for name in catalogue:
        choice.explain(name, declared_tip(catalogue[name]))
    return choice


class SettingsForm(QObject):
    """Controls for settings, which the owner lays out. By default, one for each titled field."""

    changed = Signal(str, object)

    def __init__(self, kind: type[Settings], keys: Sequence[str] = ()) -> None:
        super().__init__()
        self.controls: dict[str, Choice | ValueSlider | Tick] = {}
        schemas = field_schemas(kind)
        keys = keys or [key for key, field in kind.model_fields.items() if field.title]
        self.widgets = [self._control(kind, key, schemas[key]) for key in keys]

    def show_settings(self, settings: Settings) -> None:
        for key, control in self.controls.items():
            control.show_value(getattr(settings, key))

    def _control(self, kind: type[Settings], key: str, schema: Schema) -> QWidget:
        title, tooltip = schema["title"], field_tip(kind, key)

        def report(value: Any) -> None:
            self.changed.emit(key, round(value) if schema.get("type") == "integer" else value)

        if "enum" in schema:
            self.controls[key] = choice = catalogue_choice(kind, key, schema["enum"])
            choice.chosen.connect(report)
            return titled(choice)
        if schema["type"] == "boolean":
            self.controls[key] = tick = Tick(title, tooltip)
            tick.chosen.connect(report)
            return tick
        self.controls[key] = slider = ValueSlider(
            title, tooltip, _round_values(schema), {0: "off"} if "0 is off" in tooltip else None
        )
        slider.chosen.connect(report)
        return slider


def two_columns(controls: Iterable[QWidget]) -> QGridLayout:
    return grid(controls, 2, (14, 8))


def _round_values(schema: Schema) -> Sequence[float]:
    if "stops" in schema:
        return list(schema["stops"])
    if schema["type"] == "integer":
        values = [0, *decades(0, 5)] if schema["maximum"] > 1e6 else _COUNTS
        return [value for value in values if schema["minimum"] <= value <= schema["maximum"]]
    if "exclusiveMinimum" in schema:
        return decades(-3, 3, (1, 3))
    return (
        _SHARES
        if schema.get("exclusiveMaximum") == 1
        else [0, *decades(-6, 0 if schema["maximum"] <= 1 else 1, (1, 3))]
    )
