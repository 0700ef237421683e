from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from frontend.views.viewer import user_of
from webapp.services import accounts, links, operation


def page(request: HttpRequest) -> HttpResponse:
    admin, action = user_of(request), request.POST.get("action")
    context = operation.overview(admin)
    if action == "invite":
        context["link"] = links.absolute(accounts.invite(by=admin, admin="admin" in request.POST), request)
    elif action:
        member = accounts.named(request.POST.get("member", ""))
        if action != "password":
            accounts.set_enabled(admin, member, action == "enable")
            return redirect("admin")
        context |= {"link": links.absolute(accounts.invite(member, by=admin), request), "link_for": member}
    return render(request, "accounts/admin.html", context)
