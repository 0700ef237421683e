import numpy as np
import pytest

from tests import data
from webapp.errors import UserError
from webapp.training import search
from webapp.training.data import split
from webapp.training.settings import SearchSettings


def fold_scores(table, **settings):
    stored, _, resolved = data.resolved(table, schema=SearchSettings, folds=3, **settings)
    return [search.score_fold(stored, resolved, fold, data.no_progress) for fold in range(3)], split(stored, resolved)[
        1
    ]


def test_test_rows_take_no_part():
    table = data.moons()
    scores, held_out = fold_scores(table)
    table.loc[held_out.positions, ["width", "height"]] *= 1000
    assert fold_scores(table)[0] == scores


def test_each_fold_is_scaled_on_its_own_training_rows():
    stored, _, settings = data.resolved(data.frame(), schema=SearchSettings, folds=4)
    train = split(stored, settings)[0]
    folds = [search._fold(stored, train, settings, fold) for fold in range(4)]
    assert sorted(np.concatenate([fold.test.positions for fold in folds])) == sorted(train.positions)
    for fold in folds:
        np.testing.assert_allclose(fold.train.X.mean(axis=0), 0, atol=1e-9)


def test_the_default_grid_follows_the_data_s_scale():
    table = data.frame()
    small, large = (fold_scores(t, scaling="none")[0][0] for t in (table, table.assign(**table.iloc[:, :3] * 1000)))
    assert large["grid"]["gamma"] == pytest.approx([gamma / 1e6 for gamma in small["grid"]["gamma"]])


def test_a_setting_that_cannot_be_trained_has_no_score():
    folds, _ = fold_scores(data.moons(), parameters={"kernel": "linear"}, grid={"margin": ["hard", "soft"]})
    table = search.summarise(folds[0]["grid"], [fold["scores"] for fold in folds])
    assert table[0]["score"] is None and table[1]["score"] > 0.75


@pytest.mark.parametrize(
    ("grid", "named"),
    [({"C": [-1]}, "C should"), ({"C": list(range(1, 99)), "gamma": list(range(1, 99))}, "limit of 400")],
)
def test_a_bad_grid_is_refused(grid, named):
    with pytest.raises(UserError, match=named):
        search.checked_grid(SearchSettings(dataset=data.ANY_ID), grid)
