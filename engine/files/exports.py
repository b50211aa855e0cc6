"""Taking a run out of the program. The ending of the file's name chooses the form."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.files.preset import preset_text
from engine.files.saved_run import named_arrays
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


EXPORTS = {
    ".npz": Export("Weights for NumPy", "Every weight and bias, in PyTorch's shapes.", _weights),
    ".toml": Export(
        "Preset",
        "The settings alone, as text.",
        lambda run, path: preset_text(run.setup, path.parent).encode(),
    ),
}
