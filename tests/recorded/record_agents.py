"""Writes agents.json, some updates in PyTorch: uv run --with torch python THIS_FILE"""

import copy
import json
from pathlib import Path

import torch
from torch import nn
from torch.distributions import Categorical
from torch.nn import functional as F

ROWS, COPIES, RATE, DISCOUNT, FORESIGHT, ENTROPY, CLIP, PASSES = 20, 2, 0.5, 0.9, 0.8, 0.1, 0.1, 4
REACH, VALUE_SCALE = torch.tensor([2.4, 2, 0.20943951, 2]), 50  # cart-pole's

torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
before, after = ((torch.randn(ROWS, 4) * REACH).round(decimals=3) for _ in range(2))
actions, rewards = torch.randint(2, (ROWS,)), (2 * torch.randn(ROWS)).round(decimals=2)
ended, over = torch.zeros(ROWS), torch.zeros(ROWS)
ended[[4, 11]], over[[4, 7, 11, 14, 19]] = 1, 1  # Three are cut off by the time limit.
after = torch.where(over[:, None] > 0, after, before.roll(-1, 0))


def network(outputs):
    made = nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, outputs))
    for values in made.parameters():
        values.data = values.data.round(decimals=3)
    return made


def descend(model, loss, passes):
    def weights():
        return nn.utils.parameters_to_vector(model.parameters()).detach().round(decimals=9).tolist()

    start, rule = weights(), torch.optim.SGD(model.parameters(), RATE)
    for _ in range(passes):
        rule.zero_grad()
        loss().backward()
        rule.step()
    return {"start": start, "weights": weights()}


def dqn(has_target):
    model = network(2)
    judge = copy.deepcopy(model) if has_target else model

    def loss():
        target = rewards + DISCOUNT * (1 - ended) * judge(after / REACH).max(1).values.detach()
        return F.huber_loss(model(before / REACH)[range(ROWS), actions], target)

    return descend(model, loss, PASSES)


def ppo():
    model = network(3)
    with torch.no_grad():
        y, ahead = model(before / REACH), model(after / REACH)[:, 2]
        surprises = rewards / VALUE_SCALE + DISCOUNT * (1 - ended) * ahead - y[:, 2]
        gains, old = torch.zeros(ROWS + COPIES), Categorical(logits=y[:, :2]).log_prob(actions)
        for n in reversed(range(ROWS)):
            gains[n] = surprises[n] + DISCOUNT * FORESIGHT * (1 - over[n]) * gains[n + COPIES]
        gains = gains[:ROWS]
        targets, gains = gains + y[:, 2], (gains - gains.mean()) / gains.std(correction=0)

    def loss():
        y = model(before / REACH)
        policy = Categorical(logits=y[:, :2])
        ratio = (policy.log_prob(actions) - old).exp()
        gain = torch.min(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains).mean()
        return -gain - ENTROPY * policy.entropy().mean() + F.mse_loss(y[:, 2], targets) / 2

    return descend(model, loss, PASSES)


def reinforce(has_baseline):
    model, returns, later = network(3), torch.zeros(ROWS), 0.0
    with torch.no_grad():
        for n in reversed(range(ROWS)):
            later = (1 - ended[n]) * model(after[n] / REACH)[2] if over[n] else later
            returns[n] = later = rewards[n] / VALUE_SCALE + DISCOUNT * later
        gains = returns - has_baseline * model(before / REACH)[:, 2]

    def loss():
        y = model(before / REACH)
        policy = Categorical(logits=y[:, :2])
        gain = (policy.log_prob(actions) * gains / gains.square().mean().sqrt()).mean()
        return -gain - ENTROPY * policy.entropy().mean() + F.mse_loss(y[:, 2], returns) / 2

    return descend(model, loss, 1)


if __name__ == "__main__":
    exploring = {"discount": DISCOUNT, "exploration": ENTROPY}
    stretches = {"worlds": COPIES, "stretch": ROWS // COPIES, "passes": PASSES}
    cases = [
        ({"kind": "dqn", "replay": ROWS, "target_period": period}, PASSES, dqn(period > 0))
        for period in (0, 100)
    ]
    cases.append(
        ({"kind": "ppo", "foresight": FORESIGHT, "clip_range": CLIP} | stretches, 1, ppo())
    )
    cases += [
        ({"kind": "reinforce", "baseline": each}, 1, reinforce(each)) for each in (True, False)
    ]
    rows = torch.column_stack(
        [F.pad(before, (0, 2)), F.pad(after, (0, 2)), actions, rewards, ended, over]
    )
    cases = [
        {"method": method | exploring, "rounds": rounds, **run} for method, rounds, run in cases
    ]
    content = {"rate": RATE, "transitions": rows.tolist(), "cases": cases}
    Path(__file__).with_name("agents.json").write_text(json.dumps(content) + "\n")
