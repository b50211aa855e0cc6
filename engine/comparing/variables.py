"""The settings that are worth varying, each with some telling values to start from."""

from typing import Any

from engine.common.settings import field_schemas
from engine.data.builtin import BUILTIN
from engine.experiments.keys import sections
from engine.experiments.methods import METHODS
from engine.heads.choosing import loss_refusal
from engine.heads.tokens import UNSUITED_TO_TEXT
from engine.networks.blocks import written_layers
from engine.networks.losses import LOSSES
from engine.training.methods import unused_keys
from engine.training.setup import Setup

_PENALTIES = (0, 0.0001, 0.001, 0.01, 0.1)
_WIDTHS, _WIDTHS_FOR_HEADS = (1, 2, 4, 8, 16, 32), (8, 16, 32, 64)
_USUAL: dict[str, tuple[Any, ...]] = {
    "learning_rate": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3),
    "optimizer": ("sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"),
    "activation": ("tanh", "relu", "sigmoid", "gelu", "sine", "linear"),
    "batch_size": (1, 8, 32, 128, "all"),
    "weight_decay": (0, 0.001, 0.01, 0.1, 1),
    "l1": _PENALTIES,
    "l2": _PENALTIES,
    "momentum": (0, 0.5, 0.8, 0.9, 0.99),
    "epochs": (10, 30, 100, 300, 1000),
    "class_weights": ("equal", "balanced"),
    "units": _WIDTHS,
    "filters": _WIDTHS,
    "rate": (0, 0.1, 0.3, 0.5),
    "data.noise": (0, 0.05, 0.1, 0.2, 0.4),
    "points": (50, 100, 200, 400, 800),
    "drop_connect": (0, 0.1, 0.3, 0.5),
    "groups": (2, 3, 4, 5, 6, 8),
    "states": (1, 2, 3, 4, 8),
    "window": (2, 6, 12, 24, 48),
}


def variables(setup: Setup) -> dict[str, tuple[Any, ...]]:
    """Values to try for each key, with the keys that are likeliest to matter first."""
    experiment = setup.experiment
    generator_settings = (
        BUILTIN[experiment.data.builtin].generator_settings if experiment.data.builtin else {}
    )
    data_keys = {
        "scaling",
        *["coding"] * bool(experiment.data.file),
        *generator_settings,
        *["window"] * bool(setup.dataset.problem.series),
    }
    data_keys = set() if setup.dataset.problem.text or experiment.data.environment else data_keys
    found = {f"training.{key}": _USUAL[key] for key in ("learning_rate", "optimizer")}
    for key in ("units", "activation"):
        # A transformer's own dense layers have no settings.
        is_written = any(hasattr(layer, key) for _, layer in written_layers(experiment.layers))
        if is_written and sum(hasattr(layer, key) for layer in experiment.unrolled.layers) > 1:
            found[f"layers.*.{key}"] = _USUAL[key]
    for start, section in sorted(sections(experiment).items(), key=lambda item: item[0] == "data"):
        for key, field in type(section).model_fields.items():
            is_offered = key in data_keys if start == "data" else field.title or key in _USUAL
            if is_offered and start != "output":
                schema = field_schemas(type(section))[key]
                listed = _USUAL.get(f"{start}.{key}") or _USUAL.get(key)
                usual = () if "stops" in schema and start != "method" else listed
                found[f"{start}.{key}"] = usual or _around(schema, getattr(section, key))
    if "components" in setup.ends.settings:
        found["output.components"] = (1, 2, 3, 5, 8)
    if setup.predicts:
        found["training.loss"] = tuple(
            name
            for name, loss in LOSSES.items()
            if not loss_refusal(loss, setup.dataset.task, setup.dataset.targets)
        )
    if experiment.method.brings_network:
        rivals = (
            kind
            for kind, each in METHODS.items()
            if each.trainer == experiment.method.trainer and each.applies_to(setup.dataset)
        )
        own = {key: values for key, values in found.items() if key.startswith("method.")}
        found = {"method.kind": tuple(rivals)} | own | found
    if any(layer.kind == "attention" for layer in experiment.unrolled.layers):
        found |= {key: _WIDTHS_FOR_HEADS for key in found if key.endswith(".units")}
    offered = {k: v for k, v in found.items() if len(v) > 1 and _suits(setup, k)}
    return offered | {"seed": tuple(range(6))}


def _suits(setup: Setup, key: str) -> bool:
    form, name = setup.dataset.problem.text, key.rpartition(".")[2]
    if key.startswith("training.") and name in unused_keys(setup.experiment):
        return False
    if name == "side":
        return bool(form and form.has_source)
    return not (form and name in UNSUITED_TO_TEXT)


def _around(schema: dict[str, Any], value: Any) -> tuple[Any, ...]:
    if stops := schema.get("stops"):
        return tuple(stops[:: -(-len(stops) // 5)])
    if "enum" in schema:
        return tuple(schema["enum"][:6])
    if schema.get("type") not in ("number", "integer"):
        return (False, True)
    if schema["type"] == "integer":
        near = [value // 2, value, 2 * value] if value else [0, 10, 100]
    else:
        near = [value / 10, value, 3 * value] if value else [0, 0.01, 0.1]
    return tuple(v for v in near if schema.get("minimum", 1e-6) <= v <= schema.get("maximum", 0.99))
