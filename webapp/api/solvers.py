"""The calls under `solvers/`."""

from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api.resource import Endpoint
from webapp.services import solvers


class Solvers(Endpoint):
    """The registry."""

    shape = solvers.Solver
    queries = {"list": set()}

    def list(self, request: Request) -> Response:
        """The algorithms, with their parameters."""
        return self.paged(solvers.describe())
