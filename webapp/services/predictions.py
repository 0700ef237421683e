"""Asking a model: for some rows at once, or for a whole file as a job."""

import codecs
import re
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils.text import slugify
from pydantic import BaseModel, Field, SkipValidation

from webapp import limits
from webapp.errors import validated
from webapp.features.base import Feature
from webapp.features.remarks import Remarks
from webapp.jobs import protocol
from webapp.models import Dataset, Prediction, Run
from webapp.predicting.predictor import Predictor
from webapp.schemas.base import LONGEST_NAME, Request
from webapp.services import datasets, jobs, loading, permissions, quotas
from webapp.services.permissions import Action
from webapp.tables import rows

CHARSETS = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "big5hkscs": "big5",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}


class Rows(Request):
    """Rows to predict or to learn."""

    rows: SkipValidation[list[dict[str, float | str | bool | None]]] = Field(
        description="One object a row, by column name.",
        json_schema_extra={"minItems": 1, "maxItems": limits.REQUEST_ROWS},
    )


class PredictionRequest(Request):
    """A file to predict."""

    run: UUID
    dataset: UUID


def predict(user: User, run: Run, values: Any) -> BaseModel:
    """The answer for some `Rows`, at once."""
    permissions.require(user, Action.PREDICT, run)
    return answer(loading.predictor(run), values)


def answer(predictor: Predictor, values: Any, notes: list[str] | None = None) -> BaseModel:
    """Any model's answer for some `Rows`. `notes` follow its own."""
    encoder = predictor.encoder
    batch = rows.check(validated(Rows, values).rows, encoder.width)
    remarks = Remarks()
    predicted = predictor.predict(rows.to_block(batch, encoder.names, encoder.with_decimal_comma), remarks)
    return predicted.answer(remarks.sentences() + (notes or []))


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
    if datasets.with_rows(dataset).names_its_columns:
        loading.predictor(run).encoder.require(dataset.by_name)
    quotas.check_room(user, more_bytes=dataset.upload_bytes)
    prediction = Prediction.objects.create(
        owner=user, name=f"Predictions for {dataset}"[:LONGEST_NAME], model_run=run, source=dataset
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
