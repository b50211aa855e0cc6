"""The edits that can be made to an experiment. Each returns an Edit and changes nothing."""

from dataclasses import dataclass, replace
from typing import Any

from engine.classical.method import MethodSettings
from engine.common.errors import InputError
from engine.common.settings import Settings
from engine.common.words import spelled
from engine.data.builtin import BUILTIN, GATES, GENERATED, SHAPES, UNLABELLED
from engine.data.dataset import Dataset
from engine.data.settings import MAX_SEED, Data
from engine.data.table import Table, TaskName
from engine.experiments.completing import left_open
from engine.experiments.decision import Decision
from engine.experiments.experiment import Experiment, Output
from engine.generative.method import GenerativeMethod
from engine.grouping.method import GroupingMethod
from engine.networks.architecture import Architecture
from engine.networks.blocks import each_changed
from engine.networks.layers import Dense
from engine.networks.losses import LOSSES
from engine.networks.optimizers import OPTIMIZERS
from engine.worlds import WORLDS
from engine.worlds.grids import START, USUAL_MAP

_FOR_CLUSTERS = 3000  # points


@dataclass(frozen=True)
class WeightAddress:
    layer: int
    name: str
    index: tuple[int, ...]

    def exists_in(self, architecture: Architecture) -> bool:
        shapes = architecture.parameter_shapes
        shape = shapes[self.layer].get(self.name, ()) if self.layer < len(shapes) else ()
        return len(shape) == len(self.index) and all(
            i < n for i, n in zip(self.index, shape, strict=True)
        )


@dataclass(frozen=True)
class Edit:
    experiment: Experiment
    text: str  # for the Undo menu, and for the mark on the curve
    origins: tuple[int | None, ...] | None = None  # each unrolled layer's old index
    restart: bool = False
    keeps_parts: bool = False  # though the points change, none moves to another part
    adapts: bool = False  # Layers that do not suit another kind of data give way to some that do.
    inherits: int = 0  # Though training starts again, this many layers keep their weights.
    weight: tuple[WeightAddress, float] | None = None  # set by hand
    table: Table | None = None  # the data, if it has been read anew
    gesture: str = ""  # edits of one gesture in quick succession, as from a slider, count as one

    def moves_layers(self, old: Experiment) -> bool:
        return self.origins not in (None, tuple(range(len(old.unrolled.layers))))

    def changes_nothing(self, old: Experiment) -> bool:
        return (
            self.experiment == old
            and not (self.restart or self.weight or self.table)
            and not self.moves_layers(old)
        )


def change(experiment: Experiment, section: str, **changes: Any) -> Edit:
    """Set keys of `data`, `training`, `output`, `method` or `decision`."""
    settings: Settings = getattr(experiment, section)
    if (loss := LOSSES.get(changes.get("loss", ""))) and loss.applies_activation:
        experiment = experiment.changed(output=experiment.output.changed(activation="linear"))
    forgotten = {"parts": None} if "split" in changes else {}
    changed = experiment.changed(**{section: settings.changed(**changes, **forgotten)})
    return Edit(
        changed, describe_changes(settings, changes), gesture=f"{section}.{'+'.join(changes)}"
    )


def use_method(experiment: Experiment, method: MethodSettings) -> Edit:
    text = f"Use {method.in_a_sentence}"
    if method.brings_network:
        return Edit(left_open(experiment, method), text, restart=True)
    return Edit(experiment.changed(method=method), text, adapts=experiment.method.brings_network)


def set_cut_off(experiment: Experiment, cut_off: float | None, origin: str) -> Edit:
    """Set the cut-off in an undo step of its own. With None, it follows the costs."""
    decision = experiment.decision.changed(cut_off=cut_off)
    return Edit(experiment.changed(decision=decision), f"Cut-off {origin}")


def set_cost(experiment: Experiment, key: str, cost: float) -> Edit:
    """Set the cost of one kind of error. The cut-off follows the costs again."""
    edit = change(experiment, "decision", **{key: cost})
    decision = edit.experiment.decision.changed(cut_off=None)
    return replace(edit, experiment=experiment.changed(decision=decision))


def choose_builtin(experiment: Experiment, name: str) -> Edit:
    """Switch to a built-in data set, keeping the sliders, and the features if the inputs match."""
    old, new = experiment.data, BUILTIN[name]
    kept = {
        key: getattr(old, key) for key in ("seed", "points", "noise", "classes", "length", "split")
    }
    has_same_inputs = _generated_inputs(old.builtin) == _generated_inputs(name) != 0
    features = old.features if has_same_inputs else None
    scaling = old.scaling if new.group == "points" else "standard"
    data = Data(builtin=name, features=features, scaling=scaling, **kept)
    if (name in GATES) != (old.builtin in GATES):  # Textbooks use a gate's 0 and 1 as they are.
        data = data.changed(scaling="none" if name in GATES else "standard")
    may_stay = new.group in ("points", "images") and name not in GATES | UNLABELLED
    if may_stay and isinstance(experiment.method, GenerativeMethod | GroupingMethod):
        data = data.changed(task=experiment.method.task, features=None)
    if (name in SHAPES) != (old.builtin in SHAPES):  # Clusters need many points, and tight ones.
        data = data.changed(
            points=_FOR_CLUSTERS if name in SHAPES else Data().points, noise=Data().noise
        )
    training = experiment.training
    has_many = name not in GATES and (name not in GENERATED or old.classes > 2)
    is_bound_to_classes = isinstance(training.class_weights, tuple) or (
        training.loss and LOSSES[training.loss].trains_one_neuron and has_many
    )
    if (
        old.builtin is None
        or (old.task or BUILTIN[old.builtin].task) != new.task
        or is_bound_to_classes
    ):
        experiment = for_other_target(experiment)
    return Edit(
        retitled(experiment, new.title).changed(data=data, decision=Decision()),
        f"Data: {new.title}",
        adapts=True,
    )


