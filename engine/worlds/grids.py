"""Worlds of cells: Gymnasium's FrozenLake-v1 and CliffWalking-v1, and the user's own.

Each is a table with three equally likely outcomes for each cell and action. On slippery ground two
of them go sideways. The agent sees only the number of its cell, counted along the rows.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array
from engine.kernels.vector import LANES, Doubles, Floats, absolute, load, offset, store, where
from engine.worlds.world import Variable, World, bounded, compile_dynamics

MAX_SIDE = 20
START = "S"
WAYS = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}

_OUTCOMES = 3  # each with the next cell, the reward, and whether the episode ends


class Ground(NamedTuple):
    title: str
    reward: float = 0.0  # for stepping on to it
    effect: Literal["", "ends", "blocks", "restarts"] = ""
    is_slippery: bool = False


def _move(state: Doubles, action: int, chance: float, table: Doubles) -> tuple[float, bool]:
    """The table starts with the number of cells."""
    choice = int(bounded(state[0], 0.0, table[0] - 1)) * 4 + action
    outcome = offset(table, 1 + 3 * (choice * _OUTCOMES + int(chance * _OUTCOMES)))
    state[0] = outcome[0]
    return outcome[1], outcome[2] > 0


_DYNAMICS = compile_dynamics("grid", _move)


@Kernel
def _one_hot(out: Floats, seen: Floats, cells: int, lanes: int) -> None:
    for cell in range(cells):
        for lane in range(0, lanes, LANES):
            is_here = absolute(load(seen, lane) - float(cell)) < 0.5
            store(out, cell * lanes + lane, where(is_here, 1.0, 0.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid(World):
    rows: tuple[str, ...]
    grounds: Mapping[str, Ground]  # by their letters in the rows

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @functools.cached_property
    def cells(self) -> list[Ground]:
        return [self.grounds[letter] for letter in "".join(self.rows)]

    @property
    def outcomes(self) -> Numbers:
        """[the next cell, the reward or the end, cell, action, outcome]."""
        return np.moveaxis(self.table[1:].reshape(len(self.cells), 4, _OUTCOMES, 3), -1, 0)

    @property
    def input_names(self) -> Sequence[str]:
        return [f"cell {cell}" for cell in range(len(self.cells))]

    def plan_inputs(self, out: Array, seen: Array) -> Step:
        return _one_hot(out, seen, *out.shape)

    def inputs_in_onnx(self, graph: OnnxGraph, seen: str) -> str:
        return graph.add("Cast", graph.add("Equal", seen, np.arange(len(self.cells))), to=1)

    def typical_states(self, count: int) -> Numbers:
        return np.resize(np.arange(len(self.cells), dtype=float), (count, 1))


def _grid(
    rows: tuple[str, ...], grounds: Mapping[str, Ground], actions: tuple[str, ...], **more: Any
) -> Grid:
    letters, height, width = "".join(rows), len(rows), len(rows[0])
    start = letters.index(START)

    def outcome(cell: int, way: str) -> tuple[int, float, bool]:
        if grounds[letters[cell]].effect == "ends":
            return cell, 0.0, True
        down, across = cell // width + WAYS[way][0], cell % width + WAYS[way][1]
        reached = down * width + across if 0 <= down < height and 0 <= across < width else cell
        reached = cell if grounds[letters[reached]].effect == "blocks" else reached
        _, reward, effect, _ = grounds[letters[reached]]
        return start if effect == "restarts" else reached, reward, effect == "ends"

    table = [
        outcome(cell, actions[(action + slip * grounds[letter].is_slippery) % 4])
        for cell, letter in enumerate(letters)
        for action in range(4)
        for slip in (-1, 0, 1)
    ]
    cell_number = (Variable("cell", 0, len(letters) - 1),)
    return Grid(
        rows=rows,
        grounds=grounds,
        actions=actions,
        dynamics=_DYNAMICS,
        table=np.append(len(letters), table),
        state=cell_number,
        observed=cell_number,
        starts=((start, start),),
        axes=(0,),
        pace=6,
        **more,
    )


_ICE = Ground("Ice", is_slippery=True)
FROZEN_LAKE = _grid(
    ("S~~~", "~X~X", "~~~X", "X~~G"),
    {START: _ICE, "~": _ICE, "X": Ground("Hole", 0, "ends"), "G": Ground("Goal", 1, "ends")},
    tuple(WAYS),
    name="frozen_lake",
    title="Frozen lake",
    help="Cross the ice to the goal, which earns 1. Two steps in three slip sideways.",
    limit=100,
    returns=(0, 1),
    aim=0.7,
    value_scale=1.0,
)
_PATH = Ground("Path", -1)
CLIFF_WALKING = _grid(
    (*["." * 12] * 3, f"S{'X' * 10}G"),
    {
        START: _PATH,
        ".": _PATH,
        "X": Ground("Cliff", -100, "restarts"),
        "G": Ground("Goal", -1, "ends"),
    },
    ("up", "right", "down", "left"),
    name="cliff_walking",
    title="Cliff walking",
    help="Walk to the goal. Each step costs 1. A fall costs 100, and leads back to the start.",
    limit=200,  # Gymnasium has none.
    returns=(-200, 0),
    aim=-13,
    value_scale=20.0,
    epoch_steps=512,
)

_STEP = -0.01
GROUNDS = {
    ".": Ground("Floor", _STEP),
    "#": Ground("Wall", _STEP, "blocks"),
    "G": Ground("Prize", 1, "ends"),
    "g": Ground("Small prize", 0.3, "ends"),
    "X": Ground("Pit", -1, "ends"),
    "~": Ground("Ice", _STEP, is_slippery=True),
    START: Ground("Start", _STEP),
}
USUAL_MAP = (
    ".....#.G",
    ".###.#..",
    ".#...~~.",
    ".#.#XX#.",
    "...#....",
    ".#.#.##.",
    "S#......",
)


def check_map(rows: tuple[str, ...]) -> tuple[str, ...]:
    widths, letters = set(map(len, rows)), "".join(rows)
    if len(widths) != 1 or len(letters) < 2 or max(len(rows), *widths) > MAX_SIDE:
        raise ValueError(f"give rows of one length, from 2 cells in all to {MAX_SIDE} each way.")
    if unknown := set(letters) - set(GROUNDS):
        known = ", ".join(f"{letter} {each.title.lower()}" for letter, each in GROUNDS.items())
        raise ValueError(f"“{min(unknown)}” is no kind of ground. They are {known}.")
    if letters.count(START) != 1:
        raise ValueError(f"it needs exactly one {START}, where the agent starts.")
    return rows


@functools.lru_cache(maxsize=8)
def painted_grid(rows: tuple[str, ...]) -> Grid:
    return _grid(
        rows,
        GROUNDS,
        tuple(WAYS),
        name="grid",
        title="Your grid",
        help=f"Paint walls, prizes, pits and ice while it learns. Each step costs {-_STEP}.",
        limit=max(100, len("".join(rows))),
        returns=(-1.5, 1),
        value_scale=1.0,
        epoch_steps=512,
    )
