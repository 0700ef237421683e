"""How much one user may store and queue."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Sum

from webapp import limits
from webapp.errors import TooLarge, WrongState
from webapp.models import Job, Stream
from webapp.models.job import ACTIVE

STORING = (Job, Stream)
"""The rows that have `stored_bytes`."""


def stored_bytes(user: User) -> int:
    """Of the user's files and streams together."""
    totals = (model.objects.filter(owner=user).aggregate(total=Sum("stored_bytes"))["total"] for model in STORING)
    return sum(total or 0 for total in totals)


def check_room(user: User, jobs: int = 1, more_bytes: int = 0) -> None:
    """Refuse so many more jobs or bytes, if they would pass the user's limits."""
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
