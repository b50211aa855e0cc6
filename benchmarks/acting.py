"""Agents beside outside tools: PPO's speed against Stable-Baselines3, and returns in Gymnasium.

uv run --with stable-baselines3 python benchmarks/acting.py [--returns]
"""

import argparse
import os
import time

import gymnasium
import numpy as np
import onnxruntime

from engine.common.progress import no_progress
from engine.experiments.experiment import Experiment
from engine.files.onnx_export import onnx_model
from engine.files.preset import read_preset
from engine.training.planned import train_as_planned
from engine.training.run import Run
from engine.training.setup import Setup
from presets import SHIPPED_PRESETS

STEPS = 100_352  # the first whole epoch past 100,000
NAMES = {
    "cart-pole": ("CartPole-v1", 100),
    "acrobot": ("Acrobot-v1", 100),
    "mountain-car": ("MountainCar-v0", 100),
    "frozen-lake": ("FrozenLake-v1", 2000),
    "cliff-walking": ("CliffWalking-v1", 1),
}


def timed(experiment: Experiment) -> tuple[Run, float]:
    began = time.perf_counter()
    run = train_as_planned(Run.start(Setup.load(experiment)), no_progress)[0]
    return run, time.perf_counter() - began


def in_gymnasium(run: Run, name: str, episodes: int) -> float:
    """The exported agent's mean return."""
    session = onnxruntime.InferenceSession(onnx_model(run.model()))
    world, total = gymnasium.make(name, max_episode_steps=run.dataset.problem.world.limit), 0.0
    for seed in range(episodes):
        seen, is_over = world.reset(seed=seed)[0], False
        while not is_over:
            scores = session.run(None, {"numbers": np.float32(seen).reshape(1, -1)})[0]
            seen, reward, *endings, _ = world.step(int(scores.argmax()))
            total, is_over = total + reward, any(endings)
    return total / episodes


def returns() -> None:
    print("| preset | return in Gymnasium, by seed | seconds |\n|---|---|---|")
    for preset, (name, episodes) in NAMES.items():
        runs = [timed(read_preset(SHIPPED_PRESETS[preset]).changed(seed=n)) for n in range(5)]
        scores = ", ".join(f"{in_gymnasium(run, name, episodes):.3g}" for run, _ in runs)
        print(f"| {preset} | {scores} | {np.median([seconds for _, seconds in runs]):.2f} |")


def playground(epochs: int) -> tuple[float, float]:
    """Two branches of 64 and 64 take the place of the two networks."""
    dense = {"kind": "dense", "units": 64, "activation": "tanh"}
    branches = [dense, dense | {"name": "a"}, dense | {"inputs": ["input"]}, dense | {"name": "b"}]
    method = {"kind": "ppo", "worlds": 8, "stretch": 32, "passes": 20}
    preset = {
        "data": {"environment": "cart_pole"},
        "layers": [*branches, {"kind": "concatenate", "inputs": ["a", "b"]}],
        "method": method | {"discount": 0.98, "foresight": 0.8},
        "training": {"epochs": epochs, "batch_size": 256, "learning_rate": 0.001},
    }
    run, seconds = timed(Experiment.parse(preset))
    return seconds, in_gymnasium(run, "CartPole-v1", 20)


def stable_baselines() -> tuple[float, float]:
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy

    torch.set_num_threads(1)
    model = PPO(
        "MlpPolicy",
        make_vec_env("CartPole-v1", 8),
        n_steps=32,
        batch_size=256,
        n_epochs=20,
        gamma=0.98,
        gae_lambda=0.8,
        learning_rate=lambda left: 0.001 * left,
        clip_range=lambda left: 0.2 * left,
        seed=0,
    )
    began = time.perf_counter()
    model.learn(STEPS)
    return time.perf_counter() - began, evaluate_policy(model, model.get_env(), 20)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--returns", action="store_true", help="of the presets, in Gymnasium")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    if parser.parse_args().returns:
        returns()
        return
    playground(1)  # It compiles.
    (ours, our_return), (theirs, their_return) = playground(STEPS // 2048), stable_baselines()
    print(f"playground {ours:.2f} s, return {our_return:.0f}")
    print(f"Stable-Baselines3 {theirs:.2f} s, return {their_return:.0f}: {theirs / ours:.0f}x")


if __name__ == "__main__":
    main()
