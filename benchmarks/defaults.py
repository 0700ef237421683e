"""How the linear learners' defaults compare with the best point of their search ranges."""

import numpy as np

import solvers
from benchmarks import measure
from benchmarks.cases import Case, Source
from solvers import registry
from webapp.tuning.scores import points

GENERATED: list[Case] = [((20_000, features, classes), {}) for features in (10, 100) for classes in (2, 5)]
NAMES = "adult magic mushroom spambase htru2 codrna electricity a9a covtype15k shuttle letter"
NAMES += " svmguide1_train svmguide3_train"


def compare(source: Source) -> None:
    sets = [(X[:20_000], y[:20_000]) for _, X, y, _ in source.each(GENERATED, [(name, {}) for name in NAMES.split()])]

    def accuracy(name: str, parameters: dict[str, object]) -> float:
        """On the last fifth of each set, after 300 rows and after all the rest."""
        cuts = [(X, y, rows, len(y) * 4 // 5) for X, y in sets for rows in (300, len(y) * 4 // 5)]
        return float(
            np.mean([solvers.create(name, **parameters).fit(X[:n], y[:n]).score(X[k:], y[k:]) for X, y, n, k in cuts])
        )

    measure.heading("Solver", "Default", "Best in its ranges", "At")
    for name in solvers.names():
        if (solver := registry.get(name)()).kind == "online" or name == "least-squares":
            best = max(points(solver.search_space(sets[0][0])), key=lambda point, name=name: accuracy(name, point))
            setting = ", ".join(f"{key} {value}" for key, value in best.items())
            measure.row(f"`{name}`", f"{accuracy(name, {}):.1%}", f"{accuracy(name, best):.1%}", setting)
