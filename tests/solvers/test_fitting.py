"""The one function that fits."""

import numpy as np
import pytest
from scipy import sparse

import solvers
from solvers import BatchSolver, Declined, Fit, KernelExpansion, LinearModel, fitting, registry
from solvers.fitting import Examples
from solvers.models import sets
from solvers.reductions.base import Reduction
from solvers.reductions.classes import for_classes
from tests.data import fit, overlapping


def mostly_zeros(classes):
    X, y = overlapping(150, 8, classes)
    return X * (np.random.default_rng(0).random(X.shape) < 0.4), y


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", solvers.names())
def test_a_dense_solver_is_given_sparse_rows_as_dense_ones(name, classes):
    X, y = mostly_zeros(classes)
    solver = registry.get(name)()
    from_sparse = fit(solver, sparse.csr_array(X), y).scorer.scores(sparse.csr_array(X))
    np.testing.assert_allclose(from_sparse, fit(solver, X, y).scorer.scores(X), atol=1e-9)


def test_a_solver_that_takes_sparse_rows_needs_no_room_for_their_zeros():
    class Sums(BatchSolver):
        name = "sums"
        takes_sparse = True

        def fit(self, X, y, sample_weight, report):
            return Fit(LinearModel(y @ X, 0.0))

    labels = np.arange(90_000) % 3
    X = sparse.csr_array((np.ones(90_000), (np.arange(90_000), labels * 500_000)), shape=(90_000, 2**20))  # 750 GB
    assert (fit(Sums(), X, labels).scorer.answers(X) == labels).all()
    with pytest.raises(Declined, match="needs dense rows"):
        fit(registry.get("smo")(), X, labels)


@pytest.mark.parametrize("name", ["smo", "scw1"])
def test_a_solver_is_not_given_a_task_that_it_does_not_declare(name):
    class Numbers(Reduction):
        task = "regression"

        def part_targets(self, part, targets):
            return targets

        def answers(self, scores):
            return scores

    with pytest.raises(Declined, match="is for classification, not regression"):
        fitting.fit(registry.get(name)(), Numbers(), Examples(*overlapping()))


@pytest.mark.parametrize("solver", [registry.get("cw")(), registry.get("smo")(margin="hard")], ids=["online", "batch"])
def test_weights_are_declined_where_there_is_no_loss(solver):
    X, y = overlapping()
    with pytest.raises(Declined, match="no loss to weight"):
        fitting.fit(solver, for_classes(2, "one-against-one"), Examples(X, y, 1.0 + y))


@pytest.mark.parametrize("gammas", [[0.5, 0.5, 0.5], [0.5, 1.0, 2.0]], ids=["one kernel", "three"])
def test_expansions_share_their_vectors_and_keep_their_scores(gammas):
    random = np.random.default_rng(0)
    pool = random.normal(size=(6, 3))
    models = [
        KernelExpansion(pool[members], random.normal(size=len(members)), random.normal(), "rbf", gamma, 1, 0.0)
        for members, gamma in zip([[0, 1, 1, 4], [], [4, 5, 0]], gammas, strict=True)
    ]
    together = sets.gather(models)
    assert len(together.vectors) == 4
    np.testing.assert_allclose(together.decide(pool), [model.decide(pool) for model in models])
    for found, model in zip(together, models, strict=True):
        np.testing.assert_equal(found.arrays(), model.arrays())
