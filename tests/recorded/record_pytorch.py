"""Records short PyTorch runs in pytorch.json. It imports nothing of the product.

uv run --with torch python tests/recorded/record_pytorch.py
"""

import json
from pathlib import Path

import numpy as np
import torch
from torch import distributions as D
from torch.nn import functional as F

ROWS, BATCH, EPOCHS, HIDDEN = 21, 8, 4, 5
TRAINING = {
    "optimizer": "momentum",
    "learning_rate": 0.03,
    "batch_size": BATCH,
    "epochs": EPOCHS,
    "shuffle": False,
}

ACTIVATIONS = {
    "linear": lambda z: z,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": F.relu,
    "leaky_relu": F.leaky_relu,
    "elu": F.elu,
    "gelu": F.gelu,
    "silu": F.silu,
    "softplus": F.softplus,
    "sine": torch.sin,
    "gaussian": lambda z: torch.exp(-z * z),
}


def mixture_loss(y, t):
    """Three components over two targets."""
    means, logs = y[:, 3:].view(-1, 2, 3, 2).unbind(1)
    gaussians = D.Independent(D.Normal(means, logs.exp() + 0.001), 1)
    return -D.MixtureSameFamily(D.Categorical(logits=y[:, :3]), gaussians).log_prob(t).mean()


LOSSES = {
    ("cross_entropy", 2): lambda y, t: F.binary_cross_entropy_with_logits(y[:, 0], t.double()),
    ("cross_entropy", 3): F.cross_entropy,
    ("hinge", 2): lambda y, t: F.relu(1 - (2 * t - 1) * y[:, 0]).mean(),
    ("hinge", 3): F.multi_margin_loss,
    ("perceptron", 2): lambda y, t: F.relu(-(2 * t - 1) * y[:, 0]).mean(),
    ("mse", 2): lambda y, t: F.mse_loss(y[:, 0], 2.0 * t.double() - 1),
    ("mse", 0): F.mse_loss,
    ("half_squared", 0): lambda y, t: F.mse_loss(y, t, reduction="sum") / 2 / len(y),
    ("mae", 0): F.l1_loss,
    ("huber", 0): F.huber_loss,
    ("mixture", 0): mixture_loss,
}
OPTIMIZERS = {
    "sgd": (torch.optim.SGD, {"lr": 0.1}),
    "momentum": (torch.optim.SGD, {"lr": 0.05, "momentum": 0.9}),
    "nesterov": (torch.optim.SGD, {"lr": 0.05, "momentum": 0.9, "nesterov": True}),
    "adagrad": (torch.optim.Adagrad, {"lr": 0.05}),
    "adadelta": (torch.optim.Adadelta, {"lr": 1.0}),
    "rmsprop": (torch.optim.RMSprop, {"lr": 0.01}),
    "adam": (torch.optim.AdamW, {"lr": 0.02}),
}


SCHEDULERS = {
    "step": lambda rule: torch.optim.lr_scheduler.StepLR(rule, 2, 0.25),
    "exponential": lambda rule: torch.optim.lr_scheduler.ExponentialLR(rule, 0.25 ** (1 / 2)),
    "cosine": lambda rule: torch.optim.lr_scheduler.CosineAnnealingLR(rule, 4, eta_min=0.025),
}


