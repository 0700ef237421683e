import numpy as np
import pytest

from tests import data
from webapp.errors import UserError
from webapp.schemas.runs import SearchSettings
from webapp.training.data import hold_out
from webapp.tuning import grids
from webapp.tuning.folds import fold_data, score_fold
from webapp.tuning.scores import summarise


def fold_scores(table, **settings):
    stored, _, resolved = data.resolved(table, schema=SearchSettings, folds=3, **settings)
    held_out = hold_out(stored, None, resolved).test
    return [score_fold(stored, resolved, fold, data.no_progress) for fold in range(3)], held_out


def test_test_rows_take_no_part():
    table = data.moons()
    scores, held_out = fold_scores(table)
    table.loc[held_out.positions, ["width", "height"]] *= 1000
    assert fold_scores(table)[0] == scores


def test_each_fold_is_scaled_on_its_own_training_rows():
    stored, _, settings = data.resolved(data.frame(), schema=SearchSettings, folds=4)
    rows = hold_out(stored, None, settings)
    folds = [fold_data(stored, rows, settings, fold) for fold in range(4)]
    assert sorted(np.concatenate([fold.test.positions for fold in folds])) == sorted(rows.train.positions)
    for fold in folds:
        np.testing.assert_allclose(fold.train.X.mean(axis=0), 0, atol=1e-9)


def test_the_default_grid_follows_the_data_s_scale():
    table = data.frame()
    small, large = (fold_scores(t, scaling="none")[0][0] for t in (table, table.assign(**table.iloc[:, :3] * 1000)))
    assert large.grid["gamma"] == pytest.approx([gamma / 1e6 for gamma in small.grid["gamma"]])


def test_a_setting_that_cannot_be_trained_has_no_score():
    folds, _ = fold_scores(data.moons(), parameters={"kernel": "linear"}, grid={"margin": ["hard", "soft"]})
    table = summarise(folds[0].grid, folds)
    assert table[0].score is None and table[1].score > 0.75


@pytest.mark.parametrize(
    ("grid", "named"),
    [({"C": [-1]}, "C should"), ({"C": list(range(1, 99)), "gamma": list(range(1, 99))}, "limit of 400")],
)
def test_a_bad_grid_is_refused(grid, named):
    with pytest.raises(UserError, match=named):
        grids.checked(SearchSettings(dataset=data.ANY_ID, solver="smo"), grid)
