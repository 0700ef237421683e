"""An item's name and comment."""

from typing import Any

from django.contrib.auth.models import User
from pydantic import Field

from webapp.errors import validated
from webapp.models import Owned
from webapp.schemas.base import Name, Request
from webapp.services import permissions
from webapp.services.permissions import Action


class Labels(Request):
    """Whichever is left out stays as it is."""

    name: Name | None = Field(None, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")
    comment: str | None = Field(None, max_length=10_000, pattern=r"^[^\x00]*$")


def change(user: User, item: Owned, values: Any) -> None:
    """`values` are `Labels`."""
    permissions.require(user, Action.EDIT, item)
    changes = validated(Labels, values).model_dump(exclude_none=True)
    for name, value in changes.items():
        setattr(item, name, value.strip())
    item.save(update_fields=list(changes))
