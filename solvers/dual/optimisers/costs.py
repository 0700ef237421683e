"""Rough nanoseconds for each kind of step.

An optimiser adds up the costs of its own steps, and hands over to exact ones once those would have been cheaper.
Counted work, unlike the clock, makes a run repeatable.
"""

import math

MOST_FACTORISED = 8000  # variables; a factorisation of this size takes seconds and 512 MB

# Exact steps: about two rounds of twenty Newton steps.
NEWTON_STEPS = 40
NEWTON_OVERHEAD = 400_000
NEWTON_PER_ROW = 300
PRODUCTS_PER_NANOSECOND = 30  # in forming the normal equations
CHOLESKY_PER_NANOSECOND = 100
PER_GRAM_ENTRY = 10

# SMO, in float32. Float64 takes twice as long.
BLOCK_OVERHEAD = 50_000
SCANNED_PER_NANOSECOND = 4
KERNEL_PRODUCTS_PER_NANOSECOND = 100

# Coordinate descent.
SWEEP_OVERHEAD = 10_000
SWEEP_PER_ROW = 10
DENSE_VALUES_PER_NANOSECOND = 6


def exact_by_weights(variables: int, features: int) -> float:
    """An exact solution on so many variables, found among the weights of a linear model."""
    step = variables * (NEWTON_PER_ROW + features**2 / PRODUCTS_PER_NANOSECOND)
    return NEWTON_STEPS * (step + NEWTON_OVERHEAD)


def exact_by_multipliers(variables: int) -> float:
    """The same, found among the multipliers."""
    if variables > MOST_FACTORISED:
        return math.inf
    step = variables**3 / CHOLESKY_PER_NANOSECOND + PER_GRAM_ENTRY * variables**2
    return NEWTON_STEPS * (step + NEWTON_OVERHEAD)


def smo_block(scanned: int, kernel_products: int, bytes_a_float: int) -> float:
    """One block: the entries scanned inside it, and the multiply-adds that pass its changes on."""
    in_float32 = scanned / SCANNED_PER_NANOSECOND + kernel_products / KERNEL_PRODUCTS_PER_NANOSECOND
    return in_float32 * bytes_a_float / 4 + BLOCK_OVERHEAD


def smo_as_a_whole(variables: int, row_cost: int, squared: bool) -> float:
    """What is usual on noisy data: each variable moves about once, or under a squared loss about three times."""
    return smo_block(0, (3 if squared else 1) * variables**2 * row_cost, 4)


def sweep(rows: int, values_per_row: float, sparse: bool) -> float:
    """One pass of coordinate descent."""
    reading = values_per_row if sparse else values_per_row / DENSE_VALUES_PER_NANOSECOND
    return rows * (SWEEP_PER_ROW + reading) + SWEEP_OVERHEAD
