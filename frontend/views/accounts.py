"""Joining, and one's own account."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from frontend.views.viewer import user_of
from webapp.services import accounts, links


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """A one-time link: it makes an account or sets a password, and signs its holder in."""
    offer = accounts.invitation(secret)
    data = request.POST or None
    form: Any = SetPasswordForm(offer.user, data) if offer.user else UserCreationForm(data)
    if form.is_valid():
        login(request, accounts.accept(offer, form.save(commit=False)), "django.contrib.auth.backends.ModelBackend")
        return redirect("home")
    return render(request, "accounts/join.html", {"form": form, "offer": offer})


def page(request: HttpRequest) -> HttpResponse:
    """One's password and API tokens."""
    user = user_of(request)
    action = request.POST.get("action")
    secret = None
    form = PasswordChangeForm(user, request.POST if action == "password" else None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if action == "token":
        secret = accounts.create_token(user, request.POST.get("name", ""))
    elif action == "revoke":
        accounts.revoke_token(user, request.POST.get("token", ""))
        messages.info(request, "The token is revoked.")
        return redirect("account")
    elif form.is_valid():
        update_session_auth_hash(request, accounts.save_password(form.save(commit=False)))
        messages.info(
            request, "Your password is changed, and your other sign-ins have ended. Your API tokens still work."
        )
        return redirect("account")
    context = {"form": form, "secret": secret, "tokens": user.api_tokens.order_by("-created")}
    return render(request, "accounts/account.html", context | {"url": links.origin(request)})
