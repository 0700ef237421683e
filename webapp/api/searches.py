from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp import models
from webapp.api.resource import FIGURE, JobItem, JobResource
from webapp.api.schema import PlotlyFigure
from webapp.services import runs, searches
from webapp.training.settings import SearchSettings


class GridPoint(BaseModel):
    parameters: dict[str, Any]
    score: float | None = Field(description="Mean accuracy over the folds; balanced, under balanced class weights.")
    spread: float | None
    folds: int


class Search(SearchSettings, JobItem):
    dataset: UUID | None  # type: ignore[assignment]
    scores: list[GridPoint]
    best: GridPoint | None
    run: UUID | None = Field(description="The refit of the best setting on all training rows.")


class Searches(JobResource):
    model, shape = models.Search, Search

    def listed(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.prefetch_related("parts")

    def details(self, item: models.Search) -> dict[str, Any]:
        sources = {"dataset": item.dataset_id, "test_dataset": item.test_dataset_id}
        return (
            dict(item.settings)
            | sources
            | {"grid": item.grid, "scores": item.scores, "best": item.best, "run": item.refit_id}
        )

    @extend_schema(request=runs.SearchRequest)
    def create(self, request: Request) -> Response:
        """Tune parameters by cross-validation on the training rows, then refit the best."""
        return self.created(runs.start_search(self.user, request.data))

    @extend_schema(responses=PlotlyFigure)
    @action(["get"], detail=True, url_path=FIGURE)
    def figure(self, request: Request, pk: str, name: str) -> Response:
        """`scores`: the heat map so far."""
        return Response(searches.figure(self.own(), name))
