"""Kernels, and weighted sums of them over many rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from solvers import tiles
from solvers.models import Array
from solvers.native import threads
from solvers.native.lanes import STRIP_BYTES
from solvers.tiles import Panels, Points, Terms

WORK_PER_TASK = 6_000_000  # multiply-adds; a smaller task is not worth waking a thread for
GRAM_BAND = 96
FARTHEST = {4: 1e4, 8: 1e6}  # by bytes a float: the squared norm past which dot products lose an RBF value


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def centre(self, X: Array) -> Array:
        """An origin that leaves the SVM unchanged. The median turns a mostly constant column into zeros."""
        if self.name == "poly" or not len(X):
            return np.zeros(X.shape[1])
        sample = np.sort(X[:: len(X) // 64 + 1], axis=0)
        return np.array(sample[len(sample) // 2])

    def points(self, X: Array, centre: Array, dtype: DTypeLike = np.float64, form: int | None = None) -> Points:
        """Rows ready for the tile routine. Both sides of a product must share a centre and a form."""
        X, like = np.require(X, np.float64, ["C", "W"]), np.empty(0, dtype)
        if self.name == "rbf":
            by_distance = form == tiles.DISTANCE
            scale = np.sqrt(self.gamma / np.log(2) * (1 if by_distance else 2))
            starts, columns, values, norms = tiles.sparsify(X, centre, scale, by_distance, like)
            if form is None and norms.max(initial=0) > FARTHEST[like.itemsize]:
                return self.points(X, centre, dtype, tiles.DISTANCE)
            offsets = np.zeros(len(X)) if by_distance else -norms / 2
            form = tiles.DISTANCE if by_distance else tiles.EXPONENTIAL
            return Points(starts, columns, values, offsets.astype(dtype), X.shape[1], form, 1)
        gamma, degree, coef0 = (self.gamma, int(self.degree), self.coef0) if self.name == "poly" else (1.0, 1, 0.0)
        starts, columns, values, _ = tiles.sparsify(X, centre, np.sqrt(gamma), False, like)
        return Points(starts, columns, values, np.full(len(X), coef0 / 2, dtype), X.shape[1], tiles.POWER, degree)

    def diagonal(self, X: Array) -> Array:
        """k(x, x) for each row."""
        if self.name == "rbf":
            return np.ones(len(X))
        norms: Array = np.einsum("ij,ij->i", X, X)
        with np.errstate(over="ignore"):
            return (self.gamma * norms + self.coef0) ** self.degree if self.name == "poly" else norms


def add_sums(panels: Panels, points: Points, terms: Terms, out: Array) -> None:
    """`tiles.add_sums` for all the packed rows, spread over threads."""
    count, width = out.shape[1], STRIP_BYTES // points.values.itemsize
    tasks = min(4 * threads.available(), count * len(terms.rows) * row_cost(points) // WORK_PER_TASK)
    step = (count // (max(1, tasks) * width) + 1) * width
    threads.for_each(
        -(-count // step), lambda at: tiles.add_sums(panels, at * step, min(count, (at + 1) * step), points, terms, out)
    )


def add_expansion(panels: Panels, points: Points, rows: Array, weights: Array, out: Array) -> None:
    """To each packed row's entry in `out`, add the sum of `weights * k(row, points[rows])`."""
    terms = Terms(rows, np.arange(len(rows) + 1), np.zeros(len(rows), np.int64), weights.astype(points.values.dtype))
    add_sums(panels, points, terms, out[None])


def fill_gram(points: Points, rows: Array, matrix: Array) -> None:
    """Write the kernel matrix of some of the points. Its rows may be padded to whole strips."""
    panels, count, ones = tiles.pack(points, rows), np.arange(GRAM_BAND + 1), np.ones(GRAM_BAND, matrix.dtype)

    def fill_band(band: int) -> None:
        start, stop = band * GRAM_BAND, min(len(rows), (band + 1) * GRAM_BAND)
        own = matrix[start:stop]
        own[:, :stop] = own[:, len(rows) :] = 0
        tiles.add_sums(panels, 0, stop, points, Terms(rows[start:stop], count, count, ones), own)
        matrix[:start, start:stop] = own[:, :start].T

    bands = -(-len(rows) // GRAM_BAND)
    threads.for_each(bands, lambda turn: fill_band(bands - 1 - turn))  # the longest first


def row_cost(points: Points) -> int:
    """The multiply-adds in one kernel value."""
    return len(points.values) // max(1, len(points.offsets)) + 12


class Expansions:
    """Several kernel expansions as one function. A vector that many of them use is evaluated once."""

    BLOCK_CELLS = 4_000_000

    def __init__(self, kernel: Kernel, expansions: Sequence[tuple[Array, Array]]) -> None:
        vectors = np.vstack([vectors for vectors, _ in expansions]).astype(np.float64, order="C", copy=False)
        weights = np.concatenate([weights for _, weights in expansions]).astype(np.float64)
        outputs = np.repeat(np.arange(len(expansions)), [len(weights) for _, weights in expansions])
        owners = np.arange(len(vectors))
        if len(expansions) > 1:
            first_use: dict[bytes, int] = {}
            keys = vectors.view(f"V{8 * vectors.shape[1]}").ravel().tolist()
            owners = np.array([first_use.setdefault(key, at) for at, key in enumerate(keys)], np.int64)
        order = np.argsort(owners, kind="stable")
        distinct, starts = np.unique(owners[order], return_index=True)
        self.kernel, self.count = kernel, len(expansions)
        # A linear SVM's solution does not depend on the origin, but the value of a linear kernel does.
        self.centre = kernel.centre(vectors) if kernel.name == "rbf" else np.zeros(vectors.shape[1])
        self.points = kernel.points(vectors[distinct], self.centre)
        self.terms = Terms(np.arange(len(distinct)), np.append(starts, len(order)), outputs[order], weights[order])

    def __call__(self, X: Array) -> Array:
        step = max(1, self.BLOCK_CELLS // X.shape[1])
        blocks = [self._block(X[start : start + step]) for start in range(0, max(1, len(X)), step)]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    def _block(self, X: Array) -> Array:
        queries = self.kernel.points(X, self.centre, form=self.points.form)
        out = np.zeros((self.count, len(X)))
        add_sums(tiles.pack(queries, np.arange(len(X))), self.points, self.terms, out)
        return out
