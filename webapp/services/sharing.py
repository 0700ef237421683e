"""Opening a run, comparison or stream to the team or to whoever holds a link."""

import secrets
from datetime import timedelta
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.utils import timezone
from pydantic import Field

from webapp.errors import NotFound, validated
from webapp.models import Comparison, Run, Stream
from webapp.schemas.base import Request
from webapp.services import permissions
from webapp.services.permissions import Action

Shared = Run | Comparison | Stream
Item = TypeVar("Item", Run, Comparison, Stream)


class ShareRequest(Request):
    """What is left out stays as it is."""

    link: bool | None = Field(None, description="Open or revoke the link. With nothing else given, it is opened.")
    team: bool | None = Field(None, description="Let everyone who is signed in read it.")
    expires_in_days: float | None = Field(None, gt=0, le=3650, description="Null for a link that lasts until revoked.")


def share(user: User, item: Shared, values: Any) -> None:
    """Apply a `ShareRequest`. What it does not speak of is not written, so as not to undo another request."""
    permissions.require(user, Action.SHARE, item)
    request = validated(ShareRequest, values)
    if request.team is not None:
        item.team = request.team
        item.save(update_fields=["team"])
    only_about_team = request.team is not None and request.link is None and not request.expires_in_days
    if only_about_team:
        return
    if request.link is False:
        item.link_token = None
        item.link_expires = None
    else:
        _open_link(item, request)
    item.save(update_fields=["link_token", "link_expires"])


def _open_link(item: Shared, request: ShareRequest) -> None:
    if not item.link_is_open:  # an expired link stays dead
        item.link_token = secrets.token_urlsafe(24)
        item.link_expires = None
    if "expires_in_days" in request.model_fields_set:
        days = request.expires_in_days
        item.link_expires = timezone.now() + timedelta(days) if days else None


def link_path(item: Shared) -> str | None:
    """None unless the link is open."""
    return f"/shared/{item.plural}/{item.link_token}/" if item.link_is_open else None


def by_link(model: type[Item], token: str) -> Item:
    """The item that a link opens."""
    item = model.objects.filter(link_token=token, owner__is_active=True).first()
    if item is None or not item.link_is_open:
        raise NotFound("This link has expired or been revoked. Ask its sender for a new one.")
    return item