class Bumps(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.centres = torch.nn.Parameter(torch.eye(HIDDEN))
        self.log_widths = torch.nn.Parameter(torch.zeros(HIDDEN))

    def forward(self, x):
        return torch.exp(
            -torch.cdist(x, self.centres).square() / (2 * self.log_widths.exp().square())
        )


MIDDLES = {"batch_norm": lambda: torch.nn.BatchNorm1d(HIDDEN), "rbf": Bumps}


def record(
    activation="tanh",
    loss=("cross_entropy", 3),
    optimizer="sgd",
    middle=None,
    pace=1,
    batch=BATCH,
    **extras,
):
    random, (loss_name, classes) = np.random.default_rng(0), loss
    x = random.normal(size=(ROWS, 3)).round(2)
    y = np.arange(ROWS) % classes if classes else random.normal(0, 1.5, (ROWS, 2)).round(2)
    outputs = 15 if loss_name == "mixture" else {0: 2, 2: 1, 3: 3}[classes]
    shapes = (HIDDEN, 3), (HIDDEN,), (outputs, HIDDEN), (outputs,)
    start = [random.uniform(-1, 1, shape).round(3) for shape in shapes]
    w1, b1, w2, b2 = (torch.tensor(values, requires_grad=True) for values in start)
    between = MIDDLES.get(middle, torch.nn.Identity)().double()
    kind, options = OPTIMIZERS[optimizer]
    decay = extras.get("weight_decay", extras.get("l2", 0))
    groups = [
        {"params": [w1], "weight_decay": decay, "lr": options["lr"] * pace},
        {"params": [b1], "weight_decay": 0, "lr": options["lr"] * pace},
        {"params": [w2], "weight_decay": decay},
        {"params": [b2, *between.parameters()], "weight_decay": 0},
    ]
    rule = kind(groups, **options)
    scheduler = SCHEDULERS[extras["schedule"]](rule) if "schedule" in extras else None

    def measure(rows, learning=False):
        hidden = ACTIVATIONS[activation](F.linear(torch.tensor(x[rows]), w1, b1))
        return LOSSES[loss](
            F.linear(between.train(learning)(hidden), w2, b2), torch.tensor(y[rows])
        )

    losses = [measure(slice(None)).item()]
    for _ in range(EPOCHS):
        order = np.arange(ROWS)
        if extras.get("hardest_first"):
            order = np.argsort([-measure(slice(row, row + 1)).item() for row in order])
        # With batch normalisation, a last batch of one row joins the one before.
        for rows in np.split(order, range(batch, ROWS - (middle == "batch_norm"), batch)):
            rule.zero_grad()
            sizes = w1.abs().sum() + w2.abs().sum()
            (measure(rows, learning=True) + extras.get("l1", 0) * sizes).backward()
            if "clip" in extras:
                torch.nn.utils.clip_grad_norm_([w1, b1, w2, b2], extras["clip"])
            rule.step()
        if scheduler:
            scheduler.step()
        losses.append(measure(slice(None)).item())
    hidden = {"weights": start[0].tolist(), "biases": start[1].tolist(), "rate_multiplier": pace}
    layers = [{"kind": "dense", "units": HIDDEN, "activation": activation, **hidden}]
    layers += [{"kind": middle} | ({"units": HIDDEN} if middle == "rbf" else {})] if middle else []
    preset = {
        "data": {"x": x.tolist(), "y": y.tolist(), "split": [1, 0, 0], "scaling": "none"},
        "layers": layers,
        "output": {"weights": start[2].tolist(), "biases": start[3].tolist()},
        "training": {
            "loss": loss_name,
            "optimizer": optimizer,
            "learning_rate": options["lr"],
            "batch_size": batch,
            "epochs": EPOCHS,
            "shuffle": False,
            **extras,
        },
    }
    inner = [values for values in between.state_dict().values() if values.ndim]
    weights = torch.cat([values.detach().ravel() for values in (w1, b1, *inner, w2, b2)]).numpy()
    return {"preset": preset, "losses": losses, "weights": weights.round(9).tolist()}


class Steps(torch.nn.Module):
    """A recurrent module for inputs that have their channels first."""

    def __init__(self, module, last):
        super().__init__()
        self.module, self.last = module, last

    def forward(self, x):
        states = self.module(x.permute(2, 0, 1))[0]
        return states[-1] if self.last else states.permute(1, 2, 0)


class ChannelNorm(torch.nn.LayerNorm):
    """Layer norm for inputs that have their channels first."""

    def forward(self, x):
        return super().forward(x.movedim(1, -1)).movedim(-1, 1)


class Skip(torch.nn.Module):
    def __init__(self, join, main, skip):
        super().__init__()
        self.join, self.main, self.skip = join, main, skip

    def forward(self, x):
        return self.join(self.main(x), self.skip(x))


class Waves(torch.nn.Module):
    def forward(self, x):
        return torch.cat([x, *(f(n * x) for n in (1, 2, 4) for f in (torch.sin, torch.cos))], 1)


class Spike(torch.autograd.Function):
    @staticmethod
    def forward(context, u):
        context.save_for_backward(u)
        return (u > 1).to(u.dtype)

    @staticmethod
    def backward(context, gradient):
        return gradient / (1 + 2 * (context.saved_tensors[0] - 1).abs()) ** 2


class Firing(torch.nn.Module):
    def forward(self, z):
        u, spikes = 0, [0]
        for _ in range(12):
            u = 0.9 * u + z - spikes[-1]
            spikes.append(Spike.apply(u))
        return sum(spikes) / 12


class Rules(torch.nn.Module):
    def __init__(self, rules, inputs):
        super().__init__()
        self.centres = torch.nn.Parameter(torch.randn(rules, inputs) / 2)
        self.log_widths = torch.nn.Parameter(torch.randn(rules, inputs) / 4 - 0.5)

    def forward(self, x):
        memberships = torch.exp(-(((x[:, None] - self.centres) / self.log_widths.exp()) ** 2) / 2)
        return F.normalize(memberships.prod(2), p=1, eps=0)


class Positions(torch.nn.Module):
    def __init__(self, width, steps):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(width, steps))

    def forward(self, x):
        return x + self.weight


