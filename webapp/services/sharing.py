"""Opening a run, comparison or stream to the team or to whoever holds a link."""

import secrets
from datetime import timedelta
from typing import Any, TypeVar

from django.utils import timezone
from pydantic import Field

from webapp.errors import NotFound, validated
from webapp.models import Comparison, Run, Stream
from webapp.training.settings import Request

Shared = Run | Comparison | Stream
Item = TypeVar("Item", Run, Comparison, Stream)


class ShareRequest(Request):
    link: bool | None = Field(None, description="Open or revoke the link. With nothing else given, it is opened.")
    team: bool | None = Field(None, description="Let everyone who is signed in read it.")
    expires_in_days: float | None = Field(None, gt=0, le=3650, description="Null for a link that lasts until revoked.")


def share(item: Shared, values: Any) -> None:
    request = validated(ShareRequest, values)
    if request.team is not None:
        item.team = request.team
        item.save(update_fields=["team"])
    if request.link is False:
        item.link_token = item.link_expires = None
    elif request.link or request.team is None or request.expires_in_days:
        if not item.link_is_open:  # an expired link stays dead
            item.link_token, item.link_expires = secrets.token_urlsafe(24), None
        if "expires_in_days" in request.model_fields_set:
            days = request.expires_in_days
            item.link_expires = timezone.now() + timedelta(days) if days else None
    else:
        return
    item.save(update_fields=["link_token", "link_expires"])


def link_path(item: Shared) -> str | None:
    return f"/shared/{item.plural}/{item.link_token}/" if item.link_is_open else None


def by_link(model: type[Item], token: str) -> Item:
    item = model.objects.filter(link_token=token, owner__is_active=True).first()
    if item is None or not item.link_is_open:
        raise NotFound("This link has expired or been revoked. Ask its sender for a new one.")
    return item
