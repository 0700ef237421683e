"""What applies to every request."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from frontend.views import errors
from webapp.errors import outages

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_policy(get_response: Handler) -> Handler:
    """Nothing loads from another host, nothing is indexed, and nothing private is cached."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        response["X-Robots-Tag"] = "noindex, nofollow"
        if request.path.startswith("/shared/"):
            response["Referrer-Policy"] = "no-referrer"
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)
        return response

    return middleware


class Refusals(MiddlewareMixin):
    """Shows a refusal that no form has caught."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = outages.as_refusal(error)
        return errors.show(request, refusal.status, refusal.code, refusal.message) if refusal else None
