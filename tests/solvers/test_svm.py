import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

import solvers
from solvers import registry
from solvers.native import threads
from tests.data import fit, overlapping
from webapp.services import samples

DUAL = ["smo", "qp", "gradient-ascent"]
KERNELS = {
    "linear": {"kernel": "linear"},
    "rbf": {"kernel": "rbf", "gamma": 0.2},
    "poly": {"kernel": "poly", "gamma": 0.1, "degree": 3, "coef0": 1},
}
CASES = [(name, kernel) for name in DUAL for kernel in KERNELS] + [("coordinate-descent", "linear")]
seeds = st.integers(0, 10_000)


def svm(name, kernel, **more):
    return solvers.create(name, **({} if name == "coordinate-descent" else KERNELS[kernel]), **more)


def gram(A, B, kernel):
    options = dict(KERNELS[kernel])
    return pairwise_kernels(A, B, metric=options.pop("kernel"), **options)


def objective(model, X, kernel):
    beta = model.dual_coef_[0]
    vectors = X[model.support_]
    return np.abs(beta).sum() - beta @ gram(vectors, vectors, kernel) @ beta / 2


def plane(columns):
    return np.column_stack([columns["x1"], columns["x2"]]), columns["label"]


@pytest.mark.parametrize(("name", "kernel"), CASES)
@pytest.mark.parametrize("class_weight", [None, {0: 3, 1: 0.5}])
def test_reaches_libsvm_s_optimum(name, kernel, class_weight):
    X, y = overlapping()
    ours = svm(name, kernel, C=2, class_weight=class_weight).fit(X, y)
    exact = SVC(C=2, tol=1e-5, class_weight=class_weight, **KERNELS[kernel]).fit(X, y)
    certificate = ours.certificates_[0]
    optimum = objective(exact, X, kernel)
    assert ours.converged_
    assert objective(ours, X, kernel) == pytest.approx(optimum, rel=1e-4)
    assert certificate.objective <= optimum * (1 + 1e-6) and certificate.primal_objective >= optimum * (1 - 1e-6)
    assert certificate.on_margin + certificate.inside_margin == len(ours.support_)
    np.testing.assert_allclose(ours.decision_function(X), exact.decision_function(X), atol=0.03, rtol=0.01)


@pytest.mark.parametrize(
    ("rows", "features", "kernel"), [(5000, 6, "rbf"), (4000, 6, "poly"), (4000, 6, "linear"), (900, 130, "rbf")]
)
def test_blocks_shrinking_and_wide_rows_reach_it_too(rows, features, kernel):
    X, y = overlapping(rows, features)
    X /= X.std() * np.sqrt(features / 6)
    ours = svm("smo", kernel).fit(X, y)
    exact = SVC(**KERNELS[kernel]).fit(X, y)
    assert objective(ours, X, kernel) == pytest.approx(objective(exact, X, kernel), rel=1e-5)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_many_classes_score_as_libsvm_s(kernel):
    X, y = overlapping(600, classes=4)
    ours = svm("smo", kernel, tol=1e-6).fit(X, y)
    exact = SVC(break_ties=True, tol=1e-8, **KERNELS[kernel]).fit(X, y)
    assert np.mean(np.abs(ours.decision_function(X) - exact.decision_function(X)) < 0.01) > 0.995
    np.testing.assert_allclose(ours.intercept_, exact.intercept_, atol=0.01)


@given(seeds, st.sampled_from(CASES), st.sampled_from([0.01, 1, 100]))
def test_kkt_conditions_hold(seed, case, C):
    X, y = overlapping(80, 3, seed=seed)
    model = svm(*case, C=C).fit(X, y)
    signs = 2.0 * y - 1
    beta = np.zeros(80)
    beta[model.support_] = model.dual_coef_[0]
    alpha = beta * signs
    margins = signs * (gram(X, X, case[1]) @ beta + model.intercept_)
    assert abs(beta.sum()) < 1e-9 * C and alpha.min() >= 0 and alpha.max() <= C
    assert margins[alpha < C].min(initial=1) > 1 - 2e-3
    assert margins[alpha > 0].max() < 1 + 2e-3


@given(seeds, st.sampled_from(CASES))
def test_order_and_origin_do_not_matter(seed, case):
    X, y = overlapping(80, 3, seed=seed)
    order = np.random.default_rng(seed).permutation(80)
    shift = 0 if case[1] == "poly" else 1e4
    first = svm(*case, tol=1e-6).fit(X, y)
    second = svm(*case, tol=1e-6).fit(X[order] + shift, y[order])
    np.testing.assert_allclose(first.decision_function(X), second.decision_function(X + shift), atol=1e-3)


def test_threads_do_not_change_the_answer():
    X, y = overlapping(5000)
    together = svm("smo", "rbf").fit(X, y)
    threads.share_cores(1000)
    try:
        alone = svm("smo", "rbf").fit(X, y)
    finally:
        threads.share_cores(1)
    np.testing.assert_array_equal(alone.dual_coef_, together.dual_coef_)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("features", "density"), [(1, 1), (7, 1), (200, 1), (200, 0.05)])
