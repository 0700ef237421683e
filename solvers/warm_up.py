"""Compiles every built-in loop, or loads it from the cache, ahead of the first real problem."""

import numpy as np

from solvers import batch_host, registry
from solvers.contract import BatchSolver
from solvers.kernels import Kernel, fill_gram
from solvers.online_host import Learner
from solvers.svm import blocks, smoothing
from solvers.svm.dual import Dual


def warm_up() -> None:
    """Starts no thread, so a process may fork afterwards."""
    labels, ones = np.arange(8) % 2, np.ones(8)
    X = np.random.default_rng(0).normal(size=(8, 2))
    solvers = [registry.get(name)() for name in registry.names() if name in registry.BUILT_IN]
    for solver in [*solvers, registry.get("smo").model_validate({"margin": "hard"})]:
        if isinstance(solver, BatchSolver):
            batch_host.train(solver, X, labels, ones).classifier.scores(X)
        else:
            Learner.start(solver, 2, 2).learn(X, labels, ones)
    dual = Dual(X, 2.0 * labels - 1, Kernel("linear"), 1e-3, lambda share: False)
    dual.bound(ones)
    smoothing.narrow(dual, 8)
    blocks.choose(ones, ones, ones, ones, labels, 1, 1)
    fill_gram(Kernel("rbf").points(X, X[0], np.float32), labels, np.empty((8, 8), np.float32))
