"""`smo` beside LIBSVM and oneDAL, and `qp` beside dense cvxopt."""

from functools import partial
from importlib.util import find_spec
from itertools import combinations
from typing import Any

import cvxopt
import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

import solvers
from benchmarks import measure
from benchmarks.cases import Case, Source
from solvers import Array
from solvers.algorithms.warm_up import warm_up

GENERATED: list[Case] = [
    ((3000, 2), {"C": 1}),
    ((3000, 30), {"C": 10}),
    ((20_000, 10), {"C": 0.1}),
    ((20_000, 10), {"C": 100}),
    ((60_000, 8), {"C": 1}),
    ((15_000, 100), {"C": 1}),
    ((5000, 800), {"C": 1}),
    ((15_000, 300, 2, 0.05), {"C": 1}),
    ((20_000, 16, 26), {"C": 10}),
    ((8000, 20), {"kernel": "linear"}),
    ((8000, 20), {"kernel": "poly", "coef0": 1}),
    ((300, 10), {"C": 1}),
]
PUBLIC: list[Case] = [
    *(
        (name, {"C": 1})
        for name in ("banana", "spambase", "magic", "htru2", "adult", "a9a", "w8a", "codrna", "shuttle")
    ),
    ("electricity", {"C": 0.1}),
    ("svmguide1_train", {"C": 100}),
    ("magic", {"C": 100}),
    ("letter", {"C": 10}),
    ("covtype15k", {"C": 10}),
    ("magic", {"kernel": "linear"}),
    ("magic", {"kernel": "poly", "coef0": 1}),
]


def _gram(A: Array, B: Array, parameters: dict[str, Any]) -> Array:
    return np.asarray(pairwise_kernels(A, B, parameters.get("kernel", "rbf"), filter_params=True, **parameters))


def _objective(vectors: Array, beta: Array, parameters: dict[str, Any]) -> float:
    vectors = vectors[beta != 0]
    beta = beta[beta != 0]
    blocks = range(0, len(beta), 2000)
    return float(
        np.abs(beta).sum()
        - sum(beta[at : at + 2000] @ _gram(vectors[at : at + 2000], vectors, parameters) @ beta for at in blocks) / 2
    )


def _libsvm_objective(model: Any, parameters: dict[str, Any]) -> float:
    """Summed over the pairs of classes, from LIBSVM's packed coefficients."""
    members = np.split(np.arange(len(model.support_)), np.cumsum(model.n_support_)[:-1])
    return sum(
        _objective(
            model.support_vectors_[np.append(members[a], members[b])],
            np.append(model.dual_coef_[b - 1, members[a]], model.dual_coef_[a, members[b]]),
            parameters,
        )
        for a, b in combinations(range(len(members)), 2)
    )


def smo(source: Source) -> None:
    peers = {"SVC": SVC}
    if find_spec("sklearnex"):
        from sklearnex.svm import SVC as Intel

        peers["intelex"] = Intel
    warm_up()
    measure.heading("Data", "`smo`", *peers, "Fit", "Prediction")
    fits = []
    predictions = []
    for name, X, y, given in source.each(GENERATED, PUBLIC):
        parameters = given | {"gamma": 1 / X.var(axis=0).sum()}
        models = {"ours": solvers.create("smo", **parameters)} | {
            k: peer(cache_size=2000, **parameters) for k, peer in peers.items()
        }
        fitted = measure.alternately(**{key: partial(model.fit, X, y) for key, model in models.items()})
        ours = sum(certificate.objective for certificate in models["ours"].certificates_)
        optimal = models["ours"].converged_ and ours >= _libsvm_objective(models["SVC"], parameters) * (1 - 1e-4)
        fit_ratio = measure.ratio(fitted, optimal)
        predicted = measure.alternately(**{key: partial(model.predict, X[:5000]) for key, model in models.items()})
        accuracy = {key: np.mean(timed.answer == y[:5000]) for key, timed in predicted.items()}
        faster = measure.ratio(predicted, accuracy["ours"] >= accuracy["SVC"] - 0.004)
        if given.get("kernel") != "linear":  # there we use weights and the peers a kernel, which would flatter the mean
            fits.append(fit_ratio)
            predictions.append(faster)
        measure.row(
            name,
            *(measure.duration(each.seconds) for each in fitted.values()),
            *map(measure.times_faster, (fit_ratio, faster)),
        )
    measure.row(
        "Geometric mean, without the linear kernel",
        "",
        *[""] * len(peers),
        measure.summary(fits),
        measure.summary(predictions),
    )


def _dense_qp(X: Array, y: Array, parameters: dict[str, Any]) -> float:
    signs = 2.0 * y - 1
    identity = np.eye(len(y))
    parts = (
        _gram(X, X, parameters) * np.outer(signs, signs),
        -np.ones(len(y)),
        np.vstack([-identity, identity]),
        np.repeat([0.0, 1.0], len(y)),
        signs[None],
        np.zeros(1),
    )
    return float(-cvxopt.solvers.qp(*map(cvxopt.matrix, parts), options={"show_progress": False})["primal objective"])


def qp(source: Source) -> None:
    kernels = [{"kernel": "linear"}, {"kernel": "rbf", "gamma": 0.1}]
    measure.heading("Data", "`qp`", "Dense cvxopt", "Ratio")
    for name, X, y, parameters in source.each([((2000, 10), k) for k in kernels], [("magic", k) for k in kernels]):
        X = X[:2000]
        y = y[:2000]
        times = measure.alternately(
            ours=partial(solvers.create("qp", **parameters).fit, X, y), dense=partial(_dense_qp, X, y, parameters)
        )
        as_good = times["ours"].answer.certificates_[0].objective >= times["dense"].answer * (1 - 1e-6)
        measure.row(f"{name.split()[0]} 2,000 × {X.shape[1]}, {parameters['kernel']}", *measure.cells(times, as_good))
