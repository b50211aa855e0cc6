"""What the trainer lends to a method."""

from typing import NamedTuple

from engine.common.shapes import Indices
from engine.kernels.memory import Array
from engine.kernels.team import ThreadTeam
from engine.networks.network import Network


class Workspace(NamedTuple):
    network: Network
    memory: Array  # the weights, then each slot of the optimizer's memory
    clock: Indices  # laid out as in `loop`
    team: ThreadTeam
