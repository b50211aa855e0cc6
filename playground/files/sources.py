"""What a SOURCE names: a shipped preset, a preset file, a saved run or a data file."""

import difflib
import os
import re
from pathlib import Path

from engine.common.errors import InputError, naming
from engine.common.progress import Progress, no_progress
from engine.experiments.experiment import Experiment
from engine.files.preset import read_preset
from engine.files.saved_model import is_model_file, read_model
from engine.files.saved_run import Work, read_work
from engine.files.suffixes import RUN_SUFFIX
from engine.models.predictor import Predictor
from engine.training.run import Run
from engine.training.setup import Setup
from presets import SHIPPED_PRESETS


def expand(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111  (pathlib's raises for an unknown user.)


def locate(source: str) -> Path:
    if re.match(r"(?i)https?://", source):
        raise InputError("Only links to TensorFlow Playground can be opened. Download it first.")
    path = expand(source)
    with naming(path):
        is_file, exists = path.is_file(), path.exists()
    if source in SHIPPED_PRESETS and not is_file:
        return SHIPPED_PRESETS[source]
    if not exists and not path.suffix:
        guess = difflib.get_close_matches(source, SHIPPED_PRESETS, n=1)
        hint = f"Did you mean {guess[0]}?" if guess else "`playground presets` lists them."
        raise InputError(f"“{source}” is neither a file nor a shipped preset. {hint}")
    return path


def read_source(path: Path) -> Work | Predictor | Experiment:
    if path.suffix.lower() != RUN_SUFFIX:
        return read_preset(path)
    return read_model(path) if is_model_file(path) else read_work(path)


def start_preset(experiment: Experiment, path: Path, progress: Progress = no_progress) -> Run:
    """Load a preset's data and start a run. Mistakes that show only now name the preset too."""
    with naming(path):
        return Run.start(Setup.load(experiment, progress))