def test_tiles_equal_the_kernel_s_definition(kernel, features, density):
    random = np.random.default_rng(0)
    A, B = (
        random.normal(size=(n, features)) * (random.random((n, features)) < density) / features**0.5 for n in (333, 77)
    )
    weights = random.normal(size=77)
    options = dict(KERNELS[kernel])
    options = {"gamma": 1.0, "degree": 1, "coef0": 0.0} | options
    found = solvers.KernelExpansion(B, weights, 0.0, **options).decide(A)
    expected = gram(A, B, kernel) @ weights
    np.testing.assert_allclose(found, expected, atol=1e-10)


def test_rbf_is_exact_for_rows_far_apart():
    B = np.array([[0.0, 0], [1e7, 1], [3e7, 2]])
    found = solvers.KernelExpansion(B, np.ones(3), 0.0, "rbf", 1.0, 1, 0.0).decide(B + np.array([0.5, 0]))
    np.testing.assert_allclose(found, np.exp(-0.25), rtol=1e-7)


def test_a_warm_start_begins_nearer_the_same_optimum():
    X, y = overlapping()
    solver = registry.get("smo")
    (warm,) = fit(solver(C=4), X, y, warm_start=fit(solver(C=3), X, y)).fits
    (cold,) = fit(solver(C=4), X, y).fits
    assert warm.certificate.objective == pytest.approx(cold.certificate.objective, rel=1e-5)
    (_, warm_gap), (_, cold_gap) = warm.history[0], cold.history[0]
    assert warm_gap < cold_gap / 10


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize("name", DUAL)
def test_hard_margin_has_the_same_three_support_vectors_in_any_unit(name, scale):
    X, y = plane(samples.clouds())
    model = svm(name, "linear", margin="hard").fit(X * scale, y)
    exact = SVC(kernel="linear", C=1e8, tol=1e-9).fit(X, y)
    assert model.support_.tolist() == exact.support_.tolist() and len(model.support_) == 3
    assert model.certificates_[0].margin_width == pytest.approx(2 * scale / np.linalg.norm(exact.coef_), rel=1e-4)


def test_far_outliers_drag_least_squares_and_leave_the_svm():
    (X, y) = plane(samples.clouds())
    (with_outliers, labels) = plane(samples.outliers())
    before, after = (svm("smo", "linear", margin="hard").fit(*each) for each in ((X, y), (with_outliers, labels)))
    np.testing.assert_allclose(after.decision_function(X), before.decision_function(X), atol=1e-4)
    assert solvers.create("least-squares").fit(X, y).score(X, y) == 1
    assert solvers.create("least-squares").fit(with_outliers, labels).score(X, y) < 0.97


def test_pegasos_comes_close_on_centred_data():
    X, y = overlapping(500)
    X -= X.mean(axis=0)

    def primal(model):
        return (model.coef_**2).sum() / 2 + 0.1 * np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X)).sum()

    pegasos = solvers.create("pegasos", regularization=1 / (500 * 0.1), epochs=100).fit(X, y)
    assert primal(pegasos) < 1.01 * primal(SVC(kernel="linear", C=0.1).fit(X, y))


@pytest.mark.parametrize("name", DUAL)
@pytest.mark.parametrize("filled", [1, 0.15], ids=["dense", "mostly zeros"])
@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
def test_the_laplace_kernel_and_the_squared_hinge_reach_libsvm_s_optimum(name, filled, loss):
    X, y = overlapping(400, 9)
    X = X * (np.random.default_rng(0).random(X.shape) < filled) + 1e4
    K = pairwise_kernels(X, X[:300], metric="laplacian", gamma=0.2)
    ours = solvers.create(name, kernel="laplace", gamma=0.2, C=3, loss=loss, tol=1e-6).fit(X[:300], y[:300])
    if loss == "hinge":
        exact = SVC(kernel="precomputed", C=3, tol=1e-8).fit(K[:300], y[:300])
    else:
        exact = SVC(kernel="precomputed", C=1e6, tol=1e-8).fit(K[:300] + np.eye(300) / 6, y[:300])
        assert ours.certificates_[0].inside_margin == len(ours.support_)
    assert ours.converged_
    np.testing.assert_allclose(ours.decision_function(X[300:]), exact.decision_function(K[300:]), atol=1e-3)


def test_a_linear_squared_hinge_can_start_from_its_neighbour():
    X, y = overlapping(3000)
    solver = registry.get("coordinate-descent")
    earlier = fit(solver(C=0.1, loss="squared-hinge"), X, y)
    warm, cold = (fit(solver(C=1, loss="squared-hinge"), X, y, warm_start=start).fits[0] for start in (earlier, None))
    assert warm.converged and warm.certificate.objective == pytest.approx(cold.certificate.objective, rel=1e-4)


def test_the_bar_moves_while_the_violation_stands_still():
    X = np.random.default_rng(0).normal(size=(20_000, 10))
    shares = []
    fit(
        registry.get("smo")(),
        X,
        (X[:, 0] * 1000).astype(int) % 2,
        progress=lambda share, stage="": shares.append(share),
    )
    assert 0.2 < shares[len(shares) // 2] < 0.95
