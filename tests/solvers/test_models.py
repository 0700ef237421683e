import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from threadpoolctl import threadpool_info

import solvers
from solvers import KernelExpansion, LinearModel, Model, registry
from solvers.models import sets
from tests import data
from tests.data import overlapping


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_an_expansion_follows_its_definition_far_from_the_origin(kernel):
    random = np.random.default_rng(0)
    vectors = random.normal(10, 1, (7, 3))
    X = random.normal(10, 1, (5, 3))
    coefficients = random.normal(1, 1, 7)
    shape = {"gamma": 0.3, "degree": 2, "coef0": -1.5}
    expected = pairwise_kernels(X, vectors, kernel, filter_params=True, **shape) @ coefficients + 0.5
    np.testing.assert_allclose(KernelExpansion(vectors, coefficients, 0.5, kernel, **shape).decide(X), expected)


@pytest.mark.parametrize(
    ("kernel", "gamma", "degree", "named"),
    [("sigmoid", 1, 1, "no kernel called 'sigmoid'"), ("rbf", -1, 1, "gamma"), ("poly", 1, 0, "degree")],
)
def test_an_expansion_refuses_what_it_cannot_compute(kernel, gamma, degree, named):
    with pytest.raises(ValueError, match=named):
        KernelExpansion(np.ones((1, 1)), np.ones(1), 0.0, kernel, gamma, degree, 0.0)


def test_a_field_that_the_kernel_does_not_use_may_be_none():
    model = KernelExpansion(np.ones((2, 2)), np.ones(2), 0.0, "rbf", 0.3, None, None)
    assert model.decide(np.ones((1, 2))) == pytest.approx([2])


def test_an_expansion_refuses_rows_of_another_width():
    with pytest.raises(ValueError, match="2 features, and the rows 3"):
        KernelExpansion(np.ones((2, 2)), np.ones(2), 0.0, "rbf", 0.3, 1, 0.0).decide(np.ones((1, 3)))


def test_a_plugin_cannot_take_another_model_s_kind():
    with pytest.raises(TypeError, match=r"'linear' belongs to solvers\.models\.linear\.LinearModel"):

        class Usurper(Model):
            kind = "linear"

    with pytest.raises(TypeError, match="its own `kind`"):

        class Heir(LinearModel):
            def decide(self, X):
                return -super().decide(X)

    assert Model.kinds["linear"] is LinearModel


def test_a_subclass_is_scored_by_its_own_decide(monkeypatch):
    monkeypatch.setattr(Model, "kinds", dict(Model.kinds))

    @dataclass(frozen=True, eq=False)
    class Squashed(LinearModel):
        kind = "squashed"

        def decide(self, X):
            return np.tanh(X @ self.weights)

    scores = sets.gather([Squashed(np.ones(1), 0.0)]).decide(np.array([[5.0]]))[0]
    assert scores == pytest.approx([np.tanh(5)])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", solvers.names())
def test_an_estimator_can_be_saved_after_it_has_predicted(name, classes):
    X, y = overlapping(90, classes=classes)
    model = solvers.create(name).fit(X, y)
    scores = model.decision_function(X)
    for saved in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        np.testing.assert_array_equal(saved.decision_function(X), scores)


def test_fits_that_overlap_in_time_leave_blas_as_they_found_it():
    """The first to begin ends first, so the second finds BLAS limited and is the last to leave it."""
    first_began = Event()
    second_began = Event()
    first_ended = Event()

    def fit(began, wait_for):
        def progress(share, stage=""):
            if not stage:  # which is announced before BLAS is limited
                began.set()
                assert wait_for.wait(60)

        data.fit(registry.get("least-squares")(), *overlapping(), progress=progress)

    solvers.create("qp").fit(*overlapping())  # loads every BLAS
    with ThreadPoolExecutor(2) as pool:
        before = threadpool_info()
        first = pool.submit(fit, first_began, second_began)
        assert first_began.wait(60)
        second = pool.submit(fit, second_began, first_ended)
        first.result()
        first_ended.set()
        second.result()
        assert threadpool_info() == before
