"""The calls under `streams/`."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp import models
from webapp.api.resource import FIGURE, CurveResource, Item, SharedResource
from webapp.api.schema import PlotlyFigure
from webapp.schemas.predictions import Rows
from webapp.schemas.streams import StreamDefinition, StreamSettings
from webapp.services import streams
from webapp.tasks.class_answers import Answer
from webapp.tasks.summary import ResultWarning

KEY = OpenApiParameter("Idempotency-Key", str, "header", description="A repeated key learns nothing twice.")


class Totals(BaseModel):
    """Since the stream began."""

    rows: int
    batch_mistakes: int = Field(description="Of the model as it stood before each batch: what a caller would have got.")
    batch_rows: int = Field(description="Those that `batch_mistakes` counts among: all but any learned under 0.1.0.")
    mistakes: int = Field(description="Of the model as it stood before each row.")
    updates: int
    warnings: list[ResultWarning]


class Learned(Totals):
    """The totals after a batch, and notes on that batch."""

    notes: list[str]


class Stream(StreamDefinition, Totals, Item):
    """With its settings as they were resolved."""

    solver: str
    target: str
    classes: list[str]
    features: list[str]


def _totals(stream: models.Stream) -> dict[str, Any]:
    return {name: getattr(stream, name) for name in Totals.model_fields}


class Streams(SharedResource, CurveResource):
    """Live online models."""

    model = models.Stream
    shape = Stream

    def details(self, item: models.Stream) -> dict[str, Any]:
        return dict(item.settings) | _totals(item) | {"features": item.features}

    @extend_schema(request=StreamSettings)
    def create(self, request: Request) -> Response:
        """Start a live online model, empty or from a run."""
        return self.created(streams.start(self.user, request.data))

    @extend_schema(request=Rows, responses=Learned, parameters=[KEY])
    @action(["post"], detail=True)
    def learn(self, request: Request, pk: str) -> Response:
        """Score a batch, learn it and forget it. It applies whole or not at all."""
        stream, notes = streams.learn(self.user, self.item(), request.data, request.headers.get(KEY.name))
        return Response(_totals(stream) | {"notes": notes})

    @extend_schema(request=Rows, responses=Answer)
    @action(["post"], detail=True)
    def predict(self, request: Request, pk: str) -> Response:
        """Predict some rows with the model as it stands."""
        return Response(streams.predict(self.user, self.item(), request.data))

    @extend_schema(responses=PlotlyFigure)
    @action(["get"], detail=True, url_path=FIGURE)
    def figure(self, request: Request, pk: str, name: str) -> Response:
        """`online-accuracy`: the curve so far."""
        return Response(streams.figure(self.user, self.item(), name))

    @extend_schema(responses=dict)
    @action(["get"], detail=True, url_path="model")
    def download_model(self, request: Request, pk: str) -> Response:
        """The model as it stands, as JSON."""
        return Response(streams.model(self.user, self.item()))
