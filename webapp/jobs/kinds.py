"""The work of each kind of job."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from webapp import files
from webapp.errors import UserError
from webapp.figures import catalogue
from webapp.figures.subject import Subject
from webapp.jobs.attempt import Attempt, Done, about, needed
from webapp.models import Dataset, Fold, Job, Prediction, Run, Search
from webapp.tables import answers, encoding, reader
from webapp.tables.formats.source import SheetNeeded
from webapp.tables.options import ReadOptions
from webapp.tables.table import Block
from webapp.tables.tally import value_counts
from webapp.training import choice, names
from webapp.training import run as training
from webapp.training import search as tuning
from webapp.training.predictor import Predictor
from webapp.training.settings import RunSettings, SearchSettings

READING_SECONDS = PREDICTING_SECONDS = 3600
SHOWN_CHARACTERS = 200


def read_dataset(dataset: Dataset, attempt: Attempt) -> Done:
    attempt.desk.allow(READING_SECONDS)
    attempt.report(0, "Reading the file")
    table = attempt.scratch("table.parquet")
    row = Dataset.objects.filter(pk=dataset.pk, attempt=dataset.attempt)
    try:
        source = attempt.source(dataset, ReadOptions(**dataset.options))
    except SheetNeeded as error:
        row.update(sheets=error.sheets)
        raise
    # Stored at once, since they help most when the reading fails.
    first_lines = [line[:SHOWN_CHARACTERS] for line in source.first_lines(reader.PREVIEW_ROWS)]
    row.update(sheets=source.sheets, first_lines=first_lines)
    found = reader.read(source, table, attempt.report).description
    attempt.keep(dataset.table_path, table)
    attempt.stored_bytes += dataset.upload_bytes
    return Done(found.model_dump(mode="json", exclude={"notes"}) | {"width": len(found.columns)}, found.notes)


def train_run(run: Run, attempt: Attempt) -> Done:
    chosen, table = RunSettings(**run.settings), attempt.table(run.dataset)
    test_table, caveats = None, []
    if chosen.test_dataset:
        attempt.desk.allow(READING_SECONDS)
        known = {name: table.columns[name].plan() for name in [*(chosen.features or []), chosen.target or ""]}
        test_table, reading = attempt.read_like(run.test_dataset, known)
        caveats = reading.caveats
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
    return Done(own, finished.notes + caveats)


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
    table, reading = attempt.read_like(prediction.source, {each.name: each.plan() for each in encoder.features})
    remarks, counts = Counter[tuple[str, str]](), Counter[str]()

    def predicted() -> Iterator[Block]:
        assert prediction.source
        for block in table.blocks(encoder.names, encoder.width):
            with about(prediction.source):
                added = predictor.predict(block, remarks).columns()
            counts.update(value_counts(added["prediction"]))
            yield added
            attempt.report(counts.total() / table.rows)

    blocks, path = predicted(), attempt.scratch("predictions.csv")
    first = next(blocks)
    form = answers.plan(reading, list(first), predictor.sorted_classes)
    answers.write(reading, form, chain([first], blocks), path)
    attempt.keep(prediction.csv_path, path)
    own = {
        "preview": answers.preview(reading, form, first),
        "written": form.model_dump(),
        "counts": [[label, counts[label]] for label in predictor.sorted_classes],
    }
    return Done(own, answers.notes(reading, form) + encoding.sentences(remarks))


KINDS: dict[str, tuple[type[Job], Callable[[Any, Attempt], Done]]] = {
    "dataset": (Dataset, read_dataset),
    "run": (Run, train_run),
    "fold": (Fold, score_fold),
    "search": (Search, conclude_search),
    "prediction": (Prediction, predict_file),
}
