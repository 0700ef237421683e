"""Asking a model: for some rows at once, or for a whole file as a job."""

import codecs
import re
from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils.text import slugify
from pydantic import BaseModel, Field, SkipValidation

from webapp import limits
from webapp.errors import validated
from webapp.jobs import protocol
from webapp.models import Dataset, Prediction, Run
from webapp.services import access, datasets, results
from webapp.tables import encoding, rows
from webapp.training.predictor import Predictor
from webapp.training.settings import Request

CHARSETS = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "big5hkscs": "big5",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}


class Rows(Request):
    rows: SkipValidation[list[dict[str, float | str | bool | None]]] = Field(
        description="One object a row, by column name.",
        json_schema_extra={"minItems": 1, "maxItems": limits.REQUEST_ROWS},
    )


class Answer(BaseModel):
    labels: list[str]
    scores: list[float] | list[list[float]] = Field(
        description="Above 0 means the positive class; with more than two classes, one score for each of `classes`."
    )
    classes: list[str]
    confidence: list[float] | None = Field(description="From a model with Gaussian weights, its belief in each label.")
    notes: list[str]


class PredictionRequest(Request):
    run: UUID
    dataset: UUID


def answer(predictor: Predictor, values: Any) -> Answer:
    encoder, remarks = predictor.manifest.encoder, Counter[tuple[str, str]]()
    batch = rows.check(validated(Rows, values).rows, encoder.width)
    predicted = predictor.predict(rows.to_block(batch, encoder.names, encoder.with_decimal_comma), remarks)
    return Answer.model_construct(
        labels=predicted.labels,
        scores=predicted.scores.tolist(),
        classes=predictor.sorted_classes,
        confidence=None if predicted.confidence is None else predicted.confidence.tolist(),
        notes=encoding.sentences(remarks),
    )


def start(user: User, values: Any) -> Prediction:
    request = validated(PredictionRequest, values)
    run = access.finished(access.owned(Run, user, request.run, "run"))
    dataset = access.owned(Dataset, user, request.dataset, "dataset")
    if datasets.with_rows(dataset).names_its_columns:
        results.subject(run).encoder.require(dataset.by_name)
    access.check_room(user, more_bytes=dataset.upload_bytes)
    prediction = Prediction.objects.create(
        owner=user, name=f"Predictions for {dataset}"[:200], model_run=run, source=dataset
    )
    protocol.submit(prediction)
    return prediction


def _charset(prediction: Prediction) -> str:
    """The download's encoding, under the name that HTTP has for it."""
    name = codecs.lookup(prediction.written["encoding"] if prediction.written else "utf-8").name
    return CHARSETS.get(name) or re.sub(r"^cp(?=125)", "windows-", name)


def download(prediction: Prediction) -> FileResponse:
    stored = default_storage.open(access.finished(prediction).csv_path)
    return FileResponse(
        stored,
        as_attachment=True,
        filename=f"{slugify(prediction.name.removesuffix('.csv'), allow_unicode=True) or 'predictions'}.csv",
        content_type=f"text/csv; charset={_charset(prediction)}",
    )
