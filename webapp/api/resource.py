"""What the resources share: listing, reading, renaming, deleting, cancelling and sharing."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, ClassVar, Literal, cast
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from webapp.api.errors import Error
from webapp.errors import UserError, quoted
from webapp.models import Job, Owned, Status
from webapp.services import curves, deletion, jobs, links, listing, naming, operation, permissions, sharing
from webapp.services.naming import Labels
from webapp.services.permissions import Action

SEARCH = OpenApiParameter("search", description="Words to find in names and comments.")
ORDERING = OpenApiParameter("ordering", description="A field to sort by; with a minus sign, descending.")
TEAM = OpenApiParameter("team", bool, description="List what teammates share instead of your own.")
LIST_QUERIES = {SEARCH.name, ORDERING.name, TEAM.name}
PAGING_QUERIES = {"page", "page_size"}
FIGURE = r"figures/(?P<name>[\w-]+)"


class Item(BaseModel):
    """What everything that a user owns has."""

    id: UUID
    url: str = Field(description="Its page.")
    name: str
    comment: str
    created: datetime


class JobItem(Item):
    """What everything that a worker does has."""

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    stage: str = Field(description="What it is doing, while it runs.")
    notes: list[str]
    error: Error | None


class Sharing(BaseModel):
    """Who else can see an item."""

    url: str | None = Field(description="The link that needs no account.")
    expires: datetime | None
    team: bool


class Endpoint(GenericViewSet[Any]):
    """Pages its lists, and refuses a query parameter that it does not know."""

    queries: ClassVar[dict[str, set[str] | None]] = {}
    """The query parameters that each action takes, besides paging; None where its service checks them."""

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        known = self.queries.get(self.action, LIST_QUERIES if self.action == "list" else set())
        if known is not None and (unknown := sorted(request.query_params.keys() - known - PAGING_QUERIES)):
            raise UserError(f"{quoted(unknown[0])} is not a query parameter here.", field=unknown[0])

    def paged(self, rows: "QuerySet[Any] | Sequence[Any]", present: Any = dict) -> Response:
        return self.get_paginated_response([present(row) for row in self.paginate_queryset(rows) or []])


class Resource(Endpoint):
    """The calls on one kind of item. A subclass gives the `details` of its JSON."""

    model: ClassVar[type[Owned]]
    shape: ClassVar[type[Item]]
    """Describes the JSON in the schema."""
    lookup_value_regex = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

    def details(self, item: Any) -> dict[str, Any]:
        raise NotImplementedError

    def present(self, item: Any) -> dict[str, Any]:
        url = links.absolute(item.get_absolute_url(), self.request)
        shown = {"id": item.pk, "url": url, "name": item.name, "comment": item.comment, "created": item.created}
        if isinstance(item, Job):
            waiting = operation.waiting_reason(item) if self.action != "list" and item.status == Status.QUEUED else None
            notes = [waiting] if waiting else item.notes
            shown |= {"status": item.shown_status, "progress": item.shown_progress, "stage": item.stage}
            shown |= {"notes": notes, "error": item.error}
        return shown | self.details(item)

    def created(self, item: Owned) -> Response:
        return Response(self.present(item), status=201)

    def item(self) -> Any:
        """The one in the address, if the user may see it. A service that does more with it asks for itself."""
        return permissions.find(self.user, Action.VIEW, self.model, self.kwargs["pk"])

    def listed(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows

    @extend_schema(parameters=[SEARCH, ORDERING, TEAM])
    def list(self, request: Request) -> Response:
        """List yours, newest first."""
        query = request.query_params
        team = query.get("team", "").lower() in ("true", "1")
        rows = listing.items(self.user, self.model, query.get("search", ""), query.get("ordering", ""), team)
        return self.paged(self.listed(rows), self.present)

    def retrieve(self, request: Request, pk: str) -> Response:
        """Read one."""
        return Response(self.present(self.item()))

    @extend_schema(request=Labels)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its name or comment."""
        item = self.item()
        naming.change(self.user, item, request.data)
        return Response(self.present(item))

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete it, with its files."""
        deletion.delete(self.user, self.item())
        return Response(status=204)


class JobResource(Resource):
    """Those on a job, which can be cancelled."""

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop it, whether it is waiting or running."""
        job = self.item()
        jobs.cancel(self.user, job)
        return Response(self.present(job))


class CurveResource(Resource):
    """Those on an item that may have learned online."""

    @extend_schema(responses={(200, "text/csv"): str})
    @action(["get"], detail=True)
    def curve(self, request: Request, pk: str) -> HttpResponse:
        """The whole online accuracy curve, as CSV."""
        return HttpResponse(curves.as_csv(self.user, self.item()), content_type="text/csv; charset=utf-8")


class SharedResource(Resource):
    """Those on an item that can be shared."""

    @extend_schema(request=sharing.ShareRequest, responses=Sharing)
    @action(["post"], detail=True)
    def share(self, request: Request, pk: str) -> Response:
        """Open a link that needs no account, or show it to the team."""
        item = self.item()
        sharing.share(self.user, item, request.data or {})
        path = sharing.link_path(item)
        return Response(
            {"url": path and links.absolute(path, request), "expires": item.link_expires, "team": item.team}
        )

    @extend_schema(request=None, responses={204: None})
    @share.mapping.delete
    def unshare(self, request: Request, pk: str) -> Response:
        """Make it private again."""
        sharing.share(self.user, self.item(), {"link": False, "team": False})
        return Response(status=204)
