"""Times ResNet-18 in the playground and in timm, on one core, in one run, and compares features.

playground download resnet18
uv run --with torch --with timm python benchmarks/photos.py [FOLDER_OF_PHOTOS]
"""

import sys
import time
from pathlib import Path

import numpy as np
import timm
import torch

from engine.data.reading.pixels import read_pixels
from engine.pretrained.backbones import BACKBONES
from engine.pretrained.extraction import BATCH, Extractor

ROUNDS = 8


def main() -> None:
    backbone = BACKBONES["resnet18"]
    pictures = np.random.default_rng(0).integers(256, size=(BATCH, 224, 224, 3), dtype=np.uint8)
    if sys.argv[1:]:
        paths = sorted(Path(sys.argv[1]).rglob("*.jpg"))[:BATCH]
        pictures = np.array([read_pixels(path.read_bytes(), 224, 224) for path in paths])

    torch.set_num_threads(1)
    model = timm.create_model("resnet18.a1_in1k").eval()
    saved = {key: torch.tensor(values) for key, values in backbone.saved_weights().items()}
    model.load_state_dict(saved | {f"fc.{key}": v for key, v in model.fc.state_dict().items()})
    mean, spread = (torch.tensor(model.pretrained_cfg[key]) for key in ("mean", "std"))

    @torch.inference_mode()
    def pytorch(layout: torch.memory_format) -> np.ndarray:
        x = ((torch.from_numpy(pictures) / 255 - mean) / spread).permute(0, 3, 1, 2)
        return model.forward_features(x.contiguous(memory_format=layout)).mean((2, 3)).numpy()

    extractor = Extractor(backbone)
    contenders = {
        "playground": lambda: extractor.run(list(pictures))[0],
        "PyTorch": lambda: pytorch(torch.contiguous_format),
        "PyTorch, channels last": lambda: pytorch(torch.channels_last),
    }
    features = {name: run() for name, run in contenders.items()}
    best = dict.fromkeys(contenders, np.inf)
    for _ in range(ROUNDS):  # They take turns, so that a busy moment hits them all.
        for name, run in contenders.items():
            began = time.process_time()
            run()
            best[name] = min(best[name], time.process_time() - began)
    print("| | ms a photo | playground's time over it | largest difference in a feature |")
    print("|---" * 4 + "|")
    for name, seconds in best.items():
        ratio, gap = best["playground"] / seconds, features[name] - features["playground"]
        each = 1000 * seconds / len(pictures)
        print(f"| {name} | {each:.1f} | {ratio:.2f} | {abs(gap).max():.0e} |")


if __name__ == "__main__":
    main()
