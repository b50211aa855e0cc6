"""A PyTorch script of the same network and training. Users' names enter it only through repr."""

import base64
import io
from collections.abc import Iterator
from pathlib import Path
from string import Template

import numpy as np

from engine.common.shapes import FLAT
from engine.data.split import PART_NAMES
from engine.experiments.training import Training
from engine.files.pytorch_backbone import backbone_code, backbone_data
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.architecture import Architecture
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.schedules import SCHEDULES
from engine.training.run import Run

_VARIATIONAL_CAVEAT = "\nIt has the variational weights' means, and trains without their spreads."


def pytorch_data(run: Run) -> bytes:
    """The encoded rows of each part, with their targets and their weights in the loss."""
    dataset, objective, arrays = run.dataset, run.setup.objective, {}
    for name, rows in _parts(run).items():
        arrays[f"{name}/x"] = dataset.x[rows].reshape(-1, *dataset.shape)
        arrays[f"{name}/t"] = objective.targets[rows]
        weighted = objective.row_weights
        weights = np.ones(len(rows), np.float32) if weighted is None else weighted[rows, 0]
        arrays[f"{name}/w"] = weights / objective.head.over(objective.targets, rows).terms_a_row
    return _packed(arrays | backbone_data(dataset.inputs))


def pytorch_script(run: Run, data_name: str) -> str:
    setup, dataset, training = run.setup, run.dataset, run.experiment.training
    architecture, head = setup.architecture, setup.head
    modules, paces = [], {}
    forward = architecture.tokens.to_pytorch() if architecture.tokens else []
    arrays: dict[str, Array] = {}
    groups = {"start": setup.starting_weights(), "exported": run.weights()}
    for index, (layer, shape) in enumerate(
        zip(architecture.layers, architecture.input_shapes, strict=True)
    ):
        name = "output" if index == len(architecture.layers) - 1 else f"{layer.kind}{index + 1}"
        module, lines = layer.to_pytorch(f"self.{name}", shape)
        if module:
            modules.append(f"self.{name} = {module}")
            paces[name] = layer.pace
        forward += _wiring(architecture, index)
        if layer.flattens and len(shape) > FLAT:
            forward.append("x = x.flatten(1)")
        forward += lines
        if architecture.takes_last_step(index):
            forward.append("x = x[:, :, -1]  # the last step")
        # PyTorch numbers a recurrent module's layers.
        suffix = "_l0" if layer.ends_sequence else ""
        for group, weights in groups.items():
            arrays |= {
                f"{group}/{name}.{key}{suffix}": values
                for key, values in weights[index].items()
                if not layer.spreads or key in ("weight", "bias")
            }

    optimizer = OPTIMIZERS[training.optimizer].pytorch.format(
        arguments="parameters, lr=LEARNING_RATE", momentum=training.momentum
    )
    template = Template(Path(__file__).with_name("pytorch_script.txt").read_text("utf-8"))
    backbone = dataset.inputs.backbone
    return template.substitute(
        dict(training) | head.to_pytorch()._asdict(),
        backbone=backbone_code(backbone, head) if backbone else "",
        entry="predict(sys.argv[1:]) if sys.argv[1:] else main()" if backbone else "main()",
        imports="import sys\n" if backbone else "",
        inputs=f"{dataset.shape}  # channels first"
        if dataset.is_shaped
        else _literal(dataset.inputs.labels),
        targets=_literal(list(head.target_columns)),
        classes=_literal(dataset.targets.exported_classes),
        epochs=run.state.counters.epoch or training.epochs,
        batch_size=setup.batch_size,
        learning_rate=training.rate,
        keep_best=training.keep == "best",
        seed=run.experiment.seed,
        modules="\n".join(8 * " " + line for line in modules),
        forward="\n".join(8 * " " + line for line in forward),
        loss=head.form.pytorch,
        caveat=_VARIATIONAL_CAVEAT if setup.is_variational else "",
        optimizer=f"torch.optim.{optimizer}",
        parts=list(_parts(run)),
        data_name=repr(data_name),
        paces=paces,
        joins=architecture.needs_whole_batch,
        schedule_code=SCHEDULES[training.schedule].pytorch,
        by_batch=training.schedule_by == "batch",
        order=_order(training),
        packed=base64.encodebytes(_packed(arrays)).decode(),
    )


def _wiring(architecture: Architecture, index: int) -> Iterator[str]:
    """The lines that keep x for a later layer, and that make x this layer's input."""
    graph = architecture.graph
    if graph.readers[index] != [index] * len(graph.readers[index]):
        yield f"x{index} = x"
    inputs = ["x" if depth == index else f"x{depth}" for depth in graph.sources[index]]
    if (joined := architecture.layers[index].join_in_pytorch(inputs)) != "x":
        yield f"x = {joined}"


def _parts(run: Run) -> dict[str, Rows]:
    parts = {name: run.dataset.rows(part) for part, name in enumerate(PART_NAMES)}
    return {name: rows for name, rows in parts.items() if len(rows)}


def _packed(arrays: dict[str, Array]) -> bytes:
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **arrays)
    return content.getvalue()


def _order(training: Training) -> str:
    if training.hardest_first:
        return "loss_of(network.eval()(x), t).argsort(descending=True, stable=True)"
    return "torch.randperm(len(x))" if training.shuffle else "torch.arange(len(x))"


def _literal(names: list[str] | list[list[str]]) -> str:
    lines = "".join(f"    {name!r},\n" for name in names)
    return repr(names) if len(repr(names)) < 80 else f"[\n{lines}]"
