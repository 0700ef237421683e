"""Predicts every row of a file."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from webapp.features.remarks import Remarks
from webapp.jobs.attempt import Attempt, Done, about, needed
from webapp.models import Prediction
from webapp.predicting import model_file
from webapp.storage import files
from webapp.tables.columns.tally import value_counts
from webapp.tables.table import Block
from webapp.tables.values import spelling
from webapp.tables.writing import with_answers

PREDICTING_SECONDS = 3600


def predict_file(prediction: Prediction, attempt: Attempt) -> Done:
    """The upload is read again, by the model's rules, and written back with the answers."""
    attempt.workspace.allow(PREDICTING_SECONDS)
    attempt.report(0, "Predicting")
    predictor = model_file.load(files.read(needed(prediction.model_run).model_path))
    encoder = predictor.encoder
    labels = spelling.in_order(predictor.task.class_names)
    table, reading = attempt.read_like(prediction.source, {each.name: each.plan() for each in encoder.features})
    remarks = Remarks()
    counts = Counter[str]()

    def predicted() -> Iterator[Block]:
        assert prediction.source
        rows = 0
        for block in table.blocks(encoder.names, encoder.width):
            with about(prediction.source):
                added = predictor.predict(block, remarks).columns()
            if labels:
                counts.update(value_counts(added["prediction"]))
            yield added
            rows += len(added["prediction"])
            attempt.report(rows / table.rows)

    blocks = predicted()
    first = next(blocks)
    form = with_answers.plan(reading, list(first), labels)
    path = attempt.scratch("predictions.csv")
    with_answers.write(reading, form, chain([first], blocks), path)
    attempt.keep(prediction.csv_path, path)
    preview = with_answers.preview(reading, form, first)

    def save() -> None:
        Prediction.objects.filter(pk=prediction.pk).update(
            preview=preview,
            written=form.model_dump(),
            counts=[[label, counts[label]] for label in labels],
        )

    return Done(save, with_answers.notes(reading, form) + remarks.sentences())
