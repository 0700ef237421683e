import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.linear_model import Perceptron, RidgeClassifier, SGDClassifier

import solvers
from solvers import fitting, registry
from solvers.fitting import Examples, Observer, Schedule
from solvers.reductions.classes import for_classes
from tests.data import overlapping
from webapp.storage.archive import Archive
from webapp.tasks.class_answers import confidence

ONLINE = [name for name in solvers.names() if registry.get(name).kind == "online"]
X, Y = overlapping(400)
SIGNS = 2.0 * Y - 1


@pytest.mark.parametrize(
    ("name", "parameters", "mean"),
    [
        ("cw", {}, [0.3717259945, -0.2717932502]),
        ("scw1", {"C": 0.5}, [0.01600330529, 0.8266075087]),
        ("scw2", {"C": 0.5}, [0.0006722121591, 0.3229477472]),
    ],
)
def test_values_computed_to_fifty_digits(name, parameters, mean):
    rows = [[1, 2], [2, -1], [-1, 0.5], [0.5, 1.5], [-2, -1], [1.5, 0.5]]
    model = solvers.create(name, eta=0.9, fit_intercept=False, **parameters).fit(rows, [1, -1, 1, -1, -1, 1])
    np.testing.assert_allclose(model.coef_[0], mean, atol=1e-9)


def test_an_update_makes_cw_exactly_as_confident_as_eta():
    learner = solvers.create("cw", eta=0.8).partial_fit(X[:1], Y[:1], classes=[0, 1])
    model = learner.scorer_.models[0]
    assert SIGNS[0] * model.decide(X[:1]) / model.spread(X[:1]) == pytest.approx(norm.ppf(0.8))
    assert confidence(learner.scorer_.models, learner.scorer_.reduction, X[:1], Y[:1]) == pytest.approx(0.8)


ONE_PASS = {"max_iter": 1, "tol": None, "shuffle": False, "fit_intercept": False}


@pytest.mark.parametrize(
    ("name", "parameters", "reference"),
    [
        ("perceptron", {}, Perceptron(**ONE_PASS)),
        (
            "passive-aggressive",
            {"variant": "I", "C": 0.1},
            SGDClassifier(penalty=None, learning_rate="pa1", eta0=0.1, **ONE_PASS),
        ),
        (
            "passive-aggressive",
            {"variant": "II", "C": 0.1},
            SGDClassifier(penalty=None, learning_rate="pa2", eta0=0.1, **ONE_PASS),
        ),
    ],
)
def test_first_order_learners_equal_scikit_learn_s(name, parameters, reference):
    ours = solvers.create(name, fit_intercept=False, **parameters).fit(X, Y)
    np.testing.assert_allclose(ours.coef_, reference.fit(X, Y).coef_, atol=1e-9)


@pytest.mark.parametrize("shape", [(400, 5), (20, 60)])
def test_least_squares_equals_ridge(shape):
    rows, labels = overlapping(*shape)
    ours = solvers.create("least-squares", regularization=3, class_weight={0: 2, 1: 1}).fit(rows, labels)
    exact = RidgeClassifier(3, class_weight={0: 2, 1: 1}).fit(rows, labels)
    np.testing.assert_allclose(ours.decision_function(rows), exact.decision_function(rows), atol=1e-9)


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_arow_follows_the_paper_s_unfactored_update(covariance):
    mean = np.zeros(5)
    inverse = np.eye(5)
    for x, sign in zip(X, SIGNS, strict=True):
        if sign * mean @ x < 1:
            direction = np.linalg.solve(inverse, x)
            mean = mean + (1 - sign * mean @ x) / (x @ direction + 2) * sign * direction
            inverse += (np.outer(x, x) if covariance == "full" else np.diag(x * x)) / 2
    ours = solvers.create("arow", r=2, covariance=covariance, fit_intercept=False).fit(X, Y)
    np.testing.assert_allclose(ours.coef_[0], mean, atol=1e-9)
    np.testing.assert_allclose(ours.scorer_.models[0].uncertainty() ** 2, np.diag(np.linalg.inv(inverse)), atol=1e-9)


@pytest.mark.parametrize("eta", [0.6, 0.95])
@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_cw_can_still_learn_after_long_noise(covariance, eta):
    random = np.random.default_rng(0)
    rows = random.normal(size=(100_000, 4))
    noisy = (rows[:, 0] > 0) != (random.random(100_000) < 0.1)
    model = solvers.create("cw", eta=eta, covariance=covariance).fit(rows, noisy)
    assert model.mistakes_ < 0.33 * len(rows)
    other_rule = rows[:, 1] > 0
    model.partial_fit(rows[:20_000], other_rule[:20_000])
    assert model.score(rows[20_000:], other_rule[20_000:]) > 0.99


def test_wide_data_gets_a_diagonal_by_itself():
    assert solvers.create("scw1").fit(*overlapping(50, 300)).scorer_.models[0].factor.shape == (301,)


@pytest.mark.parametrize("name", [name for name in solvers.names() if registry.get(name).takes_class_weights])
def test_a_heavier_class_is_predicted_more(name):
    light, heavy = (solvers.create(name, class_weight={0: 1 / w, 1: w}).fit(X, Y) for w in (0.2, 5))
    assert heavy.predict(X).mean() > light.predict(X).mean()


class Answers(Observer):
    def __init__(self):
        self.given = []

    def scored(self, targets, answers, updates):
        self.given += answers.tolist()


@given(st.sampled_from(ONLINE), st.integers(2, 3), st.lists(st.integers(1, 199), max_size=5, unique=True))
def test_block_size_and_a_save_midway_change_nothing(name, classes, cuts):
    rows, labels = overlapping(200, classes=classes)
    solver = registry.get(name)()
    reduction = for_classes(classes, "one-against-rest")
    at_once = Answers()
    whole = fitting.fit(solver, reduction, Examples(rows, labels), schedule=Schedule(observer=at_once))
    in_pieces = Answers()
    states = fitting.untrained(solver, reduction, 5).states
    for part in np.split(np.arange(200), sorted(cuts)):
        schedule = Schedule(states=states, observer=in_pieces)
        last = fitting.fit(solver, reduction, Examples(rows[part], labels[part]), schedule=schedule)
        saved = Archive(1, {}, {})
        saved.put_groups("state", last.states)
        states = Archive.load(saved.dump(), "state", 1).take_groups("state")
    assert len(at_once.given) == 200 and in_pieces.given == at_once.given
    np.testing.assert_array_equal(last.scorer.scores(rows), whole.scorer.scores(rows))