class SelfAttention(torch.nn.MultiheadAttention):
    """For inputs that have their channels first."""

    def forward(self, x):
        x = x.permute(2, 0, 1)
        return super().forward(x, x, x)[0].permute(1, 2, 0)


class Transformer(torch.nn.Module):
    """PyTorch's own block, for inputs that have their channels first."""

    def __init__(self, width, heads, hidden=None):
        super().__init__()
        block = torch.nn.TransformerEncoderLayer(
            width, heads, 4 * width, 0.0, "gelu", norm_first=True
        )
        parts = block.norm1, block.self_attn, block.norm2, block.linear1, block.linear2
        self.parts, self.run, self.hidden = torch.nn.ModuleList(parts), block.forward, hidden

    def forward(self, x):
        return self.run(x.permute(2, 0, 1), self.hidden).permute(1, 2, 0)


def shaped_networks():
    """By name: a row's shape, the layers of the preset, and the same in PyTorch."""
    nn, image, sequence = torch.nn, [6, 5, 2], [7, 2]

    def conv(**settings):
        return {"kind": "conv", "filters": 3, "activation": "linear", **settings}

    yield "conv-2d", image, [conv(size=2)], [nn.Conv2d(2, 3, 2, padding="same")]
    yield (
        "conv-strides",
        image,
        [conv(stride=2), conv(size=2, padding="valid")],
        [nn.Conv2d(2, 3, 3, 2, 1), nn.Conv2d(3, 3, 2)],
    )
    yield (
        "conv-1d",
        sequence,
        [conv(size=1), conv(size=5, stride=3)],
        [nn.Conv1d(2, 3, 1), nn.Conv1d(3, 3, 5, 3, 2)],
    )
    yield (
        "pool-max",
        image,
        [conv(activation="relu"), {"kind": "pool"}],
        [nn.Conv2d(2, 3, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)],
    )
    yield (
        "pool-average",
        sequence,
        [conv(), {"kind": "pool", "size": 3, "mode": "average"}],
        [nn.Conv1d(2, 3, 3, padding=1), nn.AvgPool1d(3)],
    )
    yield (
        "batch_norm-2d",
        image,
        [conv(activation="tanh"), {"kind": "batch_norm"}],
        [nn.Conv2d(2, 3, 3, padding=1), nn.Tanh(), nn.BatchNorm2d(3)],
    )
    for kind in (nn.RNN, nn.GRU, nn.LSTM):
        name = kind.__name__.lower()
        layers = [{"kind": name, "units": 4}, {"kind": name, "units": 3}]
        yield name, sequence, layers, [Steps(kind(2, 4), last=False), Steps(kind(4, 3), last=True)]
    # The modules draw their weights in turn, so a new network goes last.
    norm, bend = {"kind": "layer_norm"}, {"kind": "activation", "activation": "gelu"}
    wide = {"kind": "dense", "units": 5, "activation": "linear"}
    yield "activation-flat", image, [wide, bend], [nn.Flatten(), nn.Linear(60, 5), nn.GELU()]
    yield "activation-2d", image, [conv(), bend], [nn.Conv2d(2, 3, 3, padding=1), nn.GELU()]
    yield "layer_norm-flat", image, [wide, norm], [nn.Flatten(), nn.Linear(60, 5), nn.LayerNorm(5)]
    for shape, convolution in ((sequence, nn.Conv1d), (image, nn.Conv2d)):
        axes = f"{len(shape) - 1}d"
        layers = [conv(filters=6), norm | {"activation": "tanh"}]
        modules = [convolution(2, 6, 3, padding=1), ChannelNorm(6), nn.Tanh()]
        yield f"layer_norm-{axes}", shape, layers, modules
        for mode, name in (("max", "Max"), ("average", "Avg")):
            layers = [conv(), {"kind": "global_pool", "mode": mode}]
            modules = [convolution(2, 3, 3, padding=1), getattr(nn, f"Adaptive{name}Pool{axes}")(1)]
            yield f"global_pool-{mode}-{axes}", shape, layers, modules
        size = 5 - len(shape)
        layers = [conv(), {"kind": "upsample", "size": size}, conv(stride=2)]
        modules = [
            convolution(2, 3, 3, padding=1),
            nn.Upsample(scale_factor=size),
            convolution(3, 3, 3, 2, 1),
        ]
        yield f"upsample-{axes}", shape, layers, modules
    for kind, join in (("add", torch.add), ("concatenate", lambda *both: torch.cat(both, 1))):
        layers = [conv(name="a"), conv(name="b", activation="tanh")]
        branch = nn.Sequential(nn.Conv2d(3, 3, 3, padding=1), nn.Tanh())
        modules = [nn.Conv2d(2, 3, 3, padding=1), Skip(join, branch, nn.Identity())]
        yield f"{kind}-skip", image, [*layers, {"kind": kind, "inputs": ["b", "a"]}], modules
        layers = [conv(name="a"), conv(name="b"), conv(name="c", size=1, inputs=["a"])]
        branches = Skip(join, nn.Conv1d(3, 3, 3, padding=1), nn.Conv1d(3, 3, 1))
        modules = [nn.Conv1d(2, 3, 3, padding=1), branches]
        yield f"{kind}-branch", sequence, [*layers, {"kind": kind, "inputs": ["b", "c"]}], modules
    embedding = {"kind": "embedding", "units": 6, "patch": 2}
    modules = [nn.Conv2d(2, 6, 2, 2), nn.Flatten(2), Positions(6, 6)]
    yield "embedding-patches", image, [embedding], modules
    layers = [embedding | {"positions": "none"}, {"kind": "attention", "heads": 3}]
    yield "attention", sequence, layers, [nn.Conv1d(2, 6, 1), SelfAttention(6, 3)]
    layers = [embedding, {"kind": "transformer", "heads": 2, "activation": "gelu"}]
    yield "transformer", sequence, layers, [nn.Conv1d(2, 6, 1), Positions(6, 7), Transformer(6, 2)]


