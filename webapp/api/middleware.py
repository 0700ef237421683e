"""What must happen to a call before Django routes it."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from webapp.api import errors

Handler = Callable[[HttpRequest], HttpResponse]


def require_final_slash(get_response: Handler) -> Handler:
    """The usual redirect to the address with a slash would turn any call into a GET, which seems to succeed."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path.startswith("/api/v1/") and not request.path.endswith("/") and request.method != "GET":
            return errors.response(404, "not_found", "The API's addresses end with a slash. Add one.")
        return get_response(request)

    return middleware
