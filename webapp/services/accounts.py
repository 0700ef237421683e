"""Accounts, one-time links and API tokens. Only a hash of each secret is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from webapp.errors import NotFound, UserError, WrongState
from webapp.jobs import protocol
from webapp.models import ApiToken, Invitation, Job

INVITATION_LIFE = timedelta(days=7)
MOST_TOKENS = 100


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _number(key: str) -> int:
    return int(key[:18]) if key.isdecimal() else 0


def add_user(name: str, admin: bool) -> User:
    """An account with no password yet."""
    user = User(username=name, is_staff=admin)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from None
    user.save()
    return user


def named(name: str) -> User:
    """The account with this user name."""
    if (user := User.objects.filter(username=name.replace("\0", "")).first()) is None:
        raise NotFound(f"There is no account called {name}.")
    return user


def invite(user: User | None = None, by: User | None = None, admin: bool = False) -> str:
    """The path of a one-time link: to set `user`'s password, to join at `by`'s invitation, or else to be first."""
    secret = secrets.token_urlsafe(24)
    expires = timezone.now() + INVITATION_LIFE
    if user:
        _require_enabled(user)
        Invitation.objects.filter(user=user).delete()
    Invitation.objects.create(digest=_digest(secret), user=user, invited_by=by, admin=admin, expires=expires)
    return f"/join/{secret}/"


def invitation(secret: str) -> Invitation:
    """The one that a link's secret opens, if it can still be used."""
    found = Invitation.objects.filter(digest=_digest(secret), expires__gt=timezone.now()).first()
    if found is None or (found.for_first_account and User.objects.exists()):
        raise NotFound("This link has been used or has expired. Ask an admin for a new one.")
    return found


@transaction.atomic
def accept(offer: Invitation, user: User) -> User:
    """Save a new account or a new password, and use the link up."""
    if not Invitation.objects.filter(pk=offer.pk).delete()[0]:
        raise NotFound("This link has just been used.")
    if offer.user is None:
        user.is_staff = offer.admin
        user.save()
        return user
    save_password(user)
    if offer.invited_by_id:  # an admin's link is how an account is taken back; one from `adduser` only starts it
        _end_access(user)
    return user


@transaction.atomic
def save_password(user: User) -> User:
    """Store the password that a form has set. Django ends the sign-ins that were made with the old one."""
    user.save(update_fields=["password"])
    close_links(user)
    return user


def close_links(user: User) -> None:
    """Close the unused links that set this account's password, and those that it made for others."""
    Invitation.objects.filter(Q(user=user) | Q(invited_by=user)).delete()


def _end_access(user: User) -> None:
    """Delete every sign-in, token and unused link of an account."""
    user.api_tokens.all().delete()
    close_links(user)
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    own = [session.pk for session in sessions.iterator() if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()


def require_admin(user: User) -> None:
    """Refuse anyone else as if the page did not exist."""
    if not user.is_staff:
        raise NotFound("There is no such page.")


def _require_enabled(user: User) -> None:
    if not user.is_active:
        raise WrongState(f"The account {user} is disabled. Enable it first.")


def open_invitations(admin: User) -> QuerySet[Invitation]:
    """The links that can still be used, newest first."""
    require_admin(admin)
    unexpired = Invitation.objects.filter(expires__gt=timezone.now())
    return unexpired.exclude(user=None, invited_by=None).select_related("user", "invited_by").order_by("-expires")


def revoke_invitation(admin: User, key: str) -> None:
    """Close an unused link."""
    if not open_invitations(admin).filter(pk=_number(key)).delete()[0]:
        raise WrongState("That link has already been used or revoked, or has expired.")


@transaction.atomic
def set_enabled(admin: User, user: User, enabled: bool) -> None:
    """Disabling also cancels the account's jobs, and ends its sign-ins, tokens and unused links for good."""
    require_admin(admin)
    if user == admin:
        raise WrongState("You cannot disable your own account.")
    # On enabling too, so that nothing which slipped in as it was disabled comes back to life.
    if User.objects.filter(pk=user.pk, is_active=not enabled).update(is_active=enabled):
        _end_access(user)
        protocol.cancel(Job.objects.filter(owner=user))


def create_token(user: User, name: str) -> str:
    """A new secret, which is not stored."""
    _require_enabled(user)
    if user.api_tokens.count() >= MOST_TOKENS:
        raise WrongState(f"An account can have up to {MOST_TOKENS} tokens. Revoke some.")
    secret = f"mlab_{secrets.token_urlsafe(30)}"
    ApiToken.objects.create(user=user, name=name.replace("\0", "").strip()[:100] or "Unnamed", digest=_digest(secret))
    return secret


def revoke_token(user: User, key: str) -> None:
    """One of the user's own. Any other key does nothing."""
    user.api_tokens.filter(pk=_number(key)).delete()


def token_holder(secret: str) -> User | None:
    """The enabled account that a secret belongs to. The use is noted, at most every ten minutes."""
    token = ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    if token and (token.last_used is None or timezone.now() - token.last_used > timedelta(minutes=10)):
        ApiToken.objects.filter(pk=token.pk).update(last_used=timezone.now())
    return token.user if token else None
