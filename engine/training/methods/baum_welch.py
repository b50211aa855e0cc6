"""Training a hidden Markov model. An epoch is one round of Baum-Welch on all the training rows."""

from engine.classical.hidden_markov import Chain, sequences_of
from engine.common.numerics import Numbers
from engine.data.split import TRAIN
from engine.networks.layers.base import LayerWeights
from engine.training.loss_recorder import LossRecorder
from engine.training.methods.base import RoundMethod
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.workspace import Workspace


class BaumWelch(RoundMethod):
    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sequences = sequences_of(setup.dataset, setup.dataset.rows(TRAIN))
        self.recorder = recorder = LossRecorder(setup, state, workspace)
        self.program = recorder.program

    def _improved(self, weights: LayerWeights) -> dict[str, Numbers]:
        return vars(Chain.of(weights).reestimated(self._sequences))
