"""One pass of the online learners, beside scikit-learn and Vowpal Wabbit."""

import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from sklearn.linear_model import Perceptron, SGDClassifier

import solvers
from benchmarks import measure
from benchmarks.cases import Source
from solvers import Array

ONE_PASS = {"max_iter": 1, "tol": None, "shuffle": False}
PEERS = {
    "perceptron": Perceptron(**ONE_PASS),
    "passive-aggressive": SGDClassifier(penalty=None, learning_rate="pa2", eta0=0.003, **ONE_PASS),
    "pegasos": SGDClassifier(alpha=1e-3, average=True, **ONE_PASS),
}
SLACK = 0.005  # of accuracy


def one_pass(source: Source) -> None:
    measure.heading("Data", "Learner", "Peer", "Ours", "Theirs", "Ratio")
    for name, X, y, _ in source.each([((1_000_000, 20), {}), ((100_000, 200), {})], [("codrna", {}), ("a9a", {})]):
        for solver, peer in PEERS.items():
            ours = solvers.create(solver)
            times = measure.alternately(ours=partial(ours.fit, X, y), peer=partial(peer.fit, X, y))
            measure.row(
                name,
                f"`{solver}`",
                type(peer).__name__,
                *measure.cells(times, ours.score(X, y) >= peer.score(X, y) - SLACK),
            )
        if X.shape[1] <= 20 and find_spec("vowpalwabbit"):
            measure.row(name, "`scw1`", "Vowpal Wabbit", *_beside_vowpal_wabbit(X, y))


def _beside_vowpal_wabbit(X: Array, y: Array) -> list[str]:
    from vowpalwabbit import Workspace

    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "rows")
        cache = Path(folder, "cache")
        line = "%d |" + "".join(f" {at}:%.6g" for at in range(X.shape[1])) + "\n"
        text.write_text(
            "".join(line % (2 * label - 1, *row) for label, row in zip(y.tolist(), X.tolist(), strict=True))
        )

        def error_rate(*more: str) -> float:
            workspace = Workspace(
                arg_list=["--quiet", "--binary", "--loss_function=hinge", f"--cache_file={cache}", *more]
            )
            assert workspace.get_weighted_examples() == len(y)
            rate = workspace.get_sum_loss() / len(y)
            workspace.finish()
            return float(rate)

        error_rate("-d", str(text))  # writes the cache
        times = measure.alternately(
            ours=partial(solvers.create("scw1", covariance="full").fit, X, y), peer=partial(error_rate, "-d", str(text))
        )
    return measure.cells(times, times["ours"].answer.mistakes_ / len(y) <= times["peer"].answer + SLACK)
