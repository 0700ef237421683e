"""Finds the item that a URL names, and renders its pages for whoever is visiting."""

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
from webapp.services import links, operation, permissions, sharing
from webapp.services.permissions import GRANTS, Action, LinkHolder, Role, Visitor

Item = TypeVar("Item", bound=Owned)
View = Callable[..., HttpResponseBase]
AS_BY_LINK = {"may": dict.fromkeys(GRANTS[Role.LINK_HOLDER], True), "by_link": True, "shared_by": None}
"""The context that shows any visitor a page as a link holder sees it."""


@dataclass(frozen=True)
class Viewer(Generic[Item]):
    """One visitor's request for one item."""

    request: HttpRequest
    visitor: Visitor
    item: Item
    base: str
    """The item's address as this visitor reaches it."""

    def may(self, action: Action) -> bool:
        """Whether the page should offer this."""
        return permissions.allowed(self.visitor, action, self.item)

    def render(self, template: str, context: dict[str, Any] | None = None, status: int = 200) -> HttpResponse:
        """With the item, and what the visitor `may` do."""
        item = self.item
        role = permissions.role(self.visitor, item)
        shared: dict[str, Any] = {
            "item": item,
            "base": self.base,
            "may": {action: self.may(action) for action in Action},
            "by_link": role is Role.LINK_HOLDER,
            "shared_by": item.owner if role is Role.TEAMMATE else None,
        }
        if isinstance(item, Job):
            shared["waiting"] = operation.waiting_reason(item)
        if isinstance(item, sharing.Shared) and self.may(Action.SHARE):
            link = sharing.link_path(item)
            shared["link"] = link and links.absolute(link, self.request)
        return render(self.request, template, shared | (context or {}), status=status)


def user_of(request: HttpRequest) -> User:
    """On a page that needs a sign-in."""
    return cast(User, request.user)


def routes(model: type[Owned], views: dict[Action, dict[str, View]]) -> list[URLPattern]:
    """Views under an item's address, by what each does. What a link holder may do is also under the link."""
    patterns = []
    for action, named in views.items():
        for route, view in named.items():
            patterns.append(path(f"{model.plural}/<uuid:pk>/{route}", _signed_in(model, action, view)))
            if issubclass(model, Shareable) and action in GRANTS[Role.LINK_HOLDER]:
                patterns.append(path(f"shared/{model.plural}/<slug:token>/{route}", _by_link(model, view)))
    return patterns


def _signed_in(model: type[Owned], action: Action, view: View) -> View:
    def found(request: HttpRequest, pk: UUID, **more: str) -> HttpResponseBase:
        user = user_of(request)
        item = permissions.find(user, action, model, pk)
        return view(request, Viewer(request, user, item, item.get_absolute_url()), **more)

    return found


def _by_link(model: Any, view: View) -> View:
    @login_not_required
    def found(request: HttpRequest, token: str, **more: str) -> HttpResponseBase:
        item = sharing.by_link(model, token)
        return view(request, Viewer(request, LinkHolder(token), item, sharing.link_path(item) or ""), **more)

    return found
