"""Error pages, and their JSON form under the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from webapp.api import errors as api_errors

HEADINGS = {404: "Not found", 429: "Too many attempts", 500: "Something went wrong"}


def show(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    """As a page, or as JSON to a caller that expects it."""
    if request.path.startswith("/api/v1/") or request.headers.get("Accept") == "application/json":
        return api_errors.response(status, code, message)
    context = {"heading": HEADINGS.get(status, "That did not work"), "message": message}
    return HttpResponse(
        render_to_string("error.html", context), status=status
    )  # with no session: the database may be down


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler for status 400."""
    message = "The request is malformed or too large, or its host name is not this server's MARGINLAB_PUBLIC_URL."
    return show(request, 400, "invalid", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler for status 404."""
    return show(request, 404, "not_found", "There is nothing at this address.")


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler for status 500."""
    return show(request, 500, "internal", "The server met an unexpected error. Its log has the details.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """For a form that fails the CSRF check."""
    return show(request, 403, "stale_form", "This form has expired. Go back, reload the page and try again.")


def locked_out(request: HttpRequest, *_: Any) -> HttpResponse:
    """For a sign-in after too many wrong passwords."""
    return show(
        request, 429, "locked_out", "There were too many wrong passwords for this account. Try again in five minutes."
    )
