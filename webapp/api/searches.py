"""The calls under `searches/`."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp import models
from webapp.api.resource import FIGURE, JobItem, JobResource
from webapp.api.schema import PlotlyFigure
from webapp.models.search import FOLDS
from webapp.schemas.runs import SearchRequest, SearchSettings
from webapp.services import searches
from webapp.tasks.summary import ResultWarning
from webapp.tuning.scores import GridPoint


class Search(SearchSettings, JobItem):
    """With its settings as they were resolved, and its scores so far."""

    dataset: UUID | None  # type: ignore[assignment]
    scores: list[GridPoint]
    best: GridPoint | None
    run: UUID | None = Field(description="The refit of the best setting on all training rows.")
    warnings: list[ResultWarning] = Field(description="The refit's, once it has finished.")


class Searches(JobResource):
    """Tuning and cross-validating."""

    model = models.Search
    shape = Search

    def listed(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.prefetch_related(FOLDS).select_related("refit").defer("refit__blocks")

    def details(self, item: models.Search) -> dict[str, Any]:
        sources = {"dataset": item.dataset_id, "test_dataset": item.test_dataset_id}
        scores = [point.model_dump() for point in item.scores]
        findings = {"grid": item.grid, "scores": scores, "best": item.best, "run": item.refit_id}
        return dict(item.settings) | sources | findings | {"warnings": item.warnings}

    @extend_schema(request=SearchRequest)
    def create(self, request: Request) -> Response:
        """Tune parameters by cross-validation on the training rows, then refit the best."""
        return self.created(searches.start(self.user, request.data))

    @extend_schema(responses=PlotlyFigure)
    @action(["get"], detail=True, url_path=FIGURE)
    def figure(self, request: Request, pk: str, name: str) -> Response:
        """`scores`: the heat map so far."""
        return Response(searches.figure(self.user, self.item(), name))
