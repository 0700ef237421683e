"""The calls under `runs/`."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp import models
from webapp.api.resource import FIGURE, ORDERING, CurveResource, JobItem, JobResource, SharedResource
from webapp.api.schema import PlotlyFigure, page_of
from webapp.figures.plot_data import View
from webapp.figures.probabilities import GainsView
from webapp.predicting.reasons import Explained
from webapp.schemas.predictions import CutChoice, RowsRequest
from webapp.schemas.runs import RunRequest, RunSettings
from webapp.services import cuts, predictions, results, runs
from webapp.tasks.class_answers import Answer
from webapp.tasks.class_scores import Result
from webapp.tasks.cuts import Cut


class Run(RunSettings, JobItem):
    """With its settings as they were resolved."""

    dataset: UUID | None = Field(description="Null once the dataset is deleted.")  # type: ignore[assignment]
    figures: list[str] = Field(description="`boundary` can be fetched, and is listed, before the run has finished.")
    threshold: float | None = Field(description="The saved cut.")
    result: Result | None


class SupportVector(BaseModel):
    """`row` counts from 1 in the dataset."""

    row: int
    label: str
    alpha: float = Field(description="With many classes, the row's largest over its pairs.")
    margin: float = Field(description="1 on the margin, less inside it, and negative on the wrong side.")


class RunAnswer(Explained, Answer):
    """Each list has an entry for each row."""


def _in_the_query(schema: type[BaseModel]) -> list[OpenApiParameter]:
    return [OpenApiParameter(name, description=field.description or "") for name, field in schema.model_fields.items()]


class Runs(JobResource, SharedResource, CurveResource):
    """Training models, and using them."""

    model = models.Run
    shape = Run
    queries = {"figure": None, "cut": None, "support_vectors": {"ordering"}}

    def details(self, item: models.Run) -> dict[str, Any]:
        sources = {"dataset": item.dataset_id, "test_dataset": item.test_dataset_id}
        return (
            item.resolved
            | sources
            | {"figures": item.ready_figures, "threshold": item.threshold, "result": item.result}
        )

    @extend_schema(request=RunRequest)
    def create(self, request: Request) -> Response:
        """Train a model."""
        return self.created(runs.start(self.user, request.data))

    @extend_schema(responses=PlotlyFigure, parameters=_in_the_query(View) + _in_the_query(GainsView))
    @action(["get"], detail=True, url_path=FIGURE)
    def figure(self, request: Request, pk: str, name: str) -> Response:
        """One of the run's figures, as Plotly JSON. `layout.meta.caption` says how to read it."""
        return Response(results.figure(self.user, self.item(), name, request.query_params.dict()))

    @extend_schema(responses=page_of(SupportVector), parameters=[ORDERING])
    @action(["get"], detail=True, url_path="support-vectors")
    def support_vectors(self, request: Request, pk: str) -> Response:
        """The training rows that hold the boundary in place."""
        return self.paged(results.support_vectors(self.user, self.item(), request.query_params.get("ordering", "")))

    @extend_schema(request=RowsRequest, responses=RunAnswer)
    @action(["post"], detail=True)
    def predict(self, request: Request, pk: str) -> Response:
        """Predict some rows at once."""
        return Response(predictions.predict(self.user, self.item(), request.data))

    @extend_schema(responses=Cut, parameters=_in_the_query(CutChoice))
    @action(["get"], detail=True)
    def cut(self, request: Request, pk: str) -> Response:
        """What a cut between two classes would do; by default the saved one, or else the model's own."""
        return Response(cuts.evaluate(self.user, self.item(), request.query_params.dict()).model_dump())

    @extend_schema(request=CutChoice, responses=Cut)
    @cut.mapping.post
    def save_cut(self, request: Request, pk: str) -> Response:
        """Save a cut, for every prediction that gives no threshold of its own."""
        return Response(cuts.save(self.user, self.item(), request.data).model_dump())

    @extend_schema(request=None, responses={204: None})
    @cut.mapping.delete
    def forget_cut(self, request: Request, pk: str) -> Response:
        """Go back to the model's own cut."""
        cuts.forget(self.user, self.item())
        return Response(status=204)

    @extend_schema(responses=dict)
    @action(["get"], detail=True, url_path="model")
    def download_model(self, request: Request, pk: str) -> Response:
        """The model as JSON, from which any program can compute its scores."""
        return Response(results.model(self.user, self.item()))
