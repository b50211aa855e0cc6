"""Which regions of an image or a sequence a model's answers rest on."""

from itertools import product

import numpy as np

from engine.common.numerics import Numbers
from engine.kernels.memory import Array
from engine.models.model import Model

_PATCHES_A_SIDE = 7


def occlusion_map(model: Model, images: Array) -> Numbers:
    """The mean change in the answers when a patch is taken from another row: [height, width].

    `images` is encoded, as [row, channel, height, width].
    """

    def answers(x: Array) -> Numbers:
        return model.answers(x.reshape(len(x), -1))

    intact, others = answers(images), np.random.default_rng(0).permutation(images)
    changes = np.zeros(images.shape[2:])
    cuts = [np.array_split(np.arange(n), min(n, _PATCHES_A_SIDE)) for n in images.shape[2:]]
    for down, across in product(*cuts):
        patch = np.s_[..., down[0] : down[-1] + 1, across[0] : across[-1] + 1]
        covered = images.copy()
        covered[patch] = others[patch]
        # Patches differ in size, so the change is shared among a patch's pixels.
        changes[patch] = np.abs(answers(covered) - intact).mean() / changes[patch].size
    return changes
