"""What all background work has."""

from typing import Any

from django.db import models

from webapp.models.fields import JSONText
from webapp.models.owned import Owned


class Status(models.TextChoices):
    """Only `jobs/protocol.py` changes it."""

    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Job(Owned):
    """The truth about a piece of background work. A broker message only says that it is worth a look."""

    kind = models.CharField(max_length=20)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    """A job waits until its parts have ended."""
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    attempt = models.PositiveIntegerField(default=1)
    losses = models.PositiveIntegerField(default=0)
    """Attempts that ended in a crash or in silence."""
    published = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    stage = models.CharField(max_length=100, blank=True)
    live = JSONText(null=True)
    """What its page shows meanwhile: a run's `Curve` or a fold's `FoldScores` so far, or a run's boundary."""
    notes = JSONText(default=list)
    error = JSONText(null=True)
    stored_bytes = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["status", "owner"]), models.Index(fields=["owner", "kind", "-created"])]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.kind = self.kind or type(self).__name__.lower()
        super().save(*args, **kwargs)

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def succeeded(self) -> bool:
        return self.status == Status.SUCCEEDED

    @property
    def shown_status(self) -> str:
        return self.status

    @property
    def shown_progress(self) -> float:
        return self.progress

    @property
    def folder(self) -> str:
        return f"jobs/{self.id}"

    def output(self, name: str) -> str:
        """Each attempt writes under its own number, so one that wakes up late overwrites nothing."""
        return f"{self.folder}/{self.attempt}/{name}"
