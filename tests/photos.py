"""Drawn photos, a small seeded stand-in for ResNet-18, and a hub on this computer that has it."""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image, ImageDraw
from safetensors.numpy import save

from engine.pretrained import backbones
from engine.pretrained.backbones import BACKBONES

COLOURS = {"red": (230, 30, 30), "blue": (30, 60, 230)}


def photo(colour, random, corner=None):
    """A disc on grey noise, 160 pixels wide and 120 high."""
    image = Image.fromarray(random.integers(90, 150, (15, 20), dtype=np.uint8)).convert("RGB")
    image = image.resize((160, 120))
    x, y = corner or (random.integers(20, 60), random.integers(10, 30))
    ImageDraw.Draw(image).ellipse((x, y, x + 80, y + 80), COLOURS[colour])
    return image


def write_photos(folder, each=12, seed=0):
    random = np.random.default_rng(seed)
    for colour in COLOURS:
        (folder / colour).mkdir(parents=True)
        for number in range(each):
            photo(colour, random).save(folder / colour / f"{number:02}.png")
    return folder


def _seeded_weights(backbone):
    random, arrays = np.random.default_rng(0), {}
    architecture = backbone.architecture
    for layer, shapes in zip(architecture.layers, architecture.parameter_shapes, strict=True):
        if shape := shapes.get("weight"):
            # Filters that mostly blur see a colour wherever it is.
            blur = random.normal(size=(*shape[:2], 1, 1)) + random.normal(size=shape)
            arrays[f"{layer.name}.weight"] = blur / (shape[1] ** 0.5 * shape[2] * shape[3])
            norm = layer.name.replace("conv", "bn").replace("sample.0", "sample.1")
            for key, low in {
                "weight": 1,
                "running_var": 1,
                "bias": -0.2,
                "running_mean": -0.2,
            }.items():
                arrays[f"{norm}.{key}"] = low + random.uniform(0, 0.4, shape[0])
    return save({key: values.astype(np.float32) for key, values in arrays.items()})


def stand_in(monkeypatch, cache, *, is_downloaded=True):
    """Put the stand-in in ResNet-18's place. Returns it, and its file's content."""
    small = replace(BACKBONES["resnet18"], side=96, widths=(8, 8, 16, 24))
    content = _seeded_weights(small)
    file = replace(small.file, size=len(content), checksum=hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(BACKBONES, "resnet18", small := replace(small, file=file))
    monkeypatch.setattr(backbones, "cache_folder", lambda: cache)
    if is_downloaded:
        small.folder.mkdir(parents=True)
        (small.folder / file.name).write_bytes(content)
    return small, content


@contextmanager
def hub(monkeypatch, content, status=200):
    """Serves this content as any file. Gives the list of requests, which fills as they come."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self)
            self.send_response(status)
            self.send_header("X-Repo-Commit", BACKBONES["resnet18"].file.revision)
            self.send_header("ETag", '"abc"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield requests
        finally:
            server.shutdown()
