"""Weighted sums of a kernel over many rows, spread over threads."""

import math

import numpy as np

from solvers import matrix
from solvers.kernels import tiles
from solvers.kernels.kernel import Kernel, centre
from solvers.kernels.points import prepare, row_cost
from solvers.kernels.tiles import Panels, Points, Terms
from solvers.matrix import Array, Matrix
from solvers.native import threads
from solvers.native.lanes import STRIP_BYTES

WORK_PER_TASK = 6_000_000  # multiply-adds; a smaller task is not worth waking a thread for
TASKS_PER_THREAD = 4
GRAM_BAND = 96
BLOCK_CELLS = 4_000_000


def add_sums(panels: Panels, points: Points, terms: Terms, out: Array) -> None:
    """`tiles.add_sums` for all the packed rows. `out` is of shape (outputs, packed rows)."""
    count = out.shape[1]
    strip = STRIP_BYTES // points.values.itemsize
    work = count * len(terms.rows) * row_cost(points)
    tasks = max(1, min(TASKS_PER_THREAD * threads.available(), work // WORK_PER_TASK))
    step = (count // (tasks * strip) + 1) * strip

    def add_share(at: int) -> None:
        tiles.add_sums(panels, at * step, min(count, (at + 1) * step), points, terms, out)

    threads.for_each(math.ceil(count / step), add_share)


def add_expansion(panels: Panels, points: Points, rows: Array, coefficients: Array, out: Array) -> None:
    """To each packed row's entry in `out`, add the sum of `coefficients * k(row, points[rows])`."""
    terms = Terms(
        rows=rows,
        starts=np.arange(len(rows) + 1),
        outputs=np.zeros(len(rows), np.int64),
        coefficients=coefficients.astype(points.values.dtype),
    )
    add_sums(panels, points, terms, out[None])


def fill_gram(points: Points, rows: Array, gram: Array) -> None:
    """Write the kernel matrix of some of the points. Its rows may be padded to whole strips."""
    panels = tiles.pack(points, rows)
    each_its_own = np.arange(GRAM_BAND + 1)
    ones = np.ones(GRAM_BAND, gram.dtype)

    def fill_band(band: int) -> None:
        start = band * GRAM_BAND
        stop = min(len(rows), start + GRAM_BAND)
        own = gram[start:stop]
        own[:, :stop] = 0
        own[:, len(rows) :] = 0
        tiles.add_sums(panels, 0, stop, points, Terms(rows[start:stop], each_its_own, each_its_own, ones), own)
        gram[:start, start:stop] = own[:, :start].T

    bands = math.ceil(len(rows) / GRAM_BAND)
    threads.for_each(bands, lambda turn: fill_band(bands - 1 - turn))  # the longest first


class Expansions:
    """Several weighted sums of one kernel over shared vectors, as one function of a matrix.

    Sum j takes the next `sizes[j]` terms, and term t is `coefficients[t] * k(vectors[members[t]], x)`.
    """

    def __init__(
        self,
        kernel: Kernel,
        vectors: Array,
        members: Array,
        coefficients: Array,
        sizes: Array,
        dtype: type = np.float64,
    ) -> None:
        vectors = matrix.dense(np.asarray(vectors)) if len(members) else np.empty((0, 0))
        self.kernel = kernel
        self.count = len(sizes)
        self.origin = centre(vectors) if kernel.ignores_origin else np.zeros(vectors.shape[1])
        self.points = prepare(kernel, vectors, self.origin, dtype)
        by_vector = np.argsort(members, kind="stable")
        self.terms = Terms(
            rows=np.arange(len(vectors)),
            starts=np.searchsorted(members[by_vector], np.arange(len(vectors) + 1)),
            outputs=np.repeat(np.arange(len(sizes)), sizes)[by_vector],
            coefficients=np.asarray(coefficients, dtype)[by_vector],
        )

    def __call__(self, X: Matrix) -> Array:
        """Of shape (sums, rows)."""
        if not len(self.terms.rows):
            return np.zeros((self.count, X.shape[0]))
        if X.shape[1] != self.points.features:  # compiled code checks no bounds
            raise ValueError(f"The vectors have {self.points.features} features, and the rows {X.shape[1]}.")
        parts = [self._block(block) for block in matrix.blocks(X, max(1, BLOCK_CELLS // X.shape[1]))]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def _block(self, X: Matrix) -> Array:
        rows = X.shape[0]
        queries = prepare(self.kernel, X, self.origin, self.points.values.dtype, self.points.form)
        out = np.zeros((self.count, rows))
        add_sums(tiles.pack(queries, np.arange(rows)), self.points, self.terms, out)
        return out