def record_text():
    """A causal transformer on lines, with a warm-up and a cosine that moves with each batch.

    The lines are all as long, so that each batch has as many tokens.
    """
    nn, steps = torch.nn, 6
    letters = np.random.default_rng(0).integers(1, 5, (3 * BATCH, steps - 1))
    tokens = torch.tensor(np.pad(letters, ((0, 0), (1, 1))))
    x, t = F.one_hot(tokens[:, :-1]).double().mT, tokens[:, 1:]
    block = Transformer(6, 2, torch.ones(steps, steps).triu(1).bool())
    network = nn.Sequential(nn.Conv1d(5, 6, 1), Positions(6, steps), block, nn.Conv1d(6, 5, 1))

    def share(done):
        return min((done + 1) / 5, 1) * (0.1 + 0.9 * (1 + np.cos(np.pi * done / 3 / EPOCHS)) / 2)

    schedule = {"schedule": "cosine", "schedule_epochs": EPOCHS, "schedule_by": "batch"}
    preset = {
        "data": {"task": "text", "lines": True, "split": [1, 0, 0]},
        "layers": [
            {"kind": "embedding", "units": 6},
            {"kind": "transformer", "heads": 2, "activation": "gelu"},
        ],
        "training": TRAINING | schedule | {"rate_warm_up": 5},
    }
    text = "\n".join("".join(" abcd"[n] for n in line) for line in letters)
    return {"preset": preset, "text": text, **train(network.double(), x, t, share)}


