"""The page for admins."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from frontend.views.viewer import user_of
from webapp.errors import WrongState
from webapp.services import accounts, links, operation


def page(request: HttpRequest) -> HttpResponse:
    """Accounts, their open links, and the state of the server."""
    admin = user_of(request)
    action = request.POST.get("action")
    context = operation.overview(admin)
    if action == "invite":
        context["link"] = links.absolute(accounts.invite(by=admin, admin="admin" in request.POST), request)
    elif action == "password":
        member = accounts.named(request.POST.get("member", ""))
        context |= {"link": links.absolute(accounts.invite(member, by=admin), request), "link_for": member}
    elif action in ("enable", "disable"):
        accounts.set_enabled(admin, accounts.named(request.POST.get("member", "")), action == "enable")
        return redirect("admin")
    elif action == "revoke":
        try:
            accounts.revoke_invitation(admin, request.POST.get("invitation", ""))
            messages.info(request, "The link is revoked.")
        except WrongState as error:
            messages.info(request, error.message)
        return redirect("admin")
    return render(request, "accounts/admin.html", context)
