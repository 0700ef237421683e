"""The compiled half of SMO: choose a block of rows, and optimise it two variables at a time."""

import numpy as np

from solvers.kernels.tiles import Points, aligned_zeros, pack, write_row
from solvers.matrix import Array
from solvers.native.compiler import compiled, inlined
from solvers.native.lanes import REGISTER_BYTES, if_greater, largest, load, store

NOT_CACHED = -1
BARRED = 1e30  # added to a residual to take it out of a comparison without a branch


@compiled
def choose(beta: Array, low: Array, high: Array, residual: Array, previous: Array, fresh: int, keep: int) -> Array:
    """Up to `keep` free rows of the previous block, then the `fresh` worst violators in each direction."""
    taken = np.zeros(len(beta), np.bool_)
    block = np.empty(keep + 2 * fresh, np.int64)
    size = 0
    for i in previous[::-1]:
        if size < keep and low[i] < beta[i] < high[i]:
            block[size] = i
            taken[i] = True
            size += 1
    for at in range(size // 2):
        block[at], block[size - 1 - at] = block[size - 1 - at], block[at]
    keys = np.empty(fresh)
    rows = np.empty(fresh, np.int64)
    for sign, bound in ((1.0, high), (-1.0, low)):
        keys[:] = -np.inf
        rows[:] = -1
        for i in range(len(beta)):
            key = sign * residual[i]
            if (key > keys[0]) & (beta[i] != bound[i]) & ~taken[i]:
                _replace_least(keys, rows, key, i)
        for i in rows:
            if i >= 0:
                block[size] = i
                taken[i] = True
                size += 1
    return block[:size]


@inlined
def _replace_least(keys: Array, rows: Array, key: float, row: int) -> None:
    """Sift down a binary min-heap."""
    at = 0
    child = 1
    while child < len(keys):
        child += child + 1 < len(keys) and keys[child + 1] < keys[child]  # the lesser of the two
        if keys[child] >= key:
            break
        keys[at] = keys[child]
        rows[at] = rows[child]
        at = child
        child = 2 * child + 1
    keys[at] = key
    rows[at] = row


@compiled
def optimise(
    points: Points,
    rows: Array,
    diagonal: Array,
    shift: Array,
    beta: Array,
    low: Array,
    high: Array,
    residual: Array,
    cache: Array,
    filled: bool,
    goal: float,
    most_steps: int,
) -> int:
    """SMO with second-order selection (Fan, Chen and Lin 2005) on one block, until its violation is below `goal`.

    Changes `beta` and `residual` and returns the number of steps. Unless `cache` is already `filled` with
    the block's kernel matrix, each row is computed into it on first use. `diagonal` includes the `shift`.
    """
    panels = pack(points, rows)
    size = len(panels.offsets)
    lanes = REGISTER_BYTES // cache.itemsize
    work = aligned_zeros(5 * size, cache)
    # Five vectors lie in `work`, from these offsets.
    RESIDUAL = 0
    RISE = size
    FALL = 2 * size
    DIAGONAL = 3 * size
    INDEX = 4 * size
    for at in range(size):
        inside = at < len(rows)
        work[RISE + at] = 0 if inside and beta[at] < high[at] else -BARRED
        work[FALL + at] = 0 if inside and beta[at] > low[at] else BARRED
        work[INDEX + at] = at
        if inside:
            work[RESIDUAL + at] = residual[at]
            work[DIAGONAL + at] = diagonal[at]
    offsets = np.full(len(rows), NOT_CACHED)
    if filled:
        for at in range(len(rows)):
            offsets[at] = at * size
            cache[at * size + at] += shift[at]
    used = 0
    flattest = 1e-6 if cache.itemsize == 4 else 1e-14
    zero = load(work, INDEX) * 0
    row_i = 0
    row_j = 0
    step = 0.0

    steps = 0
    while steps < most_steps:
        best = zero - BARRED
        where = zero
        for at in range(0, size, lanes):
            value = load(work, RESIDUAL + at)
            if steps:
                value = value - (load(cache, row_i + at) - load(cache, row_j + at)) * step
                store(work, RESIDUAL + at, value)
            value = value + load(work, RISE + at)
            where = if_greater(value, best, load(work, INDEX + at), where)
            best = if_greater(value, best, value, best)
        top = largest(best)
        i = int(largest(if_greater(top, best, -1, where)))
        if not top > -BARRED / 2:
            break
        if offsets[i] == NOT_CACHED:
            write_row(panels, points, rows[i], cache, used)
            cache[used + i] += shift[i]
            offsets[i] = used
            used += size
        row_i = offsets[i]

        best = zero
        where = zero
        widest = zero
        own = work[DIAGONAL + i]
        least = flattest * work[DIAGONAL + i] + 1e-30
        for at in range(0, size, lanes):
            gap = top - (load(work, RESIDUAL + at) + load(work, FALL + at))
            gap = if_greater(gap, 0, gap, 0)
            bend = load(work, DIAGONAL + at) + own - load(cache, row_i + at) * 2
            gain = gap * gap / if_greater(bend, least, bend, least)
            where = if_greater(gain, best, load(work, INDEX + at), where)
            best = if_greater(gain, best, gain, best)
            widest = if_greater(gap, widest, gap, widest)
        if not largest(widest) > goal:
            break
        j = int(largest(if_greater(largest(best), best, -1, where)))
        if offsets[j] == NOT_CACHED:
            write_row(panels, points, rows[j], cache, used)
            cache[used + j] += shift[j]
            offsets[j] = used
            used += size
        row_j = offsets[j]

        curvature = max(own + work[DIAGONAL + j] - 2 * cache[row_i + j], least)
        room_i = high[i] - beta[i]
        room_j = beta[j] - low[j]
        step = min((top - work[RESIDUAL + j]) / curvature, room_i, room_j)
        # A multiplier within rounding of its bound would count as free for ever.
        beta[i] = high[i] if room_i <= step * (1 + 1e-12) else beta[i] + step
        beta[j] = low[j] if room_j <= step * (1 + 1e-12) else beta[j] - step
        for at in (i, j):
            work[RISE + at] = 0 if beta[at] < high[at] else -BARRED
            work[FALL + at] = 0 if beta[at] > low[at] else BARRED
        steps += 1
    for at in range(len(rows)):
        residual[at] = work[RESIDUAL + at]
    return steps
