"""Generated data."""

import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_moons

from solvers import fitting
from solvers.reductions.classes import SCHEMES, for_classes
from webapp.figures.plot_data import of_run
from webapp.schemas.runs import RunSettings
from webapp.tables import formats, reader
from webapp.tables.options import ReadOptions
from webapp.tables.table import Table
from webapp.training import resolution, run
from webapp.training.data import encode, hold_out

MARKUP = "<img src=x onerror=alert(1)>"
ANY_ID = "00000000-0000-0000-0000-000000000000"
# In sorted order, which is neither their order by length, as PostgreSQL's jsonb has it, nor that of first appearance.
CLASSES = A, B, C, *_ = ["abgelehnt", "ok", "prüfen", "später", "z", "да", "нет", "ошибка", "合格", "未定"]
ORIGIN = [50, -4000, 2e5]


def overlapping(rows=300, features=5, classes=2, seed=0):
    """Classes of uneven size, in random order."""
    shares = np.linspace(3, 2, classes) / (2.5 * classes)
    options = {"n_informative": features, "n_redundant": 0, "flip_y": 0.05, "random_state": seed}
    return make_classification(rows, features, n_classes=classes, weights=shares[:-1].tolist(), **options)


def frame(rows=200, features=3, classes=2, seed=0):
    X, y = overlapping(rows, features, classes, seed)
    table = pd.DataFrame(
        (X * 10 + np.resize(ORIGIN, features)).round(3), columns=[f"x{at + 1}" for at in range(features)]
    )
    return table.assign(label=np.array(CLASSES)[y])


def moons(rows=200):
    X, y = make_moons(rows, noise=0.2, random_state=0)
    return pd.DataFrame({"width": X[:, 0] * 100 + 500, "height": X[:, 1] / 10, "label": np.where(y, "up", "down")})


def mixed(rows=200, classes=2):
    table = frame(rows, 3, classes)
    table.insert(0, "colour", np.random.default_rng(0).choice(["red", "green", "blue"], rows))
    table.loc[::17, "x2"] = np.nan
    return table


def noise(rows, features):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, features)).round(3)).add_prefix("x")
    return table.assign(label=random.choice([A, B], rows))


def read(content, most_bytes=50 * 2**20, **options):
    """The description and table of a file, given as bytes, text or a DataFrame."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    with tempfile.TemporaryDirectory() as folder:
        upload = Path(folder, "upload")
        stored = Path(folder, "table")
        upload.write_bytes(content.encode() if isinstance(content, str) else content)
        source = formats.open_upload(upload, ReadOptions(**options), most_bytes, Path(folder))
        found = reader.read(source, stored).description
        return found, Table(io.BytesIO(stored.read_bytes()), found.columns)


def resolved(content, test=None, schema=RunSettings, **settings):
    found, table = read(content, most_bytes=2**30)
    other, test_table = read(test) if test is not None else (None, None)
    request = schema(dataset=ANY_ID, test_dataset=other and ANY_ID, **{"solver": "smo"} | settings)
    return table, test_table, resolution.resolve(request, found.columns, found.target, other and other.columns)


def prepare(content, **settings):
    table, _, settings = resolved(content, **settings)
    rows = hold_out(table, None, settings)
    return encode(rows.split, table, rows.train, table, rows.test, settings)


def no_progress(share, stage="", live=None):
    pass


def train(content, test=None, **settings):
    return run.execute(*resolved(content, test, **settings), no_progress)


def plot_data(content, **settings):
    finished = train(content, **settings)
    return of_run(finished.predictor, finished.result, finished.evidence)


def fit(solver, X, labels, **options):
    """As the site would, on classes numbered from 0."""
    reduction = for_classes(max(labels) + 1, SCHEMES[solver.kind])
    return fitting.fit(solver, reduction, fitting.Examples(X, labels), **options)


def recordings(people=60, each=6, name="patient_id", write="P{person:03}"):
    """Near copies of each person's row, under a label that belongs to the person and cannot be learned."""
    table = noise(people, 8)
    table = table.loc[table.index.repeat(each)]
    names = [write.format(person=person, take=take % each + 1) for take, person in enumerate(table.index)]
    table = table.reset_index(drop=True)
    table.iloc[:, :8] += np.random.default_rng(1).normal(0, 0.1, (len(table), 8)).round(3)
    table.insert(0, name, names)
    return table


def log(rows=300, form="%Y-%m-%d %H:%M", step="7h"):
    table = frame(rows)
    table.insert(0, "when", pd.date_range("2024-01-01", periods=rows, freq=step).strftime(form))
    return table


def tripled(rows=200):
    return pd.concat([noise(rows, 10)] * 3).sample(frac=1, random_state=0).reset_index(drop=True)


def leaky(rows=600):
    """With a reason that is filled in only for one class."""
    table = frame(rows)
    table.insert(0, "reason", np.where(table.label == B, np.resize(["price", "moved", "service"], rows), ""))
    return table


def rare(rows=2500):
    """One row in fifty is of a class that lies a little apart."""
    table = noise(rows, 4).assign(label=A)
    table.loc[::50, "label"] = B
    table.loc[::50, ["x0", "x1"]] += 0.9
    return table


def churn(rows=1500):
    """Customers, of whom about a quarter left: by their months, contract and charges, in that order."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "customer": [f"C{number:05}" for number in random.permutation(rows)],
            "months": random.integers(1, 73, rows),
            "contract": random.choice(["monthly", "one year", "two years, prepaid"], rows, p=[0.5, 0.3, 0.2]),
            "charges": random.uniform(20, 120, rows).round(2),
            "region": random.choice(["Nord", "Süd", "West"], rows),
            "shoe size": random.integers(36, 47, rows),
        }
    )
    log_odds = -0.07 * table.months + 1.9 * (table.contract == "monthly") + 0.017 * table.charges - 1.3
    return table.assign(left=np.where(random.logistic(size=rows) < log_odds, "yes", "no"))
