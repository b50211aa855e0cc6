"""The steps that turn some rows into a gradient: forward, the loss's gradient, and backward."""

from engine.kernels.compiler import Step
from engine.kernels.memory import Array
from engine.kernels.rows import Feed
from engine.networks.network import Network, Passes
from engine.training.augmentation import plan_augmentation
from engine.training.setup import Setup
from engine.training.variational import plan_noise_estimate


def plan_gradient(
    setup: Setup, network: Network, feed: Feed, gradients: Array, *, is_learning: bool = True
) -> tuple[list[Step], Passes]:
    """Unless it `is_learning`, there is no dropout or noise, and the network stays untouched."""
    objective = setup.objective
    passes = network.plan(objective.dataset.x, feed, gradients, is_learning=is_learning)
    (gather, *forward), x, y = passes.forward, passes.tensors[0], passes.tensors[-1]
    assert y.has_gradient, "Kernels check no bounds, and this model has no gradient."
    if is_learning:
        forward[:0] = plan_augmentation(setup.experiment.training, x, feed)
    fetch, t, weights = objective.plan_targets(feed)
    loss = objective.head.form.gradient(
        y.values, t, weights, y.gradient, *y.values.shape, objective.head.constants, feed.cursor
    )
    if is_learning:
        forward += plan_noise_estimate(network, y.values, t, feed)
    return [*fetch, gather, *forward, loss, *passes.backward], passes
