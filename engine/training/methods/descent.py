"""Gradient descent: for each batch, the gradient of the loss and then the optimizer's update."""

from dataclasses import replace

import numpy as np

from engine.data.split import TRAIN
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import PICKED, Feed
from engine.networks.network import Network
from engine.training import loop, one_row, shards
from engine.training.learning import plan_gradient
from engine.training.loss_recorder import LossRecorder
from engine.training.methods.base import Method
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.update import plan_update
from engine.training.workspace import Workspace


class GradientDescent(Method):
    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        training, architecture = setup.experiment.training, setup.architecture
        self._setup, self._clock, self._team = setup, workspace.clock, workspace.team
        self.recorder = recorder = LossRecorder(setup, state, workspace)
        self._rows = setup.dataset.rows(TRAIN)
        self._order = (self._rows if state.order is None else state.order).copy()
        self._row_losses = (
            recorder.scorer.prepare_row_losses(self._rows) if training.hardest_first else None
        )
        gradients = allocate(architecture.size)
        self._feed, learning = _plan_batch(setup, workspace.network, gradients, self._team.cores)
        train = loop.train(
            self._team.program(learning),
            Program(plan_update(setup, workspace.memory, gradients, self._clock)),
            recorder.program,
            self._rows,
            self._order,
            len(self._rows),
            setup.batch_size,
            architecture.needs_whole_batch,
            training.shuffle and not training.hardest_first,
            self._feed.lanes,
            self._feed.cursor,
            self._clock,
        )
        self.program = Program([train])

    def train_towards(self, epoch: int) -> bool:
        clock = self._clock
        if self._row_losses:
            epoch = clock[loop.EPOCH] + 1
            if not clock[loop.POSITION]:
                self._order[:] = self._rows[np.argsort(-self._row_losses(), kind="stable")]
        clock[loop.LAST_EPOCH] = epoch
        self._team.run(self.program)
        return True

    def written_into(self, state: State) -> State:
        took_a_row = self._clock[loop.STEP] > state.counters.step and self._setup.batch_size == 1
        return replace(
            state,
            order=self._order.copy() if self._row_losses and self._clock[loop.POSITION] else None,
            last_row=int(self._feed.cursor[PICKED]) if took_a_row else state.last_row,
        )


def _plan_batch(
    setup: Setup, network: Network, gradients: Array, cores: int
) -> tuple[Feed, list[Step]]:
    """The fastest way from a batch to its gradient, and the feed that the batch goes into."""
    architecture, rows = network.architecture, setup.batch_size
    if one_row.suits(setup):
        return (feed := Feed(1)), one_row.plan_gradient(setup, network, feed, gradients)
    if shards.count(setup) > 1 or setup.objective.lengths.differ:
        return (feed := Feed(rows)), shards.plan_sharded(setup, network, feed, gradients, cores)
    feed = Feed(rows + 1) if architecture.needs_whole_batch else architecture.feed(rows)
    return feed, plan_gradient(setup, network, feed, gradients)[0]
