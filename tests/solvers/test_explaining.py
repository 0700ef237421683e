"""Effects against Shapley's definition, and edited scores against plain ones."""

from itertools import permutations

import numpy as np
import pytest

from solvers import explaining, registry
from solvers.kernels.kernel import NAMES
from solvers.models.sets import ModelSet
from tests import data

SPANS = np.array([[0, 1], [1, 3], [3, 4], [4, 5]])
SOLVERS = [*({"solver": "smo", "kernel": name} for name in NAMES), {"solver": "auto"}, {"solver": "arow"}]


def scorer_of(classes, solver, **parameters):
    X, y = data.overlapping(classes=classes)
    return data.fit(registry.get(solver)(**parameters), X + 3, y).scorer, X + 3


@pytest.mark.parametrize("in_turn", [False, True])
@pytest.mark.parametrize("settings", SOLVERS, ids=str)
def test_edited_scores_are_those_of_the_edited_rows(settings, in_turn):
    scorer, X = scorer_of(3, **settings)
    edits = (X[:70], X[70:140], SPANS[[2, 0, 1]], in_turn)
    expected = ModelSet.decide_edited(scorer.models, *edits)
    np.testing.assert_allclose(scorer.models.decide_edited(*edits), expected, atol=1e-7)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("settings", SOLVERS, ids=str)
def test_effects_add_up_to_the_score_less_the_reference_s_in_any_batch(settings, classes, monkeypatch):
    scorer, X = scorer_of(classes, **settings)
    found = explaining.effects(scorer, X, X[0], SPANS)
    scores = scorer.scores(X).reshape(len(X), -1)
    np.testing.assert_allclose(found.by_group.sum(axis=1), scores.max(axis=1) - found.reference_scores, atol=1e-6)
    np.testing.assert_allclose(found.reference_scores, scores[0, scores.argmax(axis=1)], atol=1e-9)
    assert not found.by_group[0].any()
    monkeypatch.setattr(explaining, "BLOCK_SCORES", 1)
    np.testing.assert_allclose(
        explaining.effects(scorer, X[5:80], X[0], SPANS).by_group, found.by_group[5:80], atol=1e-6
    )


def shapley(scorer, X, reference):
    total = np.zeros((len(X), len(SPANS)))
    for order in permutations(range(len(SPANS))):
        rows = np.tile(reference, (len(X), 1))
        for group in order:
            before = scorer.scores(rows)
            rows[:, slice(*SPANS[group])] = X[:, slice(*SPANS[group])]
            total[:, group] += scorer.scores(rows) - before
    return total / 24


@pytest.mark.parametrize(
    ("parameters", "error"),
    [({"kernel": "linear"}, 1e-9), ({"kernel": "poly", "degree": 2}, 1e-9), ({}, 0.12)],
    ids=str,
)
def test_effects_are_shapley_values_exactly_where_columns_interact_in_pairs_at_most(parameters, error):
    scorer, X = scorer_of(2, "smo", **parameters)
    reference = np.median(X, axis=0)
    expected = shapley(scorer, X, reference)
    found = explaining.effects(scorer, X, reference, SPANS).by_group
    assert np.abs(found - expected).sum() < error * np.abs(expected).sum()


def test_a_wild_value_leaves_the_other_effects_finite():
    scorer, X = scorer_of(2, "smo")
    wild = X[:3] * [1e12, 1, 1, 1, 1]
    found = explaining.effects(scorer, wild, X[9], SPANS)
    np.testing.assert_allclose(found.by_group.sum(axis=1), scorer.scores(wild) - found.reference_scores, atol=1e-6)
