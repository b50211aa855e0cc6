"""Kinds of network for a text, to race against each other."""

from typing import Any

from engine.classical.hidden_markov import HiddenMarkov
from engine.common.errors import InputError
from engine.common.words import joined
from engine.data.dataset import Dataset
from engine.experiments.keys import Changes
from engine.experiments.methods import Backpropagation
from engine.experiments.suggestion import suited
from engine.experiments.text_suggestion import for_text
from engine.networks.layers import Attention
from engine.training.setup import Setup

NETWORK_KIND = "network"  # in the place of a setting's key
_USUAL = ("bigram", "hmm", "gru", "transformer")
TITLES = {
    "bigram": "Bigram",
    "hmm": "HMM",
    "rnn": "RNN",
    "gru": "GRU",
    "lstm": "LSTM",
    "transformer": "Transformer",
}

_WIDTH = 48
_BIGRAM_PACE = 10  # Its weights are the log chances themselves, so they have far to go.


def usual_kinds(dataset: Dataset) -> tuple[str, ...]:
    return tuple(kind for kind in _USUAL if kind != "hmm" or HiddenMarkov().applies_to(dataset))


def as_kind(setup: Setup, kind: object) -> Changes:
    """The changes that give a network of this kind. The user's own stands for its kind."""
    if not isinstance(kind, str) or (kind := kind.lower()) not in TITLES:
        raise InputError(f"The kinds of network are {joined([*TITLES])}.")
    if kind == "hmm":
        return {"method.kind": kind}
    if not setup.experiment.method.is_network:  # The others start from the suggested network.
        usual = suited(setup.experiment.changed(method=Backpropagation()), setup.dataset)
        changes = usual.model_dump(include={"layers", "training"}) | {"method.kind": "network"}
        return changes | as_kind(Setup(usual, setup.dataset), kind)
    experiment, own = setup.experiment, setup.architecture.layers
    if kind == "bigram" and experiment.layers:
        return {"layers": [], "training.learning_rate": _BIGRAM_PACE * experiment.training.rate}
    wanted = Attention().kind if kind == "transformer" else kind
    if kind == "bigram" or any(layer.kind == wanted for layer in own):
        return {}
    embedding = {"kind": "embedding", "units": _WIDTH, "positions": "none"}
    layers: Any = [embedding, {"kind": kind, "units": 2 * _WIDTH}]
    return {"layers": for_text(setup.dataset)["layers"] if kind == "transformer" else layers}
