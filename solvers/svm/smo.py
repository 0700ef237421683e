"""Sequential minimal optimisation on blocks of rows (after Wen, Shi, Li, He and Chen 2018)."""

import threading
from functools import cached_property

import numpy as np

from solvers import kernels, tiles
from solvers.models import Array
from solvers.native.lanes import STRIP_BYTES
from solvers.svm import active_set, blocks, coordinate_descent
from solvers.svm.base import KernelMachine
from solvers.svm.certificate import optimality
from solvers.svm.dual import Dual

FRESH = 128  # violators taken into a block, in each direction
KEPT = 768  # free rows carried from one block to the next
WHOLE = 2048  # so few rows make a single block
COSTLY = 100  # multiply-adds a kernel value, above which keeping values beats computing them again
WHOLE_IF_COSTLY = 8192
STIFFEST_IN_FLOAT32 = 2e4
ROUNDS = 30

_thread = threading.local()


class Smo(KernelMachine):
    """The fast, general SVM: straight or curved boundaries, on up to hundreds of thousands of rows.
    Choose it first, unless the data arrives as a stream or runs to millions of rows.
    """

    name = "smo"
    title = "SVM by sequential minimal optimisation"

    def climb(self, dual: Dual) -> None:
        """Descend in float32 where it will do, and check every row in float64.

        Each round starts from exact residuals, so rounding errors shrink with the steps that remain.
        """
        if dual.linear and len(dual.y) > WHOLE:
            # With the weights at hand a row costs one dot product, which no kernel block can match.
            coordinate_descent.descend(dual)
            return
        rough = dual.stiffness < STIFFEST_IN_FLOAT32 and 1e-10 < dual.scale <= dual.diagonal.max() < 1e10
        points = dual.prepare(np.float32) if rough else dual.points
        spent, before = 0.0, np.inf
        for _ in range(ROUNDS):
            violation = dual.violation()
            if violation <= dual.tol or (dual.out_of_time and spent):
                return
            if violation > before / 2:
                points = dual.points
            descent, before = _Descent(dual, points, spent), violation
            crawled = descent.run()
            dual.move(descent.full_beta())
            spent = descent.spent
            if crawled:
                return


class _Descent:
    """A working copy of the rows that may still move, which shrinks as they settle."""

    def __init__(self, dual: Dual, points: tiles.Points, spent: float) -> None:
        self.dual, self.points, self.spent = dual, points, spent
        self.rows, self.settled = np.arange(len(dual.y)), dual.beta.copy()
        self.beta, self.residual = dual.beta.copy(), dual.residual.copy()
        self.low, self.high = dual.low, dual.high
        self.block = self.rows[:0]

    @cached_property
    def panels(self) -> tiles.Panels:
        return tiles.pack(self.points, self.rows)

    def full_beta(self) -> Array:
        self.settled[self.rows] = self.beta
        return self.settled

    def run(self) -> bool:
        """Step until the working rows meet the tolerance. Returns True if it gave up instead."""
        dual = self.dual
        goal = 0.9 * dual.tol  # leaves room for rounding, which spares a second round
        while True:
            floor, ceiling, _ = optimality(self.beta, self.low, self.high, self.residual)
            if not floor - ceiling > goal:
                return False
            self._shrink(floor, ceiling)
            moved = self._step(max(0.9 * goal, (floor - ceiling) / 10), 0.9 * goal)
            dual.record(self.beta, self.low, self.high, self.residual)
            if dual.tick(floor - ceiling) or not moved or self._crawling():
                return True

    def _crawling(self) -> bool:
        if self.spent < 3e7:
            return False
        free = np.count_nonzero((self.low < self.beta) & (self.beta < self.high))
        return self.spent > 5 * active_set.cost(self.dual, int(free)) + len(self.dual.y) ** 2

    def _shrink(self, floor: float, ceiling: float) -> None:
        if len(self.rows) <= FRESH * 2:
            return
        idle = ((self.beta == self.low) & (self.residual < ceiling)) | (
            (self.beta == self.high) & (self.residual > floor)
        )
        idle[self.block] = False
        if np.count_nonzero(idle) < len(idle) / 5:
            return
        self.full_beta()
        stay = np.flatnonzero(~idle)
        self.block = np.searchsorted(stay, self.block)
        self.rows, self.beta, self.residual = self.rows[stay], self.beta[stay], self.residual[stay]
        self.low, self.high = self.low[stay], self.high[stay]
        vars(self).pop("panels", None)

    def _step(self, block_goal: float, final_goal: float) -> bool:
        """Optimise one block and pass its changes on. Returns False if nothing could move."""
        cost = kernels.row_cost(self.points)
        whole = len(self.rows) <= (WHOLE_IF_COSTLY if cost > COSTLY else WHOLE)
        if whole:
            block, goal, most_steps = np.arange(len(self.rows)), final_goal, 10 * len(self.rows) + 1000
        else:
            block = self.block = blocks.choose(self.beta, self.low, self.high, self.residual, self.block, FRESH, KEPT)
            goal, most_steps = block_goal, 10 * len(block)
        rows, before, residual = self.rows[block], self.beta[block], self.residual[block]
        beta, cache = before.copy(), _row_cache(len(block), self.points.values)
        if cost > COSTLY:
            kernels.fill_gram(self.points, rows, cache)
        steps = blocks.optimise(
            self.points,
            rows,
            self.dual.diagonal[rows],
            beta,
            self.low[block],
            self.high[block],
            residual,
            cache.ravel(),
            cost > COSTLY,
            goal,
            most_steps,
        )
        changed = np.flatnonzero(beta != before)
        self.beta[block] = beta
        if whole and steps < most_steps:
            self.residual = residual
        else:
            kernels.add_expansion(self.panels, self.points, rows[changed], (before - beta)[changed], self.residual)
        nanoseconds = steps * len(block) / 4 + len(changed) * len(self.rows) * cost / 100
        self.spent += nanoseconds * self.points.values.itemsize / 4 + 50_000
        return len(changed) > 0


def _row_cache(rows: int, like: Array) -> Array:
    """Room for a block's kernel matrix. A small one is reused, since fresh pages cost more than filling them."""
    size = rows * -(-rows * like.itemsize // STRIP_BYTES) * STRIP_BYTES
    if rows > WHOLE:
        room = np.empty(size + 64, np.uint8)
    else:
        if not hasattr(_thread, "room"):
            _thread.room = np.empty(8 * WHOLE**2 + 64, np.uint8)
        room = _thread.room
    start = -room.ctypes.data % 64
    return room[start : start + size].view(like.dtype).reshape(rows, -1)