def record_shaped(shape, layers, modules):
    rows, y = np.random.default_rng(0).normal(size=(ROWS, *shape)).round(2), np.arange(ROWS) % 3
    x, t = torch.tensor(np.moveaxis(rows, -1, 1)), torch.tensor(y)
    hidden = torch.nn.Sequential(*modules, torch.nn.Flatten()).double().eval()
    network = torch.nn.Sequential(hidden, torch.nn.Linear(hidden(x).shape[1], 3).double())
    data = {"x": rows.reshape(ROWS, -1).tolist(), "y": y.tolist(), "shape": shape}
    preset = {
        "data": data | {"split": [1, 0, 0], "scaling": "none"},
        "layers": layers,
        "training": TRAINING,
    }
    return {"preset": preset, **train(network, x, t)}


def train(network, x, t, share=lambda done: 1):
    for values in network.parameters():
        values.data = values.data.round(decimals=3)

    def weights():
        return (
            torch.cat([v.ravel() for v in network.state_dict().values() if v.ndim])
            .numpy()
            .round(9)
            .tolist()
        )

    rule, start = torch.optim.SGD(network.parameters(), lr=0.03, momentum=0.9), weights()
    schedule = torch.optim.lr_scheduler.LambdaLR(rule, share)
    losses = [F.cross_entropy(network.eval()(x), t).item()]
    for _ in range(EPOCHS):
        for batch in torch.arange(len(x)).split(BATCH):
            rule.zero_grad()
            F.cross_entropy(network.train()(x[batch]), t[batch]).backward()
            rule.step()
            schedule.step()
        losses.append(F.cross_entropy(network.eval()(x), t).item())
    return {"start": start, "losses": losses, "weights": weights()}


if __name__ == "__main__":
    torch.manual_seed(0)
    runs = {name: record(activation=name) for name in ACTIVATIONS}
    runs |= {f"{name}-{classes}": record(loss=(name, classes)) for name, classes in LOSSES}
    runs |= {name: record(optimizer=name) for name in OPTIMIZERS}
    runs["weight_decay"] = record(optimizer="adam", weight_decay=0.5)
    runs["l2"] = record(optimizer="momentum", l2=0.1)
    runs["l1"] = record(l1=0.02)
    runs |= {name: record(middle=name) for name in MIDDLES}
    runs["batch_norm-lone-row"] = record(middle="batch_norm", batch=10)
    for name in SCHEDULERS:
        period = 4 if name == "cosine" else 2
        runs[name] = record(schedule=name, schedule_epochs=period, schedule_factor=0.25)
    runs["clip"] = record(clip=0.3)
    runs["rate_multiplier"] = record(optimizer="adam", pace=3, weight_decay=0.5)
    runs["hardest_first"] = record(hardest_first=True)
    runs |= {name: record_shaped(*network) for name, *network in shaped_networks()}
    runs["transformer-text"] = record_text()
    layers = [
        {"kind": "dense", "units": 3, "activation": "tanh"},
        {"kind": "fourier", "octaves": 3},
    ]
    modules = [torch.nn.Flatten(), torch.nn.Linear(14, 3), torch.nn.Tanh(), Waves()]
    runs["fourier"] = record_shaped([7, 2], layers, modules)
    layers = [{"kind": "dense", "units": 3}, {"kind": "spiking", "units": 6, "steps": 12}]
    modules = [*modules[:3], torch.nn.Linear(3, 6), Firing()]
    runs["spiking"] = record_shaped([7, 2], layers, modules)
    layers = [layers[0], {"kind": "fuzzy", "units": 4}]
    runs["fuzzy"] = record_shaped([7, 2], layers, [*modules[:3], Rules(4, 3)])
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(run)}" for name, run in runs.items())
    Path(__file__).with_name("pytorch.json").write_text(f"{{\n{lines}\n}}\n")
