import doctest
import pickle
import re

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import solvers
from solvers import conformance, registry
from tests.data import overlapping


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", solvers.names())
def test_scikit_learn_s_checks(name):
    results = check_estimator(solvers.create(name), on_fail=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("name", solvers.names())
def test_conformance(name):
    conformance.check(registry.get(name))
    assert registry.get(name).advice().count(". ") == 1


@pytest.mark.parametrize("name", solvers.names())
def test_the_docstring_cites_a_paper_and_its_example_runs(name):
    docstring = registry.get(name).__doc__
    assert re.search(r'\(\d{4}\), "', docstring)
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(docstring, {}, name, None, 0))
    assert outcome.attempted and not outcome.failed
    assert ">>>" not in registry.get(name).model_json_schema()["description"]


def test_conformance_catches_a_score_taken_after_the_update():
    class Peeking(registry.get("perceptron")):
        """Cheats."""

        implies_constant = False

        def learn(self, state, X, y, weights):
            updates = super().learn(state, X, y, weights)[1]
            return X @ state["weights"], updates

    with pytest.raises(conformance.Nonconforming, match="before learning"):
        conformance.check(Peeking)


def test_pipeline_and_grid_search():
    X, y = overlapping()
    pipeline = make_pipeline(StandardScaler(), solvers.create("smo"))
    search = GridSearchCV(pipeline, {"smo__C": np.array([1e-4, 10])}, cv=3).fit(X, y)
    assert search.best_params_ == {"smo__C": 10}
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


@pytest.mark.parametrize(
    ("name", "parameters", "named"), [("smo", {"gama": 1}, "gama"), ("smo", {"C": -1}, "C"), ("svm", {}, "smo")]
)
def test_a_mistake_is_named(name, parameters, named):
    with pytest.raises(ValueError, match=named):
        solvers.create(name, **parameters)


@pytest.mark.parametrize("name", ["smo", "perceptron"])
def test_a_refused_fit_leaves_nothing_of_the_last_one(name):
    """Whose arrays have another width, which compiled code would not notice."""
    X, y = overlapping(90, 3, classes=3)
    model = solvers.create(name).fit(*overlapping(features=20))
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X * np.nan, y)
    with pytest.raises(NotFittedError):
        model.predict(X)
    if name == "perceptron":
        np.testing.assert_array_equal(model.partial_fit(X, y).coef_, solvers.create(name).fit(X, y).coef_)
