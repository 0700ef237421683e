"""The calls under `comparisons/`."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp import models
from webapp.api.resource import FIGURE, Item, SharedResource
from webapp.api.schema import PlotlyFigure
from webapp.schemas.runs import RunRequest
from webapp.services import comparisons, leaderboards
from webapp.tasks.summary import ResultWarning


class Entry(BaseModel):
    """One run of a leaderboard."""

    run: UUID
    name: str
    solver: str
    status: str
    score: float | None = Field(description="By the comparison's metric, on the test rows.")
    accuracy: float | None
    within_noise: bool | None = Field(description="Of the leader, by a paired test. Null where there can be none.")
    p_value: float | None = Field(description="Of that test, corrected for the number of runs.")
    warnings: list[ResultWarning]
    stopped_early: bool
    other_test_rows: bool = Field(description="Whether it was tested on other rows than the leader.")
    differences: dict[str, Any]


class Comparison(Item):
    """Runs side by side, the best first."""

    metric: str
    leaderboard: list[Entry]
    figures: list[str]
    notes: list[str]


def _present(entry: leaderboards.Entry) -> Entry:
    run = entry.run
    return Entry(
        run=run.pk,
        name=run.name,
        solver=run.solver,
        status=run.status,
        score=None if run.score is None else entry.score,
        accuracy=run.accuracy,
        within_noise=entry.within_noise,
        p_value=entry.p_value,
        warnings=run.warnings,
        stopped_early=run.stopped_early,
        other_test_rows=entry.other_test_rows,
        differences=entry.differences,
    )


class Comparisons(SharedResource):
    """Making comparisons, and reading them."""

    model = models.Comparison
    shape = Comparison

    def listed(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.prefetch_related("runs")

    def details(self, item: models.Comparison) -> dict[str, Any]:
        board = leaderboards.of(item)
        return {
            "metric": board.metric,
            "leaderboard": [_present(entry).model_dump() for entry in board.entries],
            "figures": comparisons.figure_names(board.runs),
            "notes": item.notes,
        }

    @extend_schema(request=comparisons.ComparisonRequest)
    def create(self, request: Request) -> Response:
        """Put some of your runs side by side."""
        return self.created(comparisons.create(self.user, request.data))

    @extend_schema(request=RunRequest)
    @action(["post"], detail=False, url_path="all-solvers")
    def try_all(self, request: Request) -> Response:
        """Train every solver that suits the dataset, at its defaults and on one split."""
        return self.created(comparisons.try_all(self.user, request.data))

    @extend_schema(responses=PlotlyFigure)
    @action(["get"], detail=True, url_path=FIGURE)
    def figure(self, request: Request, pk: str, name: str) -> Response:
        """One of the comparison's figures."""
        return Response(comparisons.figure(self.user, self.item(), name))
