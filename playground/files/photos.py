"""Suggesting a pretrained network for photos."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.common.progress import Cancelled
from engine.data.settings import Data
from engine.experiments.suggestion import backbone_for
from playground.common.messages import ask
from playground.common.tasks import run_task
from playground.files.downloading import download


def with_suggested_backbone(window: QWidget, data: Data) -> Data:
    """The settings with a pretrained network if the file holds photos, unless it is declined."""
    title = f"Reading {Path(data.file or '').name}"
    if not (backbone := run_task(window, title, lambda _: backbone_for(data))):
        return data
    if not backbone.is_downloaded:
        question = (
            f"A network needs many thousands of photos to learn to see. {backbone.title} has "
            "already learnt from a million, so with it in front, a few dozen of each class can be "
            f"enough.\n\nIt is {backbone.size / 1e6:.0f} MB, from {backbone.source}, and is kept "
            "for next time. Your photos stay on this computer."
        )
        answers = "Download", "Learn from scratch", "Cancel"
        answer = ask(window, f"Use {backbone.title} for these photos?", question, *answers)
        if answer == "Cancel":
            raise Cancelled
        if answer != "Download":
            return data
        download(window, backbone)
    return data.changed(pretrained=backbone.name)
