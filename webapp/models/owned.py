"""What every item of a user's has."""

import uuid
from typing import ClassVar, Self

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class Owned(models.Model):
    """An item with a page of its own."""

    plural: ClassVar[str]
    """Names the resource in URLs."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    comment = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @classmethod
    def light_rows(cls) -> "models.QuerySet[Self]":
        """Every row, without any column that is too large to fetch until it is needed."""
        return cls._default_manager.all()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/{self.plural}/{self.pk}/"


class Shareable(models.Model):
    """An item that can be opened to the team, or by a link."""

    team = models.BooleanField(default=False, db_index=True)
    link_token = models.CharField(max_length=64, null=True, unique=True)
    link_expires = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def link_is_open(self) -> bool:
        return bool(self.link_token) and (self.link_expires is None or self.link_expires > timezone.now())
