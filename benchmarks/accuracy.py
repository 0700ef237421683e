"""`auto` beside LightGBM and CatBoost at their defaults, on the site's own splits of labelled tables."""

import io
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn import datasets, metrics

from benchmarks import measure
from benchmarks.cases import Source
from solvers import fitting, registry
from solvers.algorithms.warm_up import warm_up
from tests import data
from webapp.errors import UserError
from webapp.schemas.runs import RunSettings
from webapp.tables import formats, reader
from webapp.tables.options import ReadOptions
from webapp.tables.table import Table
from webapp.training import resolution
from webapp.training.data import Data, encode, hold_out

SMALL = 3000
ROWS_WORTH_ONE_SPLIT = 1500
MOST_SPLITS = 3
BUNDLED = ("iris", "wine", "breast_cancer", "digits")
SET_ASIDE = "banana breast compote diagnosis ecoli house iris loans occupancy seeds spambase taxis titanic winequality"
"""Every third family of tables by name. They were not looked at until `auto` was finished."""


class Figures(NamedTuple):
    """Less is better. Each has a little added, so that a ratio of two perfect results is 1."""

    errors: float
    auc_shortfall: float
    log_loss: float
    seconds: float


def tables(folder: Path | None) -> Iterator[tuple[str, reader.Description, Table]]:
    for name in BUNDLED:
        yield name, *data.read(getattr(datasets, f"load_{name}")(as_frame=True).frame)
    for path in sorted(folder.glob("*/*")) if folder else []:
        with tempfile.TemporaryDirectory() as scratch:
            stored = Path(scratch, "table")
            try:
                found = reader.read(formats.open_upload(path, ReadOptions(), 2**30, Path(scratch)), stored).description
            except UserError:
                continue
            yield f"{path.parent.name}/{path.name}", found, Table(io.BytesIO(stored.read_bytes()), found.columns)


def group_of(name: str) -> str:
    if name.startswith("exports/"):
        return "Small exports"
    family = re.match(r"(?:fr_|ja_)?([^\W_]+)", Path(name).name)[1]
    return "Set aside" if family in SET_ASIDE.split() else "Tuned on"


def splits(found: reader.Description, table: Table, seed: int, most_rows: int) -> Iterator[tuple[Data, RunSettings]]:
    for number in range(min(MOST_SPLITS, -(-ROWS_WORTH_ONE_SPLIT // table.rows))):
        settings = RunSettings(dataset=data.ANY_ID, seed=seed + number, metric="accuracy")
        settings = resolution.resolve(settings, found.columns, found.target, None)
        rows = hold_out(table, None, settings)
        yield encode(rows.split, table, rows.train.take(slice(most_rows)), table, rows.test, settings), settings
        if settings.split == "time":
            return


def ours(split: Data, settings: RunSettings) -> tuple[np.ndarray, float]:
    """Its time includes the calibration."""
    reduction = split.task.reduction("batch")
    began = time.perf_counter()
    validation = split.validation(settings)
    fitted = fitting.fit(registry.get("auto")(), reduction, split.examples(), validation=validation)
    calibration = fitting.calibrate(fitted, split.examples(), validation=validation).calibration
    seconds = time.perf_counter() - began
    return np.vstack([*map(calibration.probabilities, fitted.scorer.part_scores(split.test.X))]), seconds


def peer(model, split: Data) -> tuple[np.ndarray, float]:
    began = time.perf_counter()
    model.fit(split.train.X, split.train.targets)
    seconds = time.perf_counter() - began
    probabilities = np.zeros((len(split.test), len(split.task.class_names)))
    probabilities[:, model.classes_.astype(int)] = model.predict_proba(split.test.X)
    return probabilities, seconds


def compare(every_split: list[tuple[Data, RunSettings]]) -> dict[str, Figures]:
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier

    found = defaultdict(list)
    for split, settings in every_split:
        y = split.test.targets
        answers = {
            "auto": ours(split, settings),
            "LightGBM": peer(LGBMClassifier(verbose=-1), split),
            "CatBoost": peer(CatBoostClassifier(verbose=0, allow_writing_files=False), split),
        }
        for name, (probabilities, seconds) in answers.items():
            areas = [metrics.roc_auc_score(y == label, probabilities[:, label]) for label in np.unique(y)]
            log_loss = -np.log(probabilities[np.arange(len(y)), y].clip(1e-6)).mean()
            errors = np.count_nonzero(probabilities.argmax(axis=1) != y) + 1 / len(every_split)
            found[name].append([errors / len(y), 1.001 - np.mean(areas), log_loss + 0.005, seconds])
    return {name: Figures(*np.mean(rows, axis=0)) for name, rows in found.items()}


def against_boosting(source: Source) -> None:
    warm_up()
    by_track = defaultdict(list)
    measure.heading(
        "Table", "Training rows", "Group", "Errors", "LightGBM", "CatBoost", "AUC", "CatBoost", "Time", "CatBoost"
    )
    for name, found, table in tables(source.folder):
        if source.only not in name:
            continue
        tracks = {f"Up to {SMALL:,}": SMALL} | ({"Full": table.rows} if table.rows * 0.8 > SMALL else {})
        for track, most_rows in tracks.items():
            try:
                every_split = list(splits(found, table, source.seed, most_rows))
            except UserError:  # it has no classes to learn, or no columns to learn them from
                break
            figures = compare(every_split)
            by_track[track, group_of(name)].append(figures)
            errors = (f"{each.errors:.1%}" for each in figures.values())
            times = (measure.duration(figures[each].seconds) for each in ("auto", "CatBoost"))
            areas = (f"{1.001 - figures[each].auc_shortfall:.3f}" for each in ("auto", "CatBoost"))
            measure.row(name, f"{len(every_split[0][0].train):,}", group_of(name), *errors, *areas, *times)
    measure.heading("Training rows", "Group", "Tables", "Beside", "Errors", "1 − AUC", "Log loss", "Time")
    for (track, group), results in sorted(by_track.items(), key=lambda each: (each[0][0] == "Full", each[0][1])):
        for rival in ("CatBoost", "LightGBM"):
            ratios = np.exp(np.nanmean([np.log(np.divide(each["auto"], each[rival])) for each in results], axis=0))
            measure.row(track, group, len(results), rival, *(f"{ratio:.2f}" for ratio in ratios))
