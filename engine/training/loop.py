"""The compiled loop that runs batch after batch and epoch after epoch."""

from engine.heads.scores import LOSS, METRIC
from engine.kernels.compiler import Kernel, inline
from engine.kernels.program import run
from engine.kernels.rows import KEY, feed_rows, shuffle
from engine.kernels.vector import (
    LANES,
    Doubles,
    Floats,
    Ints,
    lane_sum,
    load,
    mix,
    offset,
    splat,
    store,
)

# The clock. Its first fields are the counters of a State; a copy of them follows at CHECKPOINT.
EPOCH, POSITION, STEP, UPDATES = range(4)
COUNTERS = CHECKPOINT = 4
SEED, BUDGET, LAST_EPOCH, SHUFFLED_FOR, LOGGED, BEST_EPOCH, STOPPED = range(8, 15)
CLOCK_SIZE = 15

# The gauges: two tallies, then what they are divided by and compared with.
TALLY_SIZE = 2  # the loss and the metric
TRAIN_TALLY, VALIDATION_TALLY = 0, TALLY_SIZE
TRAIN_ROWS, VALIDATION_ROWS, BEST_LOSS, LOSS_CEILING = range(2 * TALLY_SIZE, 2 * TALLY_SIZE + 4)
GAUGES_SIZE = LOSS_CEILING + 1

# A line of the log: the epoch, then the mean loss and metric on training and on validation rows.
LOG_WIDTH, LOG_LINES = 5, 8192


@inline
def _copy(out: Floats, source: Floats, size: int) -> None:
    for i in range(0, size, LANES):
        store(out, i, load(source, i))


@inline
def _all_finite(values: Floats, size: int) -> bool:
    zeros = splat(0.0)
    for i in range(0, size, LANES):
        zeros += load(values, i) * 0.0  # Infinity and NaN give NaN.
    return bool(lane_sum(zeros) == 0.0)


@Kernel
def train(
    learn: Ints,
    update: Ints,
    end_epoch: Ints,
    rows: Ints,
    order: Ints,
    count: int,
    batch_size: int,
    joins_lone_row: int,
    shuffles: int,
    lanes: int,
    cursor: Ints,
    clock: Ints,
) -> None:
    """Train until the budget of batches is spent, the last epoch is done or the log is full."""
    order_key, dropout_key = mix(clock[SEED], 0), mix(clock[SEED], 1)
    while clock[BUDGET] > 0 and clock[EPOCH] < clock[LAST_EPOCH]:
        if shuffles and clock[SHUFFLED_FOR] != clock[EPOCH]:
            shuffle(order, rows, count, mix(order_key, clock[EPOCH]))
            clock[SHUFFLED_FOR] = clock[EPOCH]
        left = count - clock[POSITION]
        size = left if left <= batch_size + joins_lone_row else batch_size
        cursor[KEY] = mix(dropout_key, clock[STEP])
        feed_rows(learn, offset(order, clock[POSITION]), size, lanes, cursor)
        clock[STEP] += 1
        clock[UPDATES] += 1
        run(update)
        clock[BUDGET] -= 1
        clock[POSITION] += size
        if clock[POSITION] == count:
            clock[POSITION] = 0
            clock[EPOCH] += 1
            run(end_epoch)
            if clock[STOPPED] or clock[LOGGED] == LOG_LINES:
                return


@Kernel
def record_epoch(
    clock: Ints,
    gauges: Doubles,
    log: Doubles,
    memory: Floats,
    checkpoint: Floats,
    memory_size: int,
    best: Floats,
    weights_size: int,
) -> None:
    """Log the scores in the tallies and keep the weights, unless training has diverged."""
    line = offset(log, clock[LOGGED] * LOG_WIDTH)
    line[0] = clock[EPOCH]
    line[1] = train_loss = gauges[TRAIN_TALLY + LOSS] / gauges[TRAIN_ROWS]
    line[2] = gauges[TRAIN_TALLY + METRIC] / gauges[TRAIN_ROWS]
    line[3] = validation_loss = gauges[VALIDATION_TALLY + LOSS] / gauges[VALIDATION_ROWS]
    line[4] = gauges[VALIDATION_TALLY + METRIC] / gauges[VALIDATION_ROWS]
    for i in range(2 * TALLY_SIZE):
        gauges[i] = 0.0
    is_finite = (line[2] + line[3] + line[4]) * 0.0 == 0.0 and _all_finite(memory, memory_size)
    if not (is_finite and train_loss < gauges[LOSS_CEILING]):
        clock[STOPPED] = 1  # diverged
        return
    clock[LOGGED] += 1
    _copy(checkpoint, memory, memory_size)
    for i in range(COUNTERS):
        clock[CHECKPOINT + i] = clock[i]
    if validation_loss < gauges[BEST_LOSS]:
        gauges[BEST_LOSS], clock[BEST_EPOCH] = validation_loss, clock[EPOCH]
        _copy(best, memory, weights_size)
