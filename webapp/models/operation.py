"""What the processes of one installation share."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone


class Worker(models.Model):
    """A supervisor with training processes, as it last announced itself."""

    SILENCE = timedelta(seconds=15)

    name = models.CharField(primary_key=True, max_length=200)
    processes = models.PositiveIntegerField()
    ready = models.BooleanField(default=False)
    """False while it compiles or loads the solvers."""
    seen = models.DateTimeField()

    @classmethod
    def alive(cls) -> "models.QuerySet[Worker]":
        return cls.objects.filter(seen__gt=timezone.now() - cls.SILENCE)


class Secret(models.Model):
    """The first process's signing key, which the others adopt so that a session is valid on all."""

    key = models.CharField(max_length=100)

    @classmethod
    def shared(cls) -> str:
        return cls.objects.get_or_create({"key": settings.SECRET_KEY}, pk=1)[0].key
