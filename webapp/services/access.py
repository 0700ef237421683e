"""Who may see and change what, and the changes that every resource shares."""

import re
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import F, Q, QuerySet, Sum
from pydantic import Field

from webapp import limits
from webapp.errors import NotFound, TooLarge, UserError, WrongState, validated
from webapp.jobs import protocol
from webapp.models import Job, Owned, Shareable, Stream
from webapp.models.job import ACTIVE
from webapp.training.settings import Name, Request

Item = TypeVar("Item", bound=Owned)
SomeJob = TypeVar("SomeJob", bound=Job)
ORDERINGS = ("created", "name", "accuracy", "solver", "rows")


class Labels(Request):
    name: Name | None = Field(None, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")
    comment: str | None = Field(None, max_length=10_000, pattern=r"^[^\x00]*$")


def _rows(model: type[Item]) -> QuerySet[Item]:
    rows = model._default_manager.all()
    return rows.defer("model") if issubclass(model, Stream) else rows


def _one(rows: QuerySet[Item], key: UUID | str, field: str | None) -> Item:
    try:
        item = next(iter(rows.filter(pk=key)), None)
    except ValidationError:  # not a UUID
        item = None
    if item is None:
        message = f"There is no such {rows.model.__name__.lower()}, or it is not yours."
        raise UserError(message, field=field) if field else NotFound(message)
    return item


def owned(model: type[Item], user: User, key: UUID | str, field: str | None = None) -> Item:
    """With `field`, the key came in a request's body, so its absence is bad input."""
    return _one(_rows(model).filter(owner=user), key, field)


def readable(model: type[Item], user: User, key: UUID | str) -> Item:
    allowed = Q(owner=user) | Q(team=True) if issubclass(model, Shareable) else Q(owner=user)
    return _one(_rows(model).filter(allowed), key, None)


def listing(model: type[Item], user: User, search: str = "", ordering: str = "", team: bool = False) -> QuerySet[Item]:
    """The user's own, or with `team` those that others share. An ordering with a minus sign descends."""
    rows = _rows(model)
    if team:
        rows = rows.filter(team=True).exclude(owner=user) if issubclass(model, Shareable) else rows.none()
    else:
        rows = rows.filter(Q(owner=user) & (Q(kind=model.__name__.lower()) if issubclass(model, Job) else Q()))
    present = {field.name for field in model._meta.concrete_fields}
    searched: list[str] = [name for name in ("name", "comment", "solver") if name in present]
    searched += ["dataset__name"] * ("dataset" in present and not team)
    for word in search.replace("\0", "").split()[:8]:
        rows = rows.filter(Q(*(_contains(name, word[:200]) for name in searched), _connector=Q.OR))
    name, allowed = (ordering or "-created").removeprefix("-"), [name for name in ORDERINGS if name in present]
    if name not in allowed:
        raise UserError(f"Sort by one of: {', '.join(allowed)}.", field="ordering")
    order = F(name).asc(nulls_last=True) if ordering == name else F(name).desc(nulls_last=True)
    return rows.order_by(order, "-created") if name != "created" else rows.order_by(ordering or "-created")


def _contains(field: str, word: str) -> Q:
    """In either case. SQLite's quicker test folds only ASCII letters, and PostgreSQL's depends on its locale."""
    if word.isascii():
        return Q(**{f"{field}__icontains": word})
    letters = (f"({re.escape(letter.lower())}|{re.escape(letter.upper())}|{re.escape(letter)})" for letter in word)
    return Q(**{f"{field}__regex": "".join(letters)})


def finished(job: SomeJob) -> SomeJob:
    if not job.succeeded:
        advice = "Wait for it to finish." if job.active else "Its page says why."
        raise WrongState(f"This {job.kind} is {job.shown_status}, so it cannot be used. {advice}")
    return job


def relabel(item: Item, values: Any) -> Item:
    changes = validated(Labels, values).model_dump(exclude_none=True)
    for name, value in changes.items():
        setattr(item, name, value.strip())
    item.save(update_fields=list(changes))
    return item


def cancel(job: SomeJob) -> SomeJob:
    protocol.cancel(Job.objects.filter(pk=job.pk))
    job.refresh_from_db()
    if job.status != "cancelled":
        raise WrongState(f"This {job.kind} has already {job.status}.")
    protocol.submit(job)  # its place with the broker passes to the owner's next job
    return job


def stored_bytes(user: User) -> int:
    totals = (model.objects.filter(owner=user).aggregate(total=Sum("stored_bytes"))["total"] for model in (Job, Stream))
    return sum(total or 0 for total in totals)


def check_room(user: User, jobs: int = 1, more_bytes: int = 0) -> None:
    if jobs and Job.objects.filter(owner=user, status__in=ACTIVE).count() + jobs > settings.MAX_QUEUED_JOBS:
        raise WrongState(
            f"You can have up to {settings.MAX_QUEUED_JOBS} jobs waiting. Let some finish, or cancel them.",
            code="queue_full",
        )
    if stored_bytes(user) + more_bytes > settings.MAX_STORED_BYTES:
        raise TooLarge(
            f"This would take you past your {settings.MAX_STORED_BYTES // limits.MB:,} MB of storage. "
            "Delete datasets or runs that you no longer need.",
            code="storage_quota",
        )
