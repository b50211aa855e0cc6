"""Small texts, and layers for them."""

import numpy as np
from helpers import write


def embedding(units=8, positions="learned"):
    return {"kind": "embedding", "units": units, "positions": positions}


def transformer(heads=2, repeat=1, activation="gelu", **more):
    return {
        "kind": "transformer",
        "heads": heads,
        "repeat": repeat,
        "activation": activation,
        **more,
    }


def random_words(random, count, longest, letters, shortest=1):
    alphabet = [chr(ord("a") + n) for n in range(letters)]
    lengths = random.integers(shortest, longest + 1, count)
    return ["".join(random.choice(alphabet, length)) for length in lengths]


def random_text(folder, task, rows=40, longest=6, letters=5, seed=0):
    """The data settings for random "lines", "running" text or a "translation"."""
    random = np.random.default_rng(seed)
    words = random_words(random, rows, longest, letters)
    if task == "translation":
        pairs = zip(random_words(random, rows, longest, letters), words, strict=True)
        path = write(folder, "from,to\n" + "".join(f"{a},{b}\n" for a, b in pairs))
        return {"file": str(path), "task": "translation"}
    data = {"file": str(write(folder, "\n".join(words), "text.txt")), "task": "text"}
    return data | ({"lines": True} if task == "lines" else {"window": longest})
