"""The ways into an account, besides its password."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class ApiToken(models.Model):
    """Only the hash of its secret is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True)


class Invitation(models.Model):
    """A one-time link: it sets `user`'s password, or else makes a new account."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    admin = models.BooleanField(default=False)
    expires = models.DateTimeField()

    @property
    def for_first_account(self) -> bool:
        return self.user_id is None and self.invited_by_id is None
