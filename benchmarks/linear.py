"""`coordinate-descent` beside LIBLINEAR."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

import solvers
from benchmarks import measure
from benchmarks.cases import Case, Source
from solvers import Array

GENERATED: list[Case] = [
    ((10_000, 20), {"C": 1}),
    ((100_000, 20), {"C": 0.1}),
    ((100_000, 50), {"C": 10}),
    ((10_000, 800), {"C": 0.1}),
    ((50_000, 300, 2, 0.05), {"C": 1}),
    ((1_000_000, 20), {"C": 1}),
]
PUBLIC: list[Case] = [
    *(
        (name, {"C": 1})
        for name in ("spambase", "magic", "htru2", "codrna", "electricity", "adult", "a9a", "w8a", "mushroom")
    ),
    ("magic", {"C": 100}),
]


def _primal(model: Any, X: Array, y: Array, C: float) -> float:
    return float((model.coef_**2).sum() / 2 + C * np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X)).sum())


def coordinate_descent(source: Source) -> None:
    measure.heading("Data", "`coordinate-descent`", "LinearSVC", "Ratio")
    ratios = []
    for name, X, y, parameters in source.each(GENERATED, PUBLIC):
        ours = solvers.create("coordinate-descent", **parameters)
        peer = LinearSVC(loss="hinge", random_state=0, **parameters)
        times = measure.alternately(ours=partial(ours.fit, X, y), peer=partial(peer.fit, X, y))
        as_good = _primal(ours, X, y, **parameters) <= 1.001 * _primal(peer, X, y, **parameters)
        ratios.append(measure.ratio(times, as_good))
        measure.row(name, *measure.cells(times, as_good))
    measure.row("Geometric mean", "", "", measure.summary(ratios))
