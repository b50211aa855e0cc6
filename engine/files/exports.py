"""Taking a run out of the program. The ending of the file's name chooses the form."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.files.members import named_arrays
from engine.files.onnx_export import onnx_model
from engine.files.outputs import Kind
from engine.files.preset import preset_text
from engine.files.pytorch_export import pytorch_data, pytorch_script
from engine.files.saved_model import model_content
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor
from engine.pretrained.exporting import backbone_arrays
from engine.training.run import Run


@dataclass(frozen=True)
class Export:
    """It is made either of the model alone, or of the whole run."""

    title: str
    help: str
    kind: Kind
    of_model: Callable[[Predictor], bytes] | None = None
    of_run: Callable[[Run, Path], list[bytes]] | None = None  # the content of each of `files`
    companion: tuple[str, Kind] | None = None  # the ending of a second file, after the same stem
    needs_network: bool = False  # one that learns live
    needs_answers: bool = False  # for rows, which a generator does not give

    def files(self, path: Path) -> dict[Path, Kind]:
        if self.companion is None:
            return {path: self.kind}
        return {path: self.kind, path.with_name(path.stem + self.companion[0]): self.companion[1]}


def _weights(model: Predictor) -> bytes:
    assert isinstance(model, NetworkModel)
    content, backbone = io.BytesIO(), model.signature.inputs.backbone
    arrays = dict(named_arrays(model.weights)) | (backbone_arrays(backbone) if backbone else {})
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()


def _script(run: Run, path: Path) -> list[bytes]:
    _, data_path = EXPORTS[".py"].files(path)
    return [pytorch_script(run, data_path.name).encode(), pytorch_data(run)]


def _history(run: Run, _: Path) -> list[bytes]:
    from engine.files.spreadsheet import csv_text

    history = run.state.history
    curves = [
        np.where(history.is_measured(name), curve.astype(np.float32).astype(str), "")
        for name, curve in history.curves.items()
    ]
    rows = zip(map(str, history.epochs), *curves, strict=True)
    return [csv_text([["epoch", *history.curves], *rows]).encode()]


EXPORTS = {
    ".nnp": Export(
        "Model without its data",
        "For others to predict with. It holds the names and ranges of the columns, and no rows, "
        "unless it is nearest neighbours or a kernel SVM.",
        Kind.MODEL,
        of_model=model_content,
    ),
    ".onnx": Export(
        "ONNX model",
        "Takes raw values and gives predictions, in any program that runs ONNX.",
        Kind.ONNX,
        of_model=onnx_model,
    ),
    ".py": Export(
        "PyTorch script",
        "The same network and training as code, with the weights inside. The data goes into a "
        "second file beside it.",
        Kind.SCRIPT,
        of_run=_script,
        companion=("-data.npz", Kind.SCRIPT_DATA),
        needs_answers=True,
        needs_network=True,
    ),
    ".npz": Export(
        "Weights for NumPy",
        "Every weight and bias, in PyTorch's shapes.",
        Kind.WEIGHTS,
        of_model=_weights,
        needs_network=True,
    ),
    ".csv": Export(
        "Learning curves",
        "The scores of each epoch, for a spreadsheet.",
        Kind.CURVES,
        of_run=_history,
        needs_network=True,
    ),
    ".toml": Export(
        "Preset",
        "The settings alone, as text.",
        Kind.PRESET,
        of_run=lambda run, path: [preset_text(run.setup, path.parent).encode()],
    ),
}
