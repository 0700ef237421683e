"""Accounts, one-time links and API tokens. Only a hash of each secret is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from webapp.errors import NotFound, UserError, WrongState
from webapp.jobs import protocol
from webapp.models import ApiToken, Invitation, Job

INVITATION_LIFE = timedelta(days=7)
MOST_TOKENS = 100


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_user(name: str, admin: bool) -> User:
    user = User(username=name, is_staff=admin)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from None
    user.save()
    return user


def named(name: str) -> User:
    if (user := User.objects.filter(username=name.replace("\0", "")).first()) is None:
        raise NotFound(f"There is no account called {name}.")
    return user


def invite(user: User | None = None, by: User | None = None, admin: bool = False) -> str:
    """The path of a one-time link: to set `user`'s password, to join at `by`'s invitation, or else to be first."""
    secret = secrets.token_urlsafe(24)
    expires = timezone.now() + INVITATION_LIFE
    if user:
        Invitation.objects.filter(user=user).delete()
    Invitation.objects.create(digest=_digest(secret), user=user, invited_by=by, admin=admin, expires=expires)
    return f"/join/{secret}/"


def invitation(secret: str) -> Invitation:
    found = Invitation.objects.filter(digest=_digest(secret), expires__gt=timezone.now()).first()
    if found is None or (found.for_first_account and User.objects.exists()):
        raise NotFound("This link has been used or has expired. Ask an admin for a new one.")
    return found


@transaction.atomic
def accept(offer: Invitation, user: User) -> User:
    """Save a new or changed account, and use the link up."""
    if not Invitation.objects.filter(pk=offer.pk).delete()[0]:
        raise NotFound("This link has just been used.")
    user.is_staff = user.is_staff or offer.admin
    user.save()
    return user


def require_admin(user: User) -> None:
    if not user.is_staff:
        raise NotFound("There is no such page.")


@transaction.atomic
def set_enabled(admin: User, user: User, enabled: bool) -> None:
    require_admin(admin)
    if user == admin:
        raise WrongState("You cannot disable your own account.")
    User.objects.filter(pk=user.pk).update(is_active=enabled)
    if not enabled:
        protocol.cancel(Job.objects.filter(owner=user))
        Invitation.objects.filter(user=user).delete()
        Invitation.objects.filter(invited_by=user).delete()


def create_token(user: User, name: str) -> str:
    if user.api_tokens.count() >= MOST_TOKENS:
        raise WrongState(f"An account can have up to {MOST_TOKENS} tokens. Revoke some.")
    secret = f"mlab_{secrets.token_urlsafe(30)}"
    ApiToken.objects.create(user=user, name=name.replace("\0", "").strip()[:100] or "Unnamed", digest=_digest(secret))
    return secret


def revoke_token(user: User, key: str) -> None:
    user.api_tokens.filter(pk=int(key[:18]) if key.isdecimal() else 0).delete()


def token_holder(secret: str) -> User | None:
    token = ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    if token and (token.last_used is None or timezone.now() - token.last_used > timedelta(minutes=10)):
        ApiToken.objects.filter(pk=token.pk).update(last_used=timezone.now())
    return token.user if token else None
