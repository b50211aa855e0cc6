"""Records timm's ResNet-18 features of two drawn pictures. It imports nothing of the product.

uv run --with torch --with timm python tests/recorded/record_resnet.py
"""

import json
from pathlib import Path

import numpy as np


def drawn_pictures():
    """Rings and checks in colour, as [picture, 224, 224, 3]. Whole numbers are alike anywhere."""
    y, x, colour = np.indices((224, 224, 3))
    rings = ((x - 90) ** 2 + (y - 130) ** 2) // (9 + 4 * colour)
    checks = (x // (7 + colour) + y // 19) % 2 * 180 + x * y // 700
    return (np.array([rings, checks]) % 256).astype(np.uint8)


if __name__ == "__main__":
    import timm
    import torch

    model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    x = (drawn_pictures() / 255 - model.pretrained_cfg["mean"]) / model.pretrained_cfg["std"]
    with torch.no_grad():
        features = model(torch.tensor(x, dtype=torch.float32).permute(0, 3, 1, 2))
    text = json.dumps(features.double().numpy().round(5).tolist())
    Path(__file__).with_name("resnet18.json").write_text(text + "\n")
