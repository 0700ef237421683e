from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from solvers import BatchSolver, Fit, KernelExpansion, Model, registry
from tests import data
from tests.data import frame, mixed, train
from webapp.errors import UserError
from webapp.features.remarks import Remarks
from webapp.figures import boundary, catalogue
from webapp.figures.plot_data import of_run
from webapp.predicting import model_file
from webapp.storage.archive import Archive
from webapp.tables import rows
from webapp.training.evidence import Evidence


def predict(predictor, table):
    X = predictor.encode(rows.to_block(table.to_dict("records"), predictor.encoder.names), Remarks())
    return predictor.predict(X).answer([])


@pytest.mark.parametrize(("scaling", "scaler"), [("standard", StandardScaler()), ("minmax", MinMaxScaler((-1, 1)))])
def test_equals_a_scikit_learn_pipeline_fitted_on_the_training_rows(scaling, scaler):
    table = mixed(400)
    known = table[:300]
    new = table[300:]
    finished = train(known, new, scaling=scaling, parameters={"gamma": 0.3, "tol": 1e-6})
    numbers = make_pipeline(scaler, SimpleImputer())
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), (numbers, ["x1", "x2", "x3"]))
    reference = make_pipeline(encoder, SVC(gamma=0.3, tol=1e-8)).fit(known, known.label)
    scores = reference.decision_function(new)
    answers = reference.predict(new)
    test = finished.result.test
    np.testing.assert_allclose(predict(finished.predictor, new).scores, scores, atol=1e-4)
    assert test.confusion == metrics.confusion_matrix(new.label, answers).tolist()
    assert test.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(new.label, answers))
    assert test.interval == pytest.approx(
        binomtest(int((answers == new.label).sum()), 100).proportion_ci(method="wilson")
    )
    ranking = finished.evidence.series.rankings[0]
    assert ranking.area == pytest.approx(metrics.roc_auc_score(new.label, scores))
    assert ranking.average_precision == pytest.approx(metrics.average_precision_score(new.label == data.B, scores))


def test_the_split_is_seeded_stratified_and_keeps_a_lone_row_for_training():
    table = frame(201).assign(label=[data.A] * 150 + [data.B] * 50 + [data.C])
    first, again, other = (data.prepare(table, seed=seed) for seed in (1, 1, 2))
    assert np.bincount(first.test.targets).tolist() == [30, 10]
    assert first.test.positions.tolist() == again.test.positions.tolist() != other.test.positions.tolist()
    assert sorted([*first.train.positions, *first.test.positions]) == list(range(201))
    assert first.encoder.features[0].centre == pytest.approx(table.x1[first.train.positions].mean())


def test_in_file_order_the_latest_rows_are_held_out():
    found = data.prepare(frame(100).assign(label=[data.A, data.B] * 50), shuffle=False)
    assert (found.train.positions.tolist(), found.test.positions.tolist()) == (list(range(80)), list(range(80, 100)))


@pytest.mark.parametrize("positive", [data.A, data.B])
def test_weights_are_in_the_file_s_units_and_favour_the_positive_class(positive):
    table = frame()
    finished = train(table, solver="coordinate-descent", positive_class=positive)
    result = finished.result
    answer = predict(finished.predictor, table)
    np.testing.assert_allclose(table.iloc[:, :3] @ pd.Series(result.weights) + result.bias, answer.scores, atol=1e-9)
    assert (np.array(answer.labels) == positive).tolist() == (np.array(answer.scores) > 0).tolist()
    assert result.classes == [data.A, data.B] and result.test.accuracy > 0.7


def test_rare_categories_are_grouped_and_unlabelled_rows_counted():
    table = frame(2000).assign(town=[f"town {i % 400 if i % 2 else 0}" for i in range(2000)])
    table.loc[:6, "label"] = None
    finished = train(table, solver="perceptron")
    assert finished.predictor.encoder.width == 3 + 51
    assert "Left out 7 rows with no label." in finished.notes


def test_a_test_file_may_hold_some_classes_and_spell_them_its_own_way():
    table = frame(classes=3).assign(label=lambda t: t.label + "ish")
    test = table[table.label == "okish"].assign(label="OKISH")
    assert [each.rows for each in train(table, test).result.test.per_class] == [0, len(test), 0]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"target": "x1"}, "measurements, not classes"),
        ({"target": "nope"}, "no column “nope”"),
        ({"classes": [data.A]}, "only one class"),
        ({"classes": [data.A, "z"]}, "no class “z”"),
        ({"features": ["x1", "label"]}, "is the target"),
        ({"solver": "svm"}, "Choose one of: auto, smo"),
        ({"parameters": {"C": 0}}, "C should be greater"),
        ({"solver": "cw", "class_weight": "balanced"}, "no loss to weight"),
        ({"parameters": {"kernel": "linear", "margin": "hard"}}, r"rows \d+, .* soft margin"),
        ({"test": frame().drop(columns="x2")}, "lacks the column “x2”"),
        ({"test": frame().assign(label=lambda t: t.label + ".")}, "has the label “\\w+\\.”"),
        ({"test": frame().assign(x1="tall")}, "“x1” should hold numbers"),
    ],
)
def test_bad_settings_get_a_sentence(settings, named):
    with pytest.raises(UserError, match=named):
        train(frame(), **settings)


