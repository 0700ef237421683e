"""What probabilities and importance add to a run, how good the probabilities are, and how long reasons take."""

import time

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.svm import SVC

from benchmarks import measure
from benchmarks.cases import Source
from solvers import fitting, registry
from tests import data
from webapp.training import run

CASES = [
    ("auto", 300, 10, 2),
    ("auto", 25_000, 20, 2),
    ("auto", 10_000, 16, 26),
    ("smo", 25_000, 20, 2),
    ("smo", 100_000, 20, 2),
    ("smo", 5_000, 800, 2),
    ("smo", 20_000, 16, 26),
    ("smo", 5_000, 20, 100),
    ("qp", 3_000, 10, 2),
    ("coordinate-descent", 1_000_000, 20, 2),
    ("perceptron", 1_000_000, 20, 2),
    ("scw1", 20_000, 200, 10),
]
BESIDE_SCIKIT_LEARN = [(1_000, 10, 2), (10_000, 20, 2), (10_000, 16, 10)]
EXPLAINED_ROWS = 10_000
REPEATS = 3


def table(source: Source, rows: int, features: int, classes: int) -> pd.DataFrame:
    X, y = source.generated(rows, features, classes)
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(label=[f"class {label}" for label in y])


def timed_run(resolved):
    """The seconds of the fit, and of all that follows the plot, which includes the metrics and warnings."""
    drawn = []
    finished = run.execute(*resolved, data.no_progress, lambda *_: drawn.append(time.perf_counter()))
    return time.perf_counter() - drawn[0], finished


def added_time(source: Source) -> None:
    measure.heading("Solver", "Data", "Fit", "After the plot", f"Reasons for {EXPLAINED_ROWS:,} rows")
    for solver, rows, features, classes in CASES:
        name = f"{rows:,} × {features}" + (f", {classes} classes" if classes > 2 else "")
        if source.only not in f"{solver} {name}":
            continue
        resolved = data.resolved(table(source, rows, features, classes), solver=solver, target="label")
        runs = [timed_run(resolved) for _ in range(REPEATS)]
        finished = runs[0][1]
        X = np.resize(finished.evidence.sample.X, (EXPLAINED_ROWS, features))
        reasons = measure.median_seconds(lambda model=finished.predictor, X=X: model.explain(X), 1)
        seconds = (min(each.result.seconds for _, each in runs), min(added for added, _ in runs), reasons)
        measure.row(f"`{solver}`", name, *map(measure.duration, seconds))


def beside_scikit_learn(source: Source) -> None:
    measure.heading("Data", "`smo`, calibrated", "`CalibratedClassifierCV(SVC())`", "Ratio", "Our log loss", "Theirs")
    for rows, features, classes in BESIDE_SCIKIT_LEARN:
        X, y = source.generated(rows + EXPLAINED_ROWS, features, classes)

        def ours(X=X[:rows], y=y[:rows]):
            fitted = data.fit(registry.get("smo")(), X, y)
            return fitted.scorer, fitting.calibrate(fitted, fitting.Examples(X, y)).calibration

        peer = CalibratedClassifierCV(SVC(cache_size=2000), ensemble=False, n_jobs=2)
        times = measure.alternately(ours=ours, peer=lambda peer=peer, X=X[:rows], y=y[:rows]: peer.fit(X, y))
        scorer, calibration = times["ours"].answer
        probabilities = (calibration.probabilities(scorer.models.decide(X[rows:])), peer.predict_proba(X[rows:]))
        our_loss, their_loss = (log_loss(y[rows:], each) for each in probabilities)
        name = f"{rows:,} × {features}, {classes} classes"
        measure.row(name, *measure.cells(times, our_loss <= their_loss + 0.01), f"{our_loss:.3f}", f"{their_loss:.3f}")


def both(source: Source) -> None:
    added_time(source)
    beside_scikit_learn(source)
