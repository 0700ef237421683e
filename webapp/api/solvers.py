from typing import Any, Literal

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api.resource import Endpoint
from webapp.services import runs


class Solver(BaseModel):
    name: str
    title: str
    kind: Literal["batch", "online"] | None
    description: str
    parameters: dict[str, Any] = Field(description="A JSON Schema.")
    unavailable: str | None = Field(description="Why it cannot be used.")


class Solvers(Endpoint):
    shape, queries = Solver, {"list": set()}

    def list(self, request: Request) -> Response:
        """The algorithms, with their parameters."""
        return self.paged(runs.describe_solvers())
