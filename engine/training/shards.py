"""A long batch in shards, which cores can work on side by side. Their gradients are then added."""

from itertools import pairwise

from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import clear
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import Feed
from engine.kernels.team import MOST_PARTS, in_any_order
from engine.kernels.vector import LANES, Floats, load, splat, store
from engine.networks.network import Network
from engine.training.learning import plan_gradient
from engine.training.setup import Setup

# A shard is worth its own gradient if it has this many multiplications, in all and for each weight.
_LEAST_WORK, _LEAST_WORK_PER_WEIGHT = 8_000_000, 128
_MOST_VALUES = 250_000  # for each row, as every shard has its own


@Kernel
def _take(total: Floats, shard: Floats, size: int) -> None:
    """Only the first chunk of a batch starts its gradient afresh, so later shards need clearing."""
    for i in range(0, size, LANES):
        store(total, i, load(total, i) + load(shard, i))
        store(shard, i, splat(0.0))


def count(setup: Setup) -> int:
    """How many shards a batch is cut into. The machine has no say, so results repeat."""
    architecture, rows = setup.architecture, setup.batch_size
    draws_weights = any(layer.is_random and layer.edges for layer in architecture.layers)
    if architecture.needs_whole_batch or draws_weights or architecture.values > _MOST_VALUES:
        return 1
    least_work = max(_LEAST_WORK, _LEAST_WORK_PER_WEIGHT * architecture.size)
    chunks = -(-rows // architecture.feed(rows).lanes)
    return max(1, min(MOST_PARTS, chunks, rows * architecture.work // least_work))


def plan_sharded(
    setup: Setup, network: Network, batch: Feed, gradients: Array, cores: int
) -> list[Step]:
    """Plan a batch's gradient in shards. `batch` holds all of its rows, to be sorted by length."""
    shards, lanes = count(setup), setup.architecture.feed(batch.rows).lanes
    chunks = -(-batch.rows // lanes)
    spans = pairwise(chunks * shard // shards * lanes for shard in range(shards + 1))
    steps = setup.objective.lengths.plan_sorting(batch)
    if cores == 1 and shards > 1:  # The same sums in one set of buffers, which spares the cache.
        feed, own = Feed(lanes), allocate(gradients.size)
        chunk = _plan_chunk(setup, network, feed, own)
        steps.append(clear(gradients))
        for span in spans:
            steps += [feed.over_part(batch, *span, chunk), _take(gradients, own, own.size)]
        return steps
    others, parts = allocate(shards - 1, gradients.size), []
    for span, own in zip(spans, (gradients, *others), strict=True):
        feed = Feed(lanes)
        parts.append(feed.over_part(batch, *span, _plan_chunk(setup, network, feed, own)))
    return [*steps, *in_any_order(parts), *(_take(gradients, own, own.size) for own in others)]


def _plan_chunk(setup: Setup, network: Network, feed: Feed, gradients: Array) -> list[Step]:
    return setup.objective.lengths.plan(
        network, feed, lambda cut: plan_gradient(setup, cut, feed, gradients)[0]
    )
