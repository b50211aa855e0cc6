"""Writes gymnasium.json: uv run --with gymnasium python tests/recorded/record_gymnasium.py"""

import copy
import json
from pathlib import Path

import gymnasium
import numpy as np

NAMES = {
    "cart_pole": "CartPole-v1",
    "acrobot": "Acrobot-v1",
    "mountain_car": "MountainCar-v0",
    "frozen_lake": "FrozenLake-v1",
    "cliff_walking": "CliffWalking-v1",
}
# Good enough to reach each world's end, wall or time limit.
POLICIES = {
    "cart_pole": [lambda seen, n: int(seen[2] + 0.3 * seen[3] > 0.06)],
    "acrobot": [lambda seen, n: 2 * int(seen[5] > 0)],
    "mountain_car": [lambda seen, n: 2 * int(seen[1] > 0), lambda seen, n: 1],
    "frozen_lake": [lambda seen, n: 3, *[lambda seen, n: int("0333000031000210"[seen])] * 3],
    "cliff_walking": [lambda seen, n: ([0] + [1] * 11 + [2])[n]],
}
MOST_RANDOM_STEPS = 100


def episode(name, seed, policy, most):
    world = gymnasium.make(NAMES[name])
    seen, inner = world.reset(seed=seed)[0], world.unwrapped
    start = np.ravel(inner.s if hasattr(inner, "P") else inner.state).tolist()
    steps, is_over = [], False
    while not is_over and len(steps) < most:
        action, chance = policy(seen, len(steps)), copy.deepcopy(inner.np_random).random()
        seen, reward, has_ended, is_cut_off, _ = world.step(action)
        is_over = has_ended or is_cut_off
        figures = [round(chance, 6), float(reward), int(has_ended), int(is_over)]
        steps.append([action, *figures, *np.ravel(seen).astype(float).round(6).tolist()])
    return {"start": start, "steps": steps}


def record(name):
    world, random = gymnasium.make(NAMES[name]), np.random.default_rng(0)
    count = int(world.action_space.n)
    episodes = [episode(name, n, policy, 1000) for n, policy in enumerate(POLICIES[name])]
    episodes.append(episode(name, 9, lambda *_: int(random.integers(count)), MOST_RANDOM_STEPS))
    found = {"limit": world.spec.max_episode_steps, "episodes": episodes}
    if table := getattr(world.unwrapped, "P", None):
        found["table"] = [
            [
                [[int(to), float(reward), int(ends)] for _, to, reward, ends in each]
                for each in row.values()
            ]
            for row in table.values()
        ]
    else:
        starts = [(world.reset(seed=n), world.unwrapped.state)[1] for n in range(2000)]
        found["starts"] = (
            np.column_stack([np.min(starts, 0), np.max(starts, 0)]).astype(float).round(3).tolist()
        )
    return found


if __name__ == "__main__":
    lines = ",\n".join(f'"{name}": {json.dumps(record(name), separators=",:")}' for name in NAMES)
    Path(__file__).with_name("gymnasium.json").write_text(f"{{\n{lines}\n}}\n")
