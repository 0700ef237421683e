"""Asking a model: for some rows at once, or for a whole file as a job."""

import codecs
import re
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils.text import slugify

from solvers import explaining
from webapp import limits
from webapp.errors import NotFound, TooLarge, counted, validated
from webapp.features.base import Feature
from webapp.features.remarks import Remarks
from webapp.jobs import protocol
from webapp.models import Dataset, Prediction, Run
from webapp.predicting.predictor import RETRAIN, Predictor
from webapp.schemas.base import LONGEST_NAME
from webapp.schemas.predictions import AnswerOptions, FileOptions, PredictionRequest, Rows, RowsRequest
from webapp.services import datasets, jobs, loading, permissions, quotas
from webapp.services.permissions import Action, Visitor
from webapp.tables import rows

CHARSETS = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "big5hkscs": "big5",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}


def predict(user: User, run: Run, values: Any) -> dict[str, Any]:
    """The answer to a `RowsRequest`, at once."""
    permissions.require(user, Action.PREDICT, run)
    predictor = loading.predictor(run)
    request = validated(RowsRequest, values)
    options = AnswerOptions(explain=request.explain, threshold=_threshold(run, request))
    predictor.check(options)
    return answer(predictor, request, options, [] if predictor.usual else [RETRAIN])


def _threshold(run: Run, options: AnswerOptions) -> float | None:
    return run.threshold if options.threshold is None else options.threshold


def answer(predictor: Predictor, request: Rows, options: AnswerOptions, notes: list[str]) -> dict[str, Any]:
    """Any model's answer. `notes` follow its own."""
    encoder = predictor.encoder
    batch = rows.check(request.rows, encoder.width)
    if options.explain and len(batch) > (most := _most_explained(predictor)):
        raise TooLarge(
            f"This model explains up to {counted(most, 'row')} in a request. Send fewer, or predict them as a file.",
            field="rows",
        )
    remarks = Remarks()
    X = predictor.encode(rows.to_block(batch, encoder.names, encoder.with_decimal_comma), remarks)
    found = dict(predictor.predict(X, options.threshold).answer(remarks.sentences() + notes))
    return found | dict(predictor.explain(X).listed(batch)) if options.explain else found


def _most_explained(predictor: Predictor) -> int:
    """So that a request holds the web process for some seconds at most."""
    edges = predictor.encoder.edges
    work = explaining.work_for_effects(predictor.scorer, edges)
    return max(1, min(limits.REQUEST_REASONS // len(edges), int(limits.REQUEST_REASON_WORK / work)))


def explain_point(visitor: Visitor, run: Run, row: int, is_test: bool) -> dict[str, Any]:
    """As `predict` with `explain`, for a row that is drawn on the run's plot; with its true `label`."""
    permissions.require(visitor, Action.READ_ROWS, run)
    predictor = loading.predictor(run)
    sample = loading.plot_data(run).sample
    (found,) = np.nonzero((sample.row == row) & (sample.test == is_test))
    if not len(found):
        raise NotFound("That row is not among the points drawn.")
    X = sample.X[found]
    reasons = predictor.explain(X).listed([predictor.encoder.shown(X[0])])
    label = predictor.task.class_names[sample.label[found[0]]]
    return dict(predictor.predict(X, run.threshold).answer([])) | dict(reasons) | {"label": label}


def feature_names(user: User, run: Run) -> list[str]:
    """The columns that a row needs."""
    permissions.require(user, Action.PREDICT, run)
    return loading.predictor(run).encoder.names


def typical_row(user: User, run: Run) -> list[tuple[Feature, str]]:
    """Each feature with its usual value, to start a form from."""
    permissions.require(user, Action.PREDICT, run)
    data = loading.plot_data(run)
    return list(zip(data.encoder.features, data.encoder.as_text(data.evidence.typical), strict=True))


def start(user: User, values: Any) -> Prediction:
    """Check a `PredictionRequest`, and queue it."""
    request = validated(PredictionRequest, values)
    run = jobs.finished(permissions.find(user, Action.PREDICT, Run, request.run, "run"))
    dataset = permissions.find(user, Action.PREDICT, Dataset, request.dataset, "dataset")
    options = FileOptions(explain=request.explain, sort=request.sort, threshold=_threshold(run, request))
    loading.predictor(run).check(options)
    if datasets.with_rows(dataset).names_its_columns:
        loading.predictor(run).encoder.require(dataset.by_name)
    quotas.check_room(user, more_bytes=dataset.upload_bytes)
    prediction = Prediction.objects.create(
        owner=user,
        name=f"Predictions for {dataset}"[:LONGEST_NAME],
        model_run=run,
        source=dataset,
        options=options.model_dump(),
    )
    protocol.submit(prediction)
    return prediction


def _charset(prediction: Prediction) -> str:
    """The download's encoding, under the name that HTTP has for it."""
    name = codecs.lookup(prediction.written["encoding"] if prediction.written else "utf-8").name
    return CHARSETS.get(name) or re.sub(r"^cp(?=125)", "windows-", name)


def download(user: User, prediction: Prediction) -> FileResponse:
    """The user's file, with the answers added."""
    permissions.require(user, Action.DOWNLOAD, prediction)
    stored = default_storage.open(jobs.finished(prediction).csv_path)
    return FileResponse(
        stored,
        as_attachment=True,
        filename=f"{slugify(prediction.name.removesuffix('.csv'), allow_unicode=True) or 'predictions'}.csv",
        content_type=f"text/csv; charset={_charset(prediction)}",
    )
