"""Taking a run out of the program. The ending of the file's name chooses the form."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.files.onnx_export import onnx_model
from engine.files.preset import preset_text
from engine.files.pytorch_export import pytorch_script
from engine.files.saved_run import named_arrays
from engine.files.spreadsheet import csv_text
from engine.training.run import Run


@dataclass(frozen=True)
class Export:
    title: str
    help: str
    content: Callable[[Run, Path], bytes]


def _weights(run: Run, _: Path) -> bytes:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **dict(named_arrays(run.weights())))
    return content.getvalue()


def _history(run: Run, _: Path) -> bytes:
    history = run.state.history
    curves = [
        np.where(history.is_measured(name), curve.astype(np.float32).astype(str), "")
        for name, curve in history.curves.items()
    ]
    rows = zip(map(str, history.epochs), *curves, strict=True)
    return csv_text([["epoch", *history.curves], *rows]).encode()


EXPORTS = {
    ".onnx": Export(
        "ONNX model",
        "Takes raw values and gives predictions, in any program that runs ONNX.",
        lambda run, _: onnx_model(run),
    ),
    ".py": Export(
        "PyTorch script",
        "The same network and training as code, with the data and the weights inside.",
        lambda run, _: pytorch_script(run).encode(),
    ),
    ".npz": Export("Weights for NumPy", "Every weight and bias, in PyTorch's shapes.", _weights),
    ".csv": Export("Learning curves", "The scores of each epoch, for a spreadsheet.", _history),
    ".toml": Export(
        "Preset",
        "The settings alone, as text.",
        lambda run, path: preset_text(run.setup, path.parent).encode(),
    ),
}