def test_an_online_score_comes_from_before_each_update():
    result = train(data.noise(400, 300), solver="scw1", parameters={"epochs": 3}).result
    assert result.train.accuracy > 0.9
    assert result.online.rows == 320 and 0.4 < result.online.mistakes / 320 < 0.6


@pytest.mark.parametrize("solver", ["smo", "scw1"])
def test_the_time_limit_is_marked(solver):
    finished = train(frame(4000), solver=solver, time_limit=1e-6)
    assert finished.result.converged is False and "time limit" in finished.notes[0]


def test_a_matrix_on_disk_gives_the_same_model(monkeypatch):
    in_memory = train(mixed(), solver="scw1").result.weights
    monkeypatch.setattr("webapp.training.data.LARGEST_IN_MEMORY", 0)
    monkeypatch.setattr("webapp.tables.table.HELD_CELLS", 0)
    monkeypatch.setattr("webapp.tables.table.BLOCK_CELLS", 100)
    assert train(mixed(), solver="scw1").result.weights == in_memory


@pytest.mark.parametrize("solver", ["smo", "least-squares", "arow"])
def test_a_stored_model_scores_the_same(solver):
    table = mixed(classes=3)
    predictor = train(table, solver=solver).predictor
    np.testing.assert_array_equal(
        predict(model_file.load(model_file.dump(predictor)), table).scores, predict(predictor, table).scores
    )


def test_a_support_vector_is_stored_once_however_many_pairs_use_it():
    finished = train(data.noise(600, 50).assign(label=np.arange(600) % 20))
    models = finished.predictor.scorer.models
    distinct = finished.result.support_vectors
    assert sum(len(model.vectors) for model in models) > 15 * distinct
    assert len(model_file.dump(finished.predictor)) < 2 * distinct * 50 * 8


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kept", [0, 2])
def test_a_plugin_s_loosely_made_expansion_is_stored(monkeypatch, kept, classes):
    class Loose(BatchSolver):
        name = title = "loose"

        def fit(self, X, y, sample_weight, report):
            vectors = np.array(X[:kept].tolist())
            model = KernelExpansion(vectors, y[:kept], 1.0, "linear", None, None, None)
            return Fit(model, scores=list(X @ (y[:kept] @ X[:kept]) + 1))

    monkeypatch.setitem(registry.discover().available, "loose", Loose)
    finished = train(frame(classes=classes), solver="loose")
    models = model_file.load(model_file.dump(finished.predictor)).scorer.models
    X = finished.evidence.sample.X
    expected = [X @ (model.coefficients @ model.vectors.reshape(kept, 3)) + 1 for model in models]
    np.testing.assert_allclose(models.decide(X), expected)


@pytest.fixture
def watched(monkeypatch):
    """A perceptron under a clock that it moves by a second a row. Gives the calls to its `resolve`."""
    clock = SimpleNamespace(now=0.0)
    resolved = []

    class Watched(registry.get("perceptron")):
        name = "watched"

        def resolve(self, X):
            resolved.append(len(X))
            return self

        def learn(self, state, X, y, sample_weight):
            clock.now += len(y)
            return super().learn(state, X, y, sample_weight)

    monkeypatch.setitem(registry.discover().available, "watched", Watched)
    monkeypatch.setattr("time.monotonic", lambda: clock.now)
    return resolved


def test_further_row_orders_keep_to_the_time_limit_and_to_the_run_s_parameters(watched):
    finished = train(frame(100), solver="watched", test_fraction=0, orders=10, time_limit=250)
    assert finished.evidence.series.band.orders == 3
    assert watched == [100]


def test_a_plugin_s_own_kind_of_model_is_stored_and_drawn(monkeypatch):
    @dataclass(frozen=True, eq=False)
    class Ball(Model):
        kind = "ball"
        centre: np.ndarray
        radius: float

        def decide(self, X):
            return self.radius - np.linalg.norm(X - self.centre, axis=1)

    class Around(BatchSolver):
        name = title = "around"

        def fit(self, X, y, weights, report):
            return Fit(Ball(X[y > 0].mean(axis=0), 1.5))

    monkeypatch.setitem(registry.discover().available, "around", Around)
    finished = train(frame(classes=3), solver="around")
    found = of_run(finished.predictor, finished.result, finished.evidence)
    stored = model_file.dump(finished.predictor)
    np.testing.assert_array_equal(model_file.load(stored).scorer.scores(found.sample.X), found.scores)
    assert boundary.draw(found)["data"] and "weights" not in catalogue.names(found)
    del Model.kinds["ball"]
    with pytest.raises(UserError, match="needs the plugin"):
        model_file.load(stored)


@pytest.mark.parametrize(("load", "version"), [(model_file.load, 3), (Evidence.load, 2)])
def test_a_newer_format_is_refused_by_name(load, version):
    with pytest.raises(UserError, match=f"in format {version}"):
        load(Archive(version, {}, {}).dump())
