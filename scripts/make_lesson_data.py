"""Writes the made-up data that lies beside the lessons."""

import csv
import io
import zipfile
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from engine.common.numerics import Numbers

FOLDER = Path(__file__).parents[1] / "presets" / "lessons"

_PATIENTS, _VISITS = 60, 8
_MEASURES = {  # with the mean, and the spread between patients
    "pulse": (72, 9),
    "pressure": (125, 14),
    "weight": (78, 13),
    "height": (171, 9),
    "sugar": (5.4, 0.7),
    "iron": (18, 4),
}
_STICKERS, _SIDE, _DRAWN = 40, 64, 256


def write_visits(random: Generator) -> None:
    """A coin decides who recovers, and a lot which visits have a reaction."""
    means, spreads = np.array(list(_MEASURES.values())).T
    recovers = random.permutation(_PATIENTS) % 2
    reacts = iter(random.permutation(_PATIENTS * _VISITS) % 20 == 0)
    with (FOLDER / "visits.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["patient", *_MEASURES, "follow_up", "reaction", "recovers"])
        for patient, outcome in enumerate(recovers):
            own = random.normal(means, spreads)
            for _ in range(_VISITS):
                measures = random.normal(own, 0.1 * spreads).round(1)
                days = round(random.normal(90 if outcome else 30, 12))
                answers = ("yes" if each else "no" for each in (next(reacts), outcome))
                rows.writerow([f"P{patient + 1:02}", *measures, max(days, 1), *answers])


def _outlines() -> dict[str, Numbers]:
    """Each as complex numbers, within the unit circle."""
    t, corners, arc = np.linspace(0, 2 * np.pi, 80), np.arange(10), np.linspace(0.9, 5.38, 40)
    heights = 13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t) - np.cos(4 * t)
    inner = np.linspace(4.87, 1.41, 40)
    return {
        "heart": (16 * np.sin(t) ** 3 - 1j * heights) / 17,
        "moon": np.append(np.exp(1j * arc), 0.5 + 0.79 * np.exp(1j * inner)),
        "star": np.where(corners % 2, 0.42, 1) * np.exp(0.2j * np.pi * corners),
    }


def write_stickers(random: Generator) -> None:
    with zipfile.ZipFile(FOLDER / "stickers.zip", "w") as archive:
        for name, outline in _outlines().items():
            for number in range(_STICKERS):
                ground, ink = random.permutation([(0, 110), (150, 256)])
                image = Image.new("RGB", (_DRAWN, _DRAWN), tuple(random.integers(*ground, 3)))
                turned = outline * random.uniform(0.25, 0.4) * np.exp(2j * np.pi * random.random())
                points = _DRAWN * (turned + complex(*random.uniform(0.4, 0.6, 2)))
                corners = [(point.real, point.imag) for point in points]
                ImageDraw.Draw(image).polygon(corners, tuple(random.integers(*ink, 3)))
                small = image.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS).quantize(16)
                small.save(content := io.BytesIO(), "PNG", optimize=True)
                archive.writestr(zipfile.ZipInfo(f"{name}/{number + 1}.png"), content.getvalue())


if __name__ == "__main__":
    write_visits(np.random.default_rng(0))
    write_stickers(np.random.default_rng(0))
