"""Finds the item that a URL names, and in what role the visitor sees it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path

from webapp.models import Job, Owned, Shareable
from webapp.services import access, links, operation, sharing

Item = TypeVar("Item", bound=Owned)
Views = dict[str, Callable[..., HttpResponseBase]]


@dataclass(frozen=True)
class Viewer(Generic[Item]):
    request: HttpRequest
    item: Item
    base: str
    """The item's address as this visitor reaches it."""
    owner: bool
    by_link: bool = False

    def render(self, template: str, context: dict[str, Any] | None = None, status: int = 200) -> HttpResponse:
        item = self.item
        shared: dict[str, Any] = {"item": item, "base": self.base, "owner": self.owner, "by_link": self.by_link}
        if isinstance(item, Job):
            shared["waiting"] = operation.waiting_reason(item)
        if self.owner and isinstance(item, sharing.Shared):
            shared |= {
                "shareable": True,
                "link": (link := sharing.link_path(item)) and links.absolute(link, self.request),
            }
        return render(self.request, template, shared | (context or {}), status=status)


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def routes(
    model: type[Owned], owner: Views | None = None, team: Views | None = None, anyone: Views | None = None
) -> list[URLPattern]:
    """Views under an item's address, by the widest audience of each. Those for anyone are also under its link."""
    patterns = []
    for views, find in ((owner, access.owned), (team, access.readable), (anyone, access.readable)):
        for route, view in (views or {}).items():
            patterns.append(path(f"{model.plural}/<uuid:pk>/{route}", _signed_in(model, view, find)))
    if issubclass(model, Shareable):
        patterns += [
            path(f"shared/{model.plural}/<slug:token>/{route}", _by_link(model, view))
            for route, view in (anyone or {}).items()
        ]
    return patterns


def _signed_in(
    model: type[Owned], view: Callable[..., HttpResponseBase], find: Callable[..., Owned]
) -> Callable[..., HttpResponseBase]:
    def found(request: HttpRequest, pk: UUID, **more: str) -> HttpResponseBase:
        item = find(model, user_of(request), pk)
        return view(request, Viewer(request, item, item.get_absolute_url(), item.owner_id == request.user.pk), **more)

    return found


def _by_link(model: Any, view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @login_not_required
    def found(request: HttpRequest, token: str, **more: str) -> HttpResponseBase:
        item = sharing.by_link(model, token)
        return view(request, Viewer(request, item, sharing.link_path(item) or "", owner=False, by_link=True), **more)

    return found


def linger(job: Job, seconds: float = 0.5) -> None:
    """Give a small job a moment, so that its page opens finished instead of flashing a progress bar."""
    deadline = time.monotonic() + seconds
    while Job.objects.filter(pk=job.pk, status__in=("queued", "running")).exists() and time.monotonic() < deadline:
        time.sleep(0.015)
