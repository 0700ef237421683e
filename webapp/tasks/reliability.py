"""How often things happened, beside the probability that they were given."""

import numpy as np
from pydantic import BaseModel

from solvers.matrix import Array
from webapp.tasks import measures

MOST_BINS = 10
FEWEST_BINS = 3
ROWS_A_BIN = 25


class Bin(BaseModel):
    """Rows of similar probability."""

    rows: int
    probability: float
    share: float
    interval: tuple[float, float]


def bins(targets: Array, probabilities: Array) -> list[Bin]:
    """For two classes, of the positive one. With more, of each row's answer being right."""
    if probabilities.shape[1] == 2:
        claimed = probabilities[:, 1]
        happened = targets == 1
    else:
        claimed = probabilities.max(axis=1)
        happened = targets == probabilities.argmax(axis=1)
    count = min(MOST_BINS, max(FEWEST_BINS, len(targets) // ROWS_A_BIN))
    # Edges halfway between even shares of the rows and of the probability, so that a rare class's few rows show.
    ordered = np.sort(claimed)
    progress = (np.cumsum(ordered) / max(ordered.sum(), 1e-300) + np.linspace(0, 1, len(ordered))) / 2
    edges = np.interp(np.arange(1, count) / count, progress, ordered)
    bin_of_row = np.searchsorted(edges, claimed)
    found = []
    for number in np.unique(bin_of_row):
        own = bin_of_row == number
        rows = int(np.count_nonzero(own))
        share = float(happened[own].mean())
        found.append(
            Bin(rows=rows, probability=claimed[own].mean(), share=share, interval=measures.wilson(share, rows))
        )
    return found
