"""Tables with no target: the pixels of a photo, and shoppers' baskets."""

import numpy as np

from engine.data.builtin.base import Builtin, GeneratorSettings
from engine.data.table import Column, Table

PHOTO_SIZE = 213, 142  # across and down

_SHOPPERS = 2000
# Each kind of shopper's chance of buying some things. Anything else has the last chance.
_TASTES = (
    {"bread": 0.8, "milk": 0.7, "eggs": 0.5, "coffee": 0.4, "apples": 0.3},
    {"pasta": 0.8, "cheese": 0.6, "wine": 0.4, "bread": 0.3},
    {"beer": 0.7, "crisps": 0.6, "nappies": 0.3},
)
_WHIM = 0.06
_COMPANIONS = {"butter": ("bread", 0.6), "jam": ("butter", 0.5), "tomatoes": ("pasta", 0.7)}


class Photo(Builtin):
    def table(self, generator_settings: GeneratorSettings) -> Table:
        from PIL import Image
        from sklearn.datasets import load_sample_image

        pixels = np.array(Image.fromarray(load_sample_image("china.jpg")).resize(PHOTO_SIZE), float)
        channels = zip(("red", "green", "blue"), pixels.reshape(-1, 3).T, strict=True)
        return Table(tuple(Column(name, "number", values) for name, values in channels))


class Shopping(Builtin):
    def table(self, generator_settings: GeneratorSettings) -> Table:
        random = np.random.default_rng(generator_settings.seed)
        kinds, bought = random.integers(len(_TASTES), size=_SHOPPERS), {}
        for item in dict.fromkeys(item for taste in _TASTES for item in taste):
            chances = np.array([taste.get(item, _WHIM) for taste in _TASTES])
            bought[item] = random.random(_SHOPPERS) < chances[kinds]
        for item, (other, chance) in _COMPANIONS.items():
            bought[item] = random.random(_SHOPPERS) < np.where(bought[other], chance, _WHIM)
        return Table(tuple(Column(name, "number", 1.0 * has) for name, has in bought.items()))


UNLABELLED = {
    each.name: each
    for each in (
        Photo("photo", "Photo", "The red, green and blue of each pixel of a photo.", "clustering"),
        Shopping("baskets", "Baskets", "What 2,000 simulated shoppers bought.", "clustering"),
    )
}
