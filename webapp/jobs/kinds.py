"""The work of each kind of job."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from webapp import files
from webapp.errors import UserError
from webapp.figures import catalogue
from webapp.figures.subject import Subject
from webapp.jobs.attempt import Attempt, Done, needed
from webapp.models import Dataset, Fold, Job, Prediction, Run, Search
from webapp.tables import columns, encoding, export, reader
from webapp.tables.options import ReadOptions
from webapp.training import choice, names
from webapp.training import run as training
from webapp.training import search as tuning
from webapp.training.predictor import Predictor
from webapp.training.settings import RunSettings, SearchSettings

READING_SECONDS = PREDICTING_SECONDS = 3600


def read_dataset(dataset: Dataset, attempt: Attempt) -> Done:
    attempt.desk.allow(READING_SECONDS)
    attempt.report(0, "Reading the file")
    table = attempt.scratch("table.parquet")
    found = attempt.read(dataset, ReadOptions(**dataset.options), table)
    attempt.keep(dataset.table_path, table)
    attempt.stored_bytes += dataset.upload_bytes
    return Done(found.model_dump(mode="json", exclude={"notes"}) | {"width": len(found.columns)}, found.notes)


def train_run(run: Run, attempt: Attempt) -> Done:
    chosen, table = RunSettings(**run.settings), attempt.table(run.dataset)
    test_table = attempt.table(run.test_dataset, list(table.columns.values())) if chosen.test_dataset else None
    attempt.allow_training(chosen.time_limit, max(table, test_table or table, key=lambda each: each.rows))
    finished = training.execute(table, test_table, chosen, attempt.report)
    attempt.keep(run.model_path, finished.predictor.dump())
    attempt.keep(run.evidence_path, finished.evidence.dump())
    result = finished.result
    own = {
        "parameters": finished.predictor.manifest.parameters,
        "result": result.model_dump(mode="json", exclude_unset=True),
        "accuracy": result.test.accuracy if result.test else None,
        "figures": catalogue.names(Subject(finished.predictor, result, finished.evidence)),
    }
    return Done(own, finished.notes)


def score_fold(fold: Fold, attempt: Attempt) -> Done:
    search = Search.objects.get(parts=fold)
    chosen, table = SearchSettings(**search.settings), attempt.table(search.dataset)
    attempt.allow_training(chosen.time_limit, table)
    return Done(live=tuning.score_fold(table, chosen, fold.number, attempt.report))


def conclude_search(search: Search, attempt: Attempt) -> Done:
    for fold in search.folds:
        if fold.error:
            raise UserError(fold.error["message"], code=fold.error["code"])
    settings, table = SearchSettings(**search.settings), search.scores
    best = choice.best(settings, table)
    chosen = {name: value for name, value in search.settings.items() if name in RunSettings.model_fields}
    chosen["parameters"] = chosen["parameters"] | best["parameters"]
    name = search.name
    if settings.grid != {} and name == names.of_search(settings):
        name = names.of_refit(RunSettings(**chosen), best["parameters"])

    def queue_refit() -> dict[str, Any]:
        same = {field: getattr(search, field) for field in ("owner_id", "dataset_id", "test_dataset_id", "solver")}
        return {"refit": Run.objects.create(**same, name=name, settings=chosen)}

    notes = choice.notes(settings, table, needed(search.dataset).by_name)
    return Done({"best": best}, notes, follow_up=queue_refit)


def predict_file(prediction: Prediction, attempt: Attempt) -> Done:
    attempt.desk.allow(PREDICTING_SECONDS)
    attempt.report(0, "Predicting")
    predictor = Predictor.load(files.read(needed(prediction.model_run).model_path))
    encoder = predictor.manifest.encoder
    table = attempt.table(prediction.source, encoder.features)
    encoder.require(table.columns, "The dataset")
    remarks, counts = Counter[tuple[str, str]](), Counter[str]()

    preview: list[tuple[Any, ...]] = []

    def blocks() -> Iterator[dict[str, pa.Array]]:
        for block in table.blocks(list(table.columns), encoder.width):
            added = predictor.predict(block, remarks).columns()
            counts.update(added["prediction"].to_pylist())
            header = columns.unique_names([*added, *block])  # a column already called "prediction" gives way
            own = dict(zip(header[len(added) :], block.values(), strict=True))
            if not preview:
                shown = list((added | own).items())[: reader.PREVIEW_COLUMNS]
                preview.extend(
                    zip(*([name, *values[: reader.PREVIEW_ROWS].to_pylist()] for name, values in shown), strict=True)
                )
            yield own | added
            attempt.report(counts.total() / table.rows)

    with (path := attempt.scratch("predictions.csv")).open("wb") as out:
        if (needed(prediction.source).assumed or {}).get("encoding") != "utf-8":
            out.write(codecs.BOM_UTF8)  # without it, the spreadsheet that wrote the file would misread the answer
        export.write_csv(blocks(), out)
    attempt.keep(prediction.csv_path, path)
    return Done(
        {"preview": preview, "counts": [[label, counts[label]] for label in predictor.sorted_classes]},
        encoding.sentences(remarks),
    )


KINDS: dict[str, tuple[type[Job], Callable[[Any, Attempt], Done]]] = {
    "dataset": (Dataset, read_dataset),
    "run": (Run, train_run),
    "fold": (Fold, score_fold),
    "search": (Search, conclude_search),
    "prediction": (Prediction, predict_file),
}
