"""Compiles every built-in loop, or loads it from the cache, ahead of the first real problem."""

import numpy as np

from solvers import explaining, fitting, registry
from solvers.dual.optimisers import blocks, smoothing
from solvers.dual.problem import DualProblem
from solvers.dual.state import Dual
from solvers.kernels.kernel import Kernel
from solvers.kernels.points import prepare
from solvers.kernels.sums import fill_gram
from solvers.reductions.classes import SCHEMES, for_classes

ROWS = 8


def warm_up() -> None:
    """Starts no thread, so a process may fork afterwards."""
    X = np.random.default_rng(0).normal(size=(ROWS, 2))
    labels = np.arange(ROWS) % 2
    examples = fitting.Examples(X, labels)
    solvers = [registry.get(name)() for name in registry.names() if name in registry.BUILT_IN]
    solvers.append(registry.get("smo").model_validate({"margin": "hard"}))
    for solver in solvers:
        fitted = fitting.fit(solver, for_classes(2, SCHEMES[solver.kind]), examples)
        explaining.effects(fitted.scorer, X, X[0], np.array([[0, 2]]))
    fitting.calibrate(fitted, examples)  # for its imports

    # The loops that only a large problem reaches.
    y = 2.0 * labels - 1
    ones = np.ones(ROWS)
    smoothing.narrow(Dual(DualProblem(X, Kernel("linear"), y, y, ones), 1e-3, lambda share: False), ROWS)
    blocks.choose(ones, ones, ones, ones, labels, 1, 1)
    fill_gram(prepare(Kernel("rbf"), X, X[0], np.float32), labels, np.empty((ROWS, ROWS), np.float32))
