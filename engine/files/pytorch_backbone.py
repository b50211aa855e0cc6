"""A pretrained network's part of the exported PyTorch script, and of its data."""

from pathlib import Path
from string import Template

import numpy as np

from engine.data.encoding import InputEncoding
from engine.heads.classes import MarginHead
from engine.heads.head import Head
from engine.kernels.memory import Array
from engine.pretrained.backbones import Backbone
from engine.pretrained.exporting import backbone_arrays


def backbone_code(backbone: Backbone, head: Head) -> str:
    assert isinstance(head, MarginHead)
    index = f"int(y > {head.threshold})" if head.outputs == 1 else "y.argmax()"
    template = Template(Path(__file__).with_suffix(".txt").read_text("utf-8"))
    return template.substitute(vars(backbone), index=index)


def backbone_data(inputs: InputEncoding) -> dict[str, Array]:
    """The weights of the network that the inputs come from, if any, and their scaling."""
    if not inputs.backbone:
        return {}
    return backbone_arrays(inputs.backbone) | {
        "scaling/centre": np.array(inputs.scaler.centre, np.float32),
        "scaling/spread": np.array(inputs.scaler.spread, np.float32),
    }
