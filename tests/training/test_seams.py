"""A new task fits in without a change to the code that trains, tunes, stores and predicts."""

import numpy as np
import pyarrow as pa
import pytest
from pydantic import BaseModel
from sklearn.linear_model import Ridge

from solvers import registry
from solvers.reductions.base import Reduction
from tests import data
from webapp.errors import UserError
from webapp.features.remarks import Remarks
from webapp.figures import catalogue, plot_data
from webapp.predicting import download, model_file
from webapp.schemas.runs import SearchSettings, build_solver
from webapp.tasks import registry as tasks
from webapp.tasks.base import Judgement, LabelledRows, Predicted, RowCounts, Task
from webapp.tasks.summary import Summary
from webapp.training import checks
from webapp.tuning import folds


class AsTheyAre(Reduction):
    task = "regression"

    def part_targets(self, part, targets):
        return targets

    def answers(self, scores):
        return scores


class Errors(Summary):
    rmse: float


class Values(BaseModel, Predicted):
    values: list[float]

    def columns(self):
        return {"prediction": pa.array(self.values)}

    def answer(self, notes):
        return self


def rmse(outcomes):
    return float(np.sqrt(np.mean((outcomes.targets - outcomes.answers) ** 2)))


class Regression(Task):
    name = "regression"
    result_type = Errors

    @classmethod
    def suits(cls, column):
        return column.type == "number"

    def row_counts(self, column, kind):
        return RowCounts(sum(column.histogram), sum(column.histogram))

    def read_targets(self, table, notes):
        return LabelledRows(np.arange(table.rows), table.column(self.target).to_numpy())

    def reduction(self, kind):
        return AsTheyAre()

    def tuning_score(self, outcomes, settings):
        return -rmse(outcomes)

    def judge(self, summary, train, test, settings):
        return Judgement(Errors(**summary.model_dump(exclude_unset=True), rmse=rmse(test)), [], {})

    def predict(self, scorer, scored, threshold):
        return Values(values=scored.scores.tolist())


class RidgeRegression(registry.get("least-squares")):
    name = "ridge"
    tasks = ("regression",)


TABLE = data.frame(300).assign(price=lambda t: 3 * t.x1 - t.x2 + np.sin(t.x3)).drop(columns="label")
SETTINGS = {"solver": "ridge", "target": "price", "scaling": "none"}


@pytest.fixture(autouse=True)
def regression(monkeypatch):
    monkeypatch.setattr(tasks, "TASKS", [*tasks.TASKS, Regression])
    monkeypatch.setitem(registry.discover().available, "ridge", RidgeRegression)


def test_a_new_task_is_trained_scored_stored_and_asked():
    finished = data.train(TABLE, **SETTINGS)
    split = data.prepare(TABLE, **SETTINGS)
    expected = Ridge().fit(split.train.X, split.train.targets).predict(split.test.X)
    assert len(split.test) == 60
    assert finished.result.rmse == pytest.approx(np.sqrt(np.mean((expected - split.test.targets) ** 2)))
    predictor = model_file.load(model_file.dump(finished.predictor))
    block = {name: pa.array(values) for name, values in TABLE.iloc[split.test.positions].items()}
    np.testing.assert_allclose(predictor.predict(predictor.encode(block, Remarks())).values, expected)
    assert download.as_json(predictor)["models"][0]["weights"] == pytest.approx([3, -1, 0], abs=0.02)
    assert catalogue.names(plot_data.of_run(predictor, finished.result, finished.evidence)) == []


def test_a_new_task_is_tuned():
    table, _, settings = data.resolved(TABLE, schema=SearchSettings, grid={"regularization": [1, 1e6]}, **SETTINGS)
    light, heavy = folds.score_fold(table, settings, 0, data.no_progress).scores
    assert heavy < -10 and light > -1


def test_a_solver_for_another_task_is_refused_before_it_is_queued():
    table, _, settings = data.resolved(TABLE, target="price")
    with pytest.raises(UserError, match="smo is for classification, not regression"):
        checks.check_size(build_solver("smo", {}), settings, table.columns)