def choose_world(experiment: Experiment, name: str, painted: tuple[str, ...] | None = None) -> Edit:
    rows, title = painted if name == "grid" else None, WORLDS[name].title
    data = Data(environment=name, map=rows, seed=experiment.data.seed)
    changed = retitled(for_other_target(experiment), title).changed(data=data)
    return Edit(changed, f"World: {title}", adapts=True)


def paint_cell(experiment: Experiment, cell: int, letter: str) -> Edit:
    """Give one of the grid's cells another ground. The start can be moved, but not covered."""
    rows = experiment.data.map or USUAL_MAP
    letters, width = list("".join(rows)), len(rows[0])
    if letters[cell] in (START, letter):
        return Edit(experiment, "")
    if letter == START:
        letters[letters.index(START)] = "."
    letters[cell] = letter
    painted = ["".join(letters[first : first + width]) for first in range(0, len(letters), width)]
    changed = experiment.changed(data=experiment.data.changed(map=painted))
    return Edit(changed, "Paint the grid", keeps_parts=True, gesture="paint")


def set_reconstruction(experiment: Experiment, *, is_on: bool) -> Edit:
    data = experiment.data.changed(task="reconstruction" if is_on else None)
    text = "Reconstruct the inputs" if is_on else "Predict the target"
    return Edit(for_other_target(experiment).changed(data=data), text, adapts=True)


def set_unsupervised(experiment: Experiment, task: TaskName | None) -> Edit:
    """Generate or find groups, or with None, predict again.

    Data that has nothing to predict then gives way to the first screen's.
    """
    data = experiment.data
    if task:
        scaling = "standard" if data.scaling == "whiten" else data.scaling
        data = data.changed(task=task, features=None, scaling=scaling, window=None, horizon=None)
        data = data.changed(inputs=None) if data.has_columns else data
    else:
        has_target = data.builtin not in SHAPES | UNLABELLED and (data.y or not data.x)
        data = data.changed(task=None, inputs=None) if has_target else Data()
        experiment = experiment if has_target else retitled(experiment, BUILTIN["spirals"].title)
    texts = {"generation": "Generate more like the data", "clustering": "Find groups"}
    text = texts.get(task or "", "Predict the target")
    return Edit(for_other_target(experiment).changed(data=data), text, adapts=True)


def use_grouping(experiment: Experiment, dataset: Dataset, method: GroupingMethod) -> Edit:
    """Find groups by this method, in the columns that are now the inputs."""
    changed = left_open(set_unsupervised(experiment, "clustering").experiment, method)
    data = changed.data.changed(inputs=dataset.input_names)
    return Edit(changed.changed(data=data), f"Use {method.in_a_sentence}", restart=True)


def keep_encoder(
    experiment: Experiment, layers: int, label: str, inputs: tuple[str, ...] | None
) -> Edit:
    """Make the first `layers` layers the start of a classifier. Every row keeps its part."""
    data = experiment.data.changed(task="classification", target=label, inputs=inputs)
    classifier = (*experiment.unrolled.layers[:layers], Dense(units=16, activation="relu"))
    changed = for_other_target(experiment).changed(data=data, layers=classifier)
    return Edit(changed, "Keep the encoder", restart=True, inherits=layers)


def set_weight(experiment: Experiment, address: WeightAddress, value: float) -> Edit:
    if abs(value) > 1e6:
        raise InputError("A weight set by hand must lie within ±1,000,000.")
    return Edit(
        experiment,
        f"Set a {address.name} to {value:g}",
        weight=(address, value),
        gesture=str(address),
    )


def for_other_target(experiment: Experiment) -> Experiment:
    """The experiment without the settings that suit only its present target."""
    training = experiment.training.changed(loss=None, class_weights="equal")
    if not OPTIMIZERS[training.optimizer].is_stepwise:  # It takes only a squared loss.
        training = training.changed(loss="mse")
    return experiment.changed(training=training, output=Output(), decision=Decision())


def reset(experiment: Experiment) -> Edit:
    return Edit(experiment, "Reset", restart=True)


def new_seed(experiment: Experiment) -> Edit:
    """Move to the next seed, and drop any starting weights given, or nothing would change."""
    layers = each_changed(experiment.layers, lambda layer: dict.fromkeys(layer.given_weights))
    output = experiment.output.changed(weights=None, biases=None)
    seed = (experiment.seed + 1) % (MAX_SEED + 1)
    return Edit(experiment.changed(seed=seed, layers=layers, output=output), "New seed")


def retitled(experiment: Experiment, title: str) -> Experiment:
    """The experiment with a new title, for other data. A lesson keeps its own."""
    return (
        experiment
        if experiment.steps
        else experiment.changed(title=title, description="", topic="")
    )


def _generated_inputs(name: str | None) -> int:
    return (
        len(GENERATED[name].table(Data(points=4).generator_settings).columns) - 1
        if name in GENERATED
        else 0
    )


def describe_changes(settings: Settings, changes: dict[str, Any]) -> str:
    fields = type(settings).model_fields
    return ", ".join(
        f"{fields[key].title or key.capitalize()} {spelled(value)}"
        for key, value in changes.items()
    )
