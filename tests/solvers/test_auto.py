"""The solver that tunes itself, and its parts against plain arithmetic."""

import numpy as np
import pytest
from scipy.linalg import cholesky, solve_triangular
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import solvers
from solvers import registry
from solvers.algorithms.auto import choice, columns, distance, ridge
from solvers.algorithms.auto import solver as auto
from solvers.algorithms.svm.base import Definition
from solvers.dual import landmarks
from solvers.kernels.kernel import Kernel
from solvers.native import threads
from solvers.study import Validation
from tests.data import fit, overlapping

Auto = registry.get("auto")


def ring(rows, features=12, seed=0):
    """Two columns decide; they are skewed, and one has wild values."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    y = (np.hypot(X[:, 3], X[:, 7]) > 1.18).astype(int)
    X[:, 3] = np.exp(3 * X[:, 3])
    X[::97, 7] = -9999
    return X * 10.0 ** (np.arange(features) % 7 - 3), y


def test_it_sees_through_units_skew_outliers_and_noise_columns():
    model = solvers.create("auto").fit(*ring(800))
    tuned_by_hand = make_pipeline(StandardScaler(), SVC(C=10)).fit(*ring(800))
    X, y = ring(2000, seed=1)
    assert model.score(X, y) > 0.94 > 0.8 > tuned_by_hand.score(X, y)
    assert set(np.argsort(model.feature_importances_)[-2:]) == {3, 7}
    assert model.converged_ and model.certificates_[0].kkt_violation <= 0.01


@pytest.mark.parametrize("class_weight", [None, {0: 1, 1: 4}])
def test_its_probabilities_are_near_the_true_ones_whatever_the_weights(class_weight):
    random = np.random.default_rng(0)
    X = random.normal(size=(6000, 3))
    chance = 1 / (1 + np.exp(-2 * X[:, 0] + X[:, 1] + 1))
    y = (random.random(6000) < chance).astype(int)
    model = solvers.create("auto", class_weight=class_weight).fit(X[:2000], y[:2000])
    assert log_loss(y[2000:], model.predict_proba(X[2000:])) < log_loss(y[2000:], chance[2000:]) + 0.02
    assert (model.predict(X).mean() > y.mean() + 0.1) == bool(class_weight)


@pytest.mark.parametrize("seed", [2, 3])
def test_it_finds_a_very_rare_class(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(10_500, 16))
    X[:515, :2] += 3
    model = solvers.create("auto").fit(X[500:], np.arange(10_000) < 15)
    assert model.predict(X[:500]).mean() > 0.2


def test_a_column_that_underflows_is_ordinary():
    X = np.random.default_rng(4).normal(size=(400, 3))
    X[:, 1] = np.exp(-1000 * np.abs(X[:, 1]))
    assert solvers.create("auto").fit(X, X[:, 0] > 0).score(X, X[:, 0] > 0) > 0.98


def test_of_many_classes_the_answer_is_the_likeliest():
    X, y = overlapping(900, 6, classes=5)
    model = solvers.create("auto").fit(X[:400], y[:400])
    assert model.predict_proba(X).argmax(axis=1).tolist() == model.predict(X).tolist()


def test_copies_do_not_talk_it_into_memorising():
    X = np.random.default_rng(0).normal(size=(4000, 4))
    y = (X[:, 0] + np.random.default_rng(1).normal(size=4000) > 0).astype(int)
    copies = np.arange(900) % 150

    def accuracy(validation):
        scorer = fit(Auto(), X[copies], y[copies], validation=validation).scorer
        return np.mean(scorer.answers(X[150:]) == y[150:])

    assert accuracy(None) > accuracy(Validation()) + 0.03


def test_the_metric_overrules_the_loss_only_by_a_clear_lead():
    def chosen(lead):
        return choice._choose(
            [choice._Candidate("least loss", 0.3, 0.8), choice._Candidate("other", 0.4, 0.8 + lead)], 1000
        )

    assert (chosen(0.005), chosen(0.03)) == ("least loss", "other")


@pytest.mark.parametrize("parameters", [{}, {"landmarks": 60}], ids=["exact", "landmarks"])
def test_the_model_does_not_depend_on_the_number_of_threads(parameters, monkeypatch):
    X, y = overlapping(900)
    scores = []
    for count in (1, 2):
        monkeypatch.setattr(threads, "_allowed", count)
        scores.append(fit(Auto(**parameters), X, y).scorer.scores(X))
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize("parameters", [{}, {"landmarks": 60}], ids=["exact", "landmarks"])
def test_progress_rises_through_named_stages_and_each_can_be_cancelled(parameters, monkeypatch):
    monkeypatch.setattr(threads, "_allowed", 1)
    X, y = overlapping(2500)
    reports = []
    fit(Auto(**parameters), X, y, progress=lambda share, stage="": reports.append((share, stage)))
    shares, stages = zip(*reports, strict=True)
    assert list(shares) == sorted(shares) and max(np.diff(shares)) < 0.2 and shares[-1] > 0.85
    assert [*filter(None, dict.fromkeys(stages))] == [
        "Studying the columns",
        "Learning which columns matter",
        "Choosing the kernel",
        "Training",
    ]
    for at in (0, 20, len(reports) - 2):
        calls = iter(range(at))
        with pytest.raises(StopIteration):
            fit(Auto(**parameters), X, y, progress=lambda share, stage="", calls=calls: next(calls))


@pytest.mark.parametrize("parameters", [{}, {"landmarks": 60}], ids=["exact", "landmarks"])
def test_out_of_time_it_gives_the_model_so_far(parameters):
    X, y = overlapping(3000)
    fitted = fit(Auto(**parameters), X, y, time_limit=1e-6)
    assert "time limit" in fitted.stopped_early and np.isfinite(fitted.scorer.scores(X)).all()


def test_a_table_past_what_is_quick_gets_landmarks_and_says_so(monkeypatch):
    monkeypatch.setattr(auto, "QUICK_WORK", 1e6)
    monkeypatch.setattr(auto, "LANDMARKS", 200)
    model = solvers.create("auto").fit(*ring(3000))
    assert len(model.scorer_.models[0].coefficients) == 200 and "boundary on 200" in model.choices_[-1]
    assert model.converged_ and model.score(*ring(2000, seed=1)) > 0.95


@pytest.mark.parametrize("separable", [False, True])
def test_landmarks_reach_the_optimum_of_the_linear_svm_on_their_features(separable):
    X, labels = overlapping(700, 4)
    y = np.sign(X[:, 0]) if separable else 2.0 * labels - 1
    weights = np.where(y > 0, 2.0, 1.0)
    problem = Definition(Kernel("laplace", 0.3), 3.0, "squared-hinge", 0).problem(X, y, weights)
    found = landmarks.solve(problem, 40, 1e-6, lambda share: False)
    vectors = found.model.vectors
    root = cholesky(laplacian_kernel(vectors, gamma=0.3) + landmarks.JITTER * np.eye(40), lower=True)
    features = solve_triangular(root, laplacian_kernel(vectors, X, gamma=0.3), lower=True).T
    gram = features @ features.T
    libsvm = SVC(kernel="precomputed", C=1e6, tol=1e-8).fit(gram + np.diag(1 / (6 * weights)), y)
    assert found.converged and found.certificate.duality_gap <= 1e-6 * found.certificate.objective
    np.testing.assert_allclose(found.model.decide(X), libsvm.decision_function(gram), atol=3e-3)
    np.testing.assert_allclose(found.scores, found.model.decide(X), atol=1e-8)


def labelled(rows, clusters):
    X, y = overlapping(rows, 3, classes=3)
    signs = np.where(y[:, None] == np.arange(3), 1, -1).astype(np.float32)
    return X, ridge.Labels(signs, np.where(y == 0, 2, 1).astype(np.float32), clusters)


@pytest.mark.parametrize("split", ["rows", "groups", "time"])
def test_held_out_residuals_are_those_of_refitting(split):
    clusters = np.arange(150) // (1 if split == "rows" else 10)
    X, labels = labelled(150, None if split == "rows" else clusters)
    K = ridge.gram("laplace", X / 4)
    found = ridge.residuals(K, 0.3, labels, in_time_order=split == "time")
    for cluster in (3, 14):
        held = clusters == cluster
        seen = clusters < cluster if split == "time" else ~held
        model = KernelRidge(0.3, kernel="precomputed").fit(
            K[seen][:, seen] + 1.0, labels.signs[seen], labels.weights[seen]
        )
        np.testing.assert_allclose(found[held], labels.signs[held] - model.predict(K[held][:, seen] + 1.0), atol=1e-3)


@pytest.mark.parametrize("clusters", [None, np.arange(90) // 3], ids=["rows", "groups"])
@pytest.mark.parametrize("kernel", ["laplace", "rbf"])
def test_the_slopes_are_those_of_the_loss(kernel, clusters):
    X, labels = labelled(90, clusters)
    X[:, 2] = X[:, 2] > 0
    pool = distance.Pool.of(X, columns.first_map(X), labels, np.ones(90))
    rows = np.arange(90)
    lengths = np.diff(pool.first_map.values) / 2

    def loss(lengths, noise=0.3):
        residuals = ridge.residuals(ridge.gram(kernel, pool.mapped(rows, lengths)), noise, labels, False)
        return 45 * np.log(labels.loss(residuals) + ridge.LEAST_LOSS)

    Z = pool.mapped(rows, lengths)
    slopes = ridge.slopes(ridge.gram(kernel, Z), 0.3, labels)
    by_value = distance._by_value(kernel, slopes.by_log_kernel, Z.astype(np.float32), np.array([False, False, True]))
    by_log_length = lengths * pool.by_length(rows, by_value)
    for part in (np.s_[0, :16], np.s_[1, 10:], np.s_[2, :]):
        nudge = np.zeros_like(lengths)
        nudge[part] = 0.02
        seen = (loss(lengths * np.exp(nudge)) - loss(lengths * np.exp(-nudge))) / 0.04
        assert by_log_length[part].sum() == pytest.approx(seen, abs=0.03)
    assert slopes.by_log_noise == pytest.approx((loss(lengths, 0.303) - loss(lengths, 0.297)) / 0.02, abs=0.03)
