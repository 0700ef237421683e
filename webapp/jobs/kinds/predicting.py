"""Predicts every row of a file."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from solvers.matrix import Array
from webapp.features.remarks import Remarks
from webapp.jobs.attempt import Attempt, Done, about, needed
from webapp.models import Prediction
from webapp.predicting import model_file
from webapp.predicting.file_scores import FileScorer
from webapp.predicting.predictor import RETRAIN, Predictor
from webapp.schemas.predictions import FileOptions
from webapp.storage import files
from webapp.tables.columns.plans import Plan
from webapp.tables.columns.tally import value_counts
from webapp.tables.table import Block, Table
from webapp.tables.values import spelling
from webapp.tables.writing import with_answers
from webapp.tables.writing.preview import Preview
from webapp.tasks.class_answers import PredictedClasses
from webapp.tasks.classification import Classification
from webapp.training import own_rows
from webapp.training.evidence import Evidence

PREDICTING_SECONDS = 3600


def predict_file(prediction: Prediction, attempt: Attempt) -> Done:
    """The upload is read again, by the model's rules, and written back with the answers."""
    attempt.workspace.allow(PREDICTING_SECONDS)
    attempt.report(0, "Predicting")
    run = needed(prediction.model_run)
    source = prediction.source
    predictor = model_file.load(files.read(run.model_path))
    options = FileOptions(**prediction.options)
    plans = {each.name: each.plan() for each in predictor.encoder.features}
    if source and predictor.task.target in source.by_name:
        plans[predictor.task.target] = Plan(type="text", marks=[])
    table, reading = attempt.read_like(source, plans)
    assert source
    labels = spelling.in_order(predictor.task.class_names)
    path = attempt.scratch("predictions.csv")
    with about(source):
        sides = own_rows.sides_in(table, predictor.encoder, Evidence.load(files.read(run.evidence_path)))
        answering = _Answering(predictor, table, options, sides, predictor.task.target in plans)
        blocks = answering.blocks(attempt)
        first = next(blocks)
        form = with_answers.plan(reading, list(first), labels)
        with_answers.write(reading, form, chain([first], blocks), path, answering.order if options.sort else None)
    attempt.keep(prediction.csv_path, path)
    scorer = answering.scorer
    score = scorer.score(only_test_rows=sides is not None) if scorer else None
    found = {
        "preview": answering.preview.table(reading, form),
        "written": form.model_dump(),
        "counts": [[label, answering.counts[label]] for label in labels],
        "score": score and score.model_dump(mode="json"),
        "doubts": answering.remarks.warnings(),
    }

    def save() -> None:
        Prediction.objects.filter(pk=prediction.pk).update(**found)

    notes = answering.remarks.sentences() + with_answers.notes(reading, form) + (scorer.notes() if scorer else [])
    return Done(save, notes if predictor.usual else [*notes, RETRAIN])


class _Answering:
    """One pass over a table, and what is gathered on the way. `sides` are as `own_rows` gives them."""

    def __init__(
        self, predictor: Predictor, table: Table, options: FileOptions, sides: Array | None, labelled: bool
    ) -> None:
        self.remarks = Remarks()
        self.counts = Counter[str]()
        self.preview = Preview()
        task = predictor.task
        self.scorer = FileScorer(task, table.rows) if labelled and isinstance(task, Classification) else None
        self._predictor = predictor
        self._table = table
        self._options = options
        self._sides = sides
        self._sort_keys: list[Array] = []
        self._rows = 0

    def blocks(self, attempt: Attempt) -> Iterator[Block]:
        """The added columns."""
        encoder = self._predictor.encoder
        names = [*encoder.names, self._predictor.task.target] if self.scorer else encoder.names
        for block in self._table.blocks(names, encoder.width):
            added = self._answer(block, attempt)
            if self._predictor.task.class_names:
                self.counts.update(value_counts(added["prediction"]))
            if self._options.sort:
                self._sort_keys.append(-added["probability"].to_numpy())
            self.preview.add(added, self._sort_keys[-1] if self._options.sort else None)
            yield added
            self._rows += len(added["prediction"])
            attempt.report(self._rows / self._table.rows)

    def order(self) -> Array:
        """Of the rows, by probability. Equal ones keep the file's order."""
        return np.argsort(np.concatenate(self._sort_keys), kind="stable")

    def _answer(self, block: Block, attempt: Attempt) -> Block:
        predictor = self._predictor
        X = predictor.encode(block, self.remarks)
        predicted = predictor.predict(X, self._options.threshold)
        added = predicted.columns()
        is_new = None
        if self._sides is not None:
            sides = self._sides[self._rows : self._rows + X.shape[0]]
            added["split"] = pa.array(own_rows.NAMES).take(sides)
            is_new = sides == own_rows.TEST
        if self.scorer:
            assert isinstance(predicted, PredictedClasses)
            self.scorer.add(predicted, block[predictor.task.target], is_new)
        if self._options.explain:
            reasons = predictor.explain(X, lambda done: attempt.report((self._rows + done) / self._table.rows))
            added |= reasons.columns(block)
        return added
