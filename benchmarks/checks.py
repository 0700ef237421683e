"""What the checks on a score add to a run: finding copies, groups and times, the metrics, and the warnings."""

import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import measure
from benchmarks.cases import Source
from tests import data
from tests.harness import Server
from webapp.schemas.runs import RunSettings
from webapp.tables.columns.column import Column
from webapp.tables.table import Table
from webapp.tasks.classification import Classification
from webapp.tasks.measures import Blocks
from webapp.training import run, splits, warnings
from webapp.training.splits import by_group, by_time, copies

CHECKS = [
    (copies, "find"),
    (splits, "choose"),
    (by_group.GroupSplit, "hold_out"),
    (by_time.TimeSplit, "hold_out"),
    (Classification, "judge"),
    (warnings, "find"),
    (Blocks, "of"),
]
CASES = [("smo", 300), ("smo", 25_000), ("perceptron", 25_000), ("perceptron", 1_000_000)]
REPEATS = 5


def labelled(random, X):
    signal = X[:, :3].sum(axis=1)
    label = np.where(signal - signal.mean() + random.normal(size=len(X)) > 0, "up", "down")
    return pd.DataFrame(X).add_prefix("x").assign(label=label)


def measurements(random, rows):
    return labelled(random, random.normal(size=(rows, 20)).round(3))


TABLES = {
    "Measurements": measurements,
    "A log": lambda random, rows: measurements(random, rows).assign(at=pd.date_range("2020", periods=rows, freq="min")),
    "Ten rows a person": lambda random, rows: measurements(random, rows).assign(person_id=np.arange(rows) // 10),
    "Columns of two values": lambda random, rows: labelled(random, random.integers(0, 2, (rows, 20))),
    "Every row three times": lambda random, rows: pd.concat([measurements(random, rows // 3)] * 3, ignore_index=True),
}


def seconds_in_checks(table, settings):
    spent = []

    def timed(function):
        def call(*arguments, **options):
            began = time.perf_counter()
            found = function(*arguments, **options)
            spent.append(time.perf_counter() - began)
            return found

        return call

    with ExitStack() as patches:
        for owner, name in CHECKS:
            patches.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        run.execute(table, None, settings, data.no_progress)
    return sum(spent)


def share_of_a_run(dataset, stored, solver):
    """The checks are timed in this process, on the server's own table, and the whole run through the client."""
    fields = dataset.train(solver, target="label").fields
    settings = RunSettings(**{name: fields[name] for name in RunSettings.model_fields})
    columns = [Column(**column) for column in dataset.columns]
    checks = statistics.median(seconds_in_checks(Table(stored, columns), settings) for _ in range(REPEATS))
    whole = measure.median_seconds(lambda: dataset.train(solver, target="label"), REPEATS)
    return f"{checks / (whole - checks):.0%} of {measure.duration(whole - checks)}"


def added_time(source: Source) -> None:
    measure.heading("Data, 20 features", *(f"`{solver}`, {rows:,} rows" for solver, rows in CASES))
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home")) as server:
        lab = server.account("benchmark")
        for name, make in TABLES.items():
            cells = []
            for solver, rows in CASES:
                dataset = lab.upload(make(np.random.default_rng(source.seed), rows))
                stored = next(server.home.rglob(f"{dataset.id}/*/table.parquet"))
                cells.append(share_of_a_run(dataset, str(stored), solver))
                dataset.delete(runs="delete")
            measure.row(name, *cells)
