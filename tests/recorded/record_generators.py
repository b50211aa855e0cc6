"""Records the generative losses and their gradients in generators.json, by PyTorch alone.

uv run --with torch python tests/recorded/record_generators.py
"""

import json
import math
from pathlib import Path

import torch
from torch import distributions as D
from torch import nn
from torch.nn import functional as F

ROWS, WIDTH, CLASSES, HIDDEN = 70, 2, 2, 5  # More rows than one chunk has lanes.
DENSE = {"kind": "dense", "units": HIDDEN, "activation": "tanh"}


def drawn(*shape):
    return torch.randn(*shape).round(decimals=2)


def network(inputs, outputs):
    layers = nn.Linear(inputs + CLASSES, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, outputs)
    for values in (*layers[0].parameters(), *layers[2].parameters()):
        values.data = drawn(*values.shape) / 2
    return nn.Sequential(*layers)


def flat(tensors):
    return torch.cat([each.detach().ravel() for each in tensors]).numpy().round(9).tolist()


def gradient(loss, *networks):
    parameters = [values for each in networks for values in each.parameters()]
    return flat(torch.autograd.grad(loss, parameters, retain_graph=True))


def diffusion(x, given, process, predicts, focus=2.0):
    denoiser, share = network(WIDTH + 1, WIDTH), (torch.randint(1000, (ROWS, 1)) + 0.5) / 1000
    noise, t = drawn(ROWS, WIDTH), share**focus * (0.97 if predicts == "noise" else 1)
    a, s = torch.cos(math.pi / 2 * t), torch.sin(math.pi / 2 * t)
    velocity = a * noise - s * x
    if process == "flow":
        a, s, velocity = 1 - t, t, noise - x
    target = {"velocity": velocity, "noise": noise, "data": x}[predicts]
    loss = F.mse_loss(denoiser(given(torch.cat([a * x + s * noise, 2 * share - 1], 1))), target)
    method = {"kind": "diffusion", "process": process, "predicts": predicts, "focus": focus}
    return method, [DENSE], [denoiser], [share, noise], [loss], [gradient(loss, denoiser)]


def vae(x, given, balance, size=3, least=0.1):
    encoder, decoder, noise = network(WIDTH, 2 * size), network(size, 2 * WIDTH), drawn(ROWS, size)
    mean, log_spread = encoder(given(x)).chunk(2, 1)
    centre, logs = decoder(given(mean + log_spread.exp() * noise)).chunk(2, 1)
    reconstruction = -D.Normal(centre, least + logs.exp()).log_prob(x).sum(1).mean()
    divergence = D.kl_divergence(D.Normal(mean, log_spread.exp()), D.Normal(0, 1)).sum(1).mean()
    method = {"kind": "vae", "balance": balance, "warm_up": 0, "least_spread": least}
    gradients = gradient(reconstruction + balance * divergence, encoder, decoder)
    layers = [DENSE, {"kind": "code", "units": size}, DENSE]
    return method, layers, [encoder, decoder], [noise], [reconstruction, divergence], [gradients]


def gan(x, given, blur, size=3):
    generator, discriminator, z = network(size, WIDTH), network(WIDTH, 1), drawn(ROWS, size)
    blurs, made = [drawn(ROWS, WIDTH) for _ in range(3)], generator(given(z))

    def loss(rows, noise, truth):
        logits = discriminator(given(rows + blur * noise))
        return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, truth))

    judging, fooling = loss(x, blurs[0], 1) + loss(made, blurs[1], 0), loss(made, blurs[2], 1)
    method = {"kind": "gan", "blur": blur, "blur_epochs": 10**6, "noise": size}
    gradients = [gradient(judging, discriminator), gradient(fooling, generator)]
    layers = [DENSE, {"kind": "sample"}, DENSE]
    return method, layers, [generator, discriminator], [z, *blurs], [judging, fooling], gradients


def main():
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    x, classes = drawn(ROWS, WIDTH), torch.arange(ROWS) % CLASSES

    def given(values):
        return torch.cat([values, F.one_hot(classes)], 1)

    made = {
        f"{process}-{predicts}": diffusion(x, given, process, predicts)
        for process in ("diffusion", "flow")
        for predicts in ("velocity", "noise", "data")
    }
    made |= {f"vae-{balance}": vae(x, given, balance) for balance in (1.0, 0.3)}
    made |= {f"gan-{blur}": gan(x, given, blur) for blur in (0.0, 0.25)}
    cases = {
        name: {
            "method": method,
            "layers": layers,
            "weights": flat(values for each in networks for values in each.parameters()),
            "draws": [each.numpy().round(6).tolist() for each in draws],
            "losses": [each.item() for each in losses],
            "gradients": gradients,
        }
        for name, (method, layers, networks, draws, losses, gradients) in made.items()
    }
    recorded = {"x": x.numpy().round(2).tolist(), "y": classes.tolist(), "cases": cases}
    Path(__file__).with_name("generators.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    main()
