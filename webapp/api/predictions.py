"""The calls under `predictions/`."""

from typing import Any
from uuid import UUID

from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp import models
from webapp.api.resource import JobItem, JobResource
from webapp.predicting.file_scores import FileScore
from webapp.schemas.predictions import FileOptions, PredictionRequest
from webapp.services import predictions
from webapp.tables.writing.with_answers import Written


class Prediction(FileOptions, JobItem):
    """The answers for every row of a dataset. `run` and `dataset` are null once those are deleted."""

    run: UUID | None
    dataset: UUID | None
    counts: dict[str, int]
    written: Written | None
    score: FileScore | None = Field(description="If the file has labels.")
    doubts: list[str] = Field(description="Those of its `notes` that are reasons not to trust the answers.")


class Predictions(JobResource):
    """Predicting whole files."""

    model = models.Prediction
    shape = Prediction

    def details(self, item: models.Prediction) -> dict[str, Any]:
        return {
            **FileOptions(**item.options).model_dump(),
            "score": item.score,
            "doubts": item.doubts,
            "run": item.model_run_id,
            "dataset": item.source_id,
            "counts": dict(item.counts),
            "written": item.written,
        }

    @extend_schema(request=PredictionRequest)
    def create(self, request: Request) -> Response:
        """Predict every row of a dataset."""
        return self.created(predictions.start(self.user, request.data))

    @extend_schema(responses={(200, "text/csv"): str})
    @action(["get"], detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The file as it was sent, with `prediction`, `score` and `probability` added to each row."""
        return predictions.download(self.user, self.item())
