"""Times an epoch of each generative method beside PyTorch, on one core, in one run.

Both have the usual networks, batches and optimizer. Only the playground also scores its samples.
"""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import torch
from contenders import Train
from torch import Tensor, nn
from torch.nn import functional as F
from training import race

from engine.experiments.experiment import Experiment
from engine.generative.method import EPOCH_BATCHES, halves
from engine.networks.architecture import Architecture
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer

DATA = {"grid": {"builtin": "grid", "points": 6000}, "digits": {"builtin": "digits"}}
BENDS = {"silu": nn.SiLU, "leaky_relu": nn.LeakyReLU, "tanh": nn.Tanh, "linear": nn.Identity}

Given = Callable[[Tensor], Tensor]  # puts the batch's classes beside some values


class Fourier(nn.Module):
    def __init__(self, octaves: int) -> None:
        super().__init__()
        self.frequencies = 2.0 ** torch.arange(octaves)[:, None]

    def forward(self, x: Tensor) -> Tensor:
        angles = (x[:, None] * self.frequencies).flatten(1)
        return torch.cat([x, angles.sin(), angles.cos()], 1)


def module(architecture: Architecture) -> nn.Module:
    parts: list[nn.Module] = []
    layers: Sequence[Any] = architecture.layers
    for layer, (inputs,) in zip(layers, architecture.input_shapes, strict=True):
        if layer.kind == "fourier":
            parts.append(Fourier(layer.octaves))
        else:
            parts += [nn.Linear(inputs, layer.units), BENDS[layer.activation]()]
    return nn.Sequential(*parts)


def diffusion(networks: list[nn.Module], x: Tensor, given: Given, method: Any) -> Tensor:
    share, noise = torch.rand(len(x), 1), torch.randn_like(x)
    angle = math.pi / 2 * share**method.focus
    a, s = angle.cos(), angle.sin()
    inputs = given(torch.cat([a * x + s * noise, 2 * share - 1], 1))
    return F.mse_loss(networks[0](inputs), a * noise - s * x)


def vae(networks: list[nn.Module], x: Tensor, given: Given, method: Any) -> Tensor:
    mean, log_spread = networks[0](given(x)).chunk(2, 1)
    spread = log_spread.exp()
    centre, logs = networks[1](given(mean + spread * torch.randn_like(mean))).chunk(2, 1)
    blur = method.least_spread + logs.exp()
    reconstruction = (0.5 * ((x - centre) / blur) ** 2 + blur.log()).sum()
    return (reconstruction + (0.5 * (mean**2 + spread**2) - log_spread).sum()) / len(x)


def judging(networks: list[nn.Module], x: Tensor, given: Given, method: Any) -> Tensor:
    with torch.no_grad():
        made = networks[0](given(torch.randn(len(x), method.noise)))
    real, fake = (networks[1](given(e + method.blur * torch.randn_like(e))) for e in (x, made))
    return F.softplus(-real).mean() + F.softplus(fake).mean()


def fooling(networks: list[nn.Module], x: Tensor, given: Given, method: Any) -> Tensor:
    made = networks[0](given(torch.randn(len(x), method.noise)))
    return F.softplus(-networks[1](given(made + method.blur * torch.randn_like(x)))).mean()


def pytorch(run: Run) -> Train:
    method, training, dataset = run.experiment.method, run.experiment.training, run.dataset
    parts = [run.network()] if method.kind == "diffusion" else halves(run.network())
    networks, x = [module(each.architecture) for each in parts], torch.tensor(dataset.x)
    classes = F.one_hot(torch.tensor(dataset.sample_classes)).float()
    turns = {
        "diffusion": [(diffusion, networks)],
        "vae": [(vae, networks)],
        "gan": [(judging, networks[1:]), (fooling, networks[:1])],
    }[method.kind]
    phases = []
    for loss, learning in turns:
        weights = [values for each in learning for values in each.parameters()]
        if training.optimizer == "adam":
            phases.append((loss, weights, torch.optim.Adam(weights, 1e-4, fused=True)))
        else:
            phases.append((loss, weights, torch.optim.RMSprop(weights, 1e-4, foreach=True)))

    def train(epochs: int) -> None:
        for _ in range(epochs * EPOCH_BATCHES):
            for loss, weights, optimizer in phases:
                rows = torch.randint(len(x), (run.setup.batch_size,))
                own = classes[rows]

                def given(values: Tensor, own: Tensor = own) -> Tensor:
                    return torch.cat([values, own], 1) if own.shape[1] > 1 else values

                optimizer.zero_grad()
                loss(networks, x[rows], given, method).backward(inputs=weights)
                if training.clip:
                    nn.utils.clip_grad_norm_(weights, training.clip, foreach=True)
                optimizer.step()

    return train


def playground(run: Run) -> Train:
    trainer = Trainer(run)
    return lambda epochs: trainer.advance(last_epoch=trainer.epoch + epochs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    torch.set_num_threads(1)
    print("| ms an epoch | playground | PyTorch | lead |\n|---|---|---|---|")
    for name, data in DATA.items():
        for kind in ("diffusion", "vae", "gan"):
            preset = {"data": data | {"task": "generation"}, "method": {"kind": kind}}
            run = Run.start(Setup.load(Experiment.parse(preset)))
            ours, theirs = race({"ours": playground(run), "theirs": pytorch(run)}, rounds).values()
            print(
                f"| {kind}, {name} | {1e3 * ours:.0f} | {1e3 * theirs:.0f} | {theirs / ours:.1f}x |"
            )


if __name__ == "__main__":
    main()
