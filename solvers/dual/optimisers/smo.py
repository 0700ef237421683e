"""Sequential minimal optimisation on blocks of variables (after Wen, Shi, Li, He and Chen 2018)."""

import math
import threading
from functools import cached_property

import numpy as np

from solvers.dual.certificate import optimality
from solvers.dual.optimisers import active_set, blocks, coordinate_descent, costs
from solvers.dual.state import Dual
from solvers.kernels import sums, tiles
from solvers.kernels.points import row_cost
from solvers.matrix import Array
from solvers.native.lanes import STRIP_BYTES

FRESH = 128  # violators taken into a block, in each direction
KEPT = 768  # free variables carried from one block to the next
WHOLE = 2048  # so few variables make a single block
COSTLY = 100  # multiply-adds a kernel value, above which keeping values beats computing them again
WHOLE_IF_COSTLY = 8192
STIFFEST_IN_FLOAT32 = 2e4
LARGEST_IN_FLOAT32 = 1e10
ROUNDS = 30
LEAST_PATIENCE = 3e7  # nanoseconds; before this, asking whether to give up costs more than it saves
PATIENCE = 5  # times the cost of exact steps
CACHE_LINE = 64

_thread = threading.local()


def optimise(dual: Dual) -> None:
    """Descend in float32 where it will do, and check every variable in float64.

    Each round starts from exact residuals, so rounding errors shrink with the steps that remain.
    """
    if dual.is_linear and dual.size > WHOLE:
        # With the weights at hand a row costs one dot product, which no kernel block can match.
        coordinate_descent.optimise(dual)
        return
    points = dual.points_as(np.float32) if _suits_float32(dual) else dual.points
    spent = 0.0
    earlier_violation = np.inf
    for _ in range(ROUNDS):
        violation = dual.violation()
        if violation <= dual.tol or (dual.out_of_time and spent):
            return
        if violation > earlier_violation / 2:
            points = dual.points
        earlier_violation = violation
        descent = _Descent(dual, points, spent)
        gave_up = descent.run()
        dual.move(descent.full_beta())
        spent = descent.spent
        if gave_up:
            return


def _suits_float32(dual: Dual) -> bool:
    in_range = dual.scale > 1 / LARGEST_IN_FLOAT32 and dual.diagonal.max() < LARGEST_IN_FLOAT32
    return bool(in_range and dual.stiffness < STIFFEST_IN_FLOAT32)


class _Descent:
    """A working copy of the variables that may still move, which shrinks as they settle."""

    def __init__(self, dual: Dual, points: tiles.Points, spent: float) -> None:
        self.dual = dual
        self.points = points
        self.spent = spent
        self.variables = np.arange(dual.size)
        self.settled = dual.beta.copy()
        self.beta = dual.beta.copy()
        self.residual = dual.residual.copy()
        self.low = dual.low
        self.high = dual.high
        self.block = self.variables[:0]

    @cached_property
    def panels(self) -> tiles.Panels:
        return tiles.pack(self.points, self.variables)

    def full_beta(self) -> Array:
        self.settled[self.variables] = self.beta
        return self.settled

    def run(self) -> bool:
        """Step until the working variables meet the tolerance. Returns True if it gave up instead."""
        dual = self.dual
        goal = 0.9 * dual.tol  # leaves room for rounding, which spares a second round
        usual = costs.smo_as_a_whole(dual.size, row_cost(self.points), squared=len(dual.shift) > 0)
        while True:
            floor, ceiling, _ = optimality(self.beta, self.low, self.high, self.residual)
            violation = floor - ceiling
            if not violation > goal:
                return False
            self._shrink(floor, ceiling)
            moved = self._step(max(0.9 * goal, violation / 10), 0.9 * goal)
            dual.record_copy(self.beta, self.low, self.high, self.residual)
            if dual.tick(violation, self.spent / usual) or not moved or self._crawling():
                return True

    def _crawling(self) -> bool:
        if self.spent < LEAST_PATIENCE:
            return False
        free = np.count_nonzero((self.low < self.beta) & (self.beta < self.high))
        return self.spent > PATIENCE * active_set.cost(self.dual, int(free)) + self.dual.size**2

    def _shrink(self, floor: float, ceiling: float) -> None:
        if len(self.variables) <= FRESH * 2:
            return
        held_low = (self.beta == self.low) & (self.residual < ceiling)
        held_high = (self.beta == self.high) & (self.residual > floor)
        idle = held_low | held_high
        idle[self.block] = False
        if np.count_nonzero(idle) < len(idle) / 5:
            return
        self.full_beta()
        stay = np.flatnonzero(~idle)
        self.block = np.searchsorted(stay, self.block)
        self.variables = self.variables[stay]
        self.beta = self.beta[stay]
        self.residual = self.residual[stay]
        self.low = self.low[stay]
        self.high = self.high[stay]
        vars(self).pop("panels", None)

    def _step(self, block_goal: float, final_goal: float) -> bool:
        """Optimise one block and pass its changes on. Returns False if nothing could move."""
        cost = row_cost(self.points)
        keep_values = cost > COSTLY
        whole = len(self.variables) <= (WHOLE_IF_COSTLY if keep_values else WHOLE)
        if whole:
            block = np.arange(len(self.variables))
            goal = final_goal
            most_steps = 10 * len(block) + 1000
        else:
            self.block = blocks.choose(self.beta, self.low, self.high, self.residual, self.block, FRESH, KEPT)
            block = self.block
            goal = block_goal
            most_steps = 10 * len(block)
        chosen = self.variables[block]
        shift = self.dual.shift[chosen] if len(self.dual.shift) else np.zeros(len(block))
        beta = self.beta[block]
        residual = self.residual[block]
        cache = _row_cache(len(block), self.points.values)
        if keep_values:
            sums.fill_gram(self.points, chosen, cache)
        steps = blocks.optimise(
            self.points,
            chosen,
            self.dual.diagonal[chosen],
            shift,
            beta,
            self.low[block],
            self.high[block],
            residual,
            cache.ravel(),
            keep_values,
            goal,
            most_steps,
        )
        decrease = self.beta[block] - beta
        changed = np.flatnonzero(decrease)
        self.beta[block] = beta
        if whole and steps < most_steps:
            self.residual = residual
        else:
            sums.add_expansion(self.panels, self.points, chosen[changed], decrease[changed], self.residual)
            self.residual[block] += shift * decrease
        kernel_products = len(changed) * len(self.variables) * cost
        self.spent += costs.smo_block(steps * len(block), kernel_products, self.points.values.itemsize)
        return len(changed) > 0


def _row_cache(rows: int, like: Array) -> Array:
    """Room for a block's kernel matrix. A small one is reused, since fresh pages cost more than filling them."""
    strips = math.ceil(rows * like.itemsize / STRIP_BYTES)
    size = rows * strips * STRIP_BYTES
    if rows > WHOLE:
        room = np.empty(size + CACHE_LINE, np.uint8)
    else:
        if not hasattr(_thread, "room"):
            _thread.room = np.empty(8 * WHOLE**2 + CACHE_LINE, np.uint8)
        room = _thread.room
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start + size].view(like.dtype).reshape(rows, -1)
