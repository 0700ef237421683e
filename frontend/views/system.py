"""The health check, and Plotly's script."""

import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control, patch_vary_headers

PLOTLY = distribution("plotly")


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """Answers if the database does."""
    connection.cursor().execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")


def plotly_source() -> bytes:
    """The script that the installed Plotly ships."""
    return Path(str(PLOTLY.locate_file("plotly/package_data/plotly.min.js"))).read_bytes()


@cache
def _compressed() -> bytes:
    return gzip.compress(plotly_source(), 5)


@login_not_required
def plotly(request: HttpRequest, version: str) -> HttpResponse:
    """The version in the address lets browsers keep it for good."""
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        response = HttpResponse(_compressed(), headers={"Content-Encoding": "gzip"})
    else:
        response = HttpResponse(plotly_source())
    response["Content-Type"] = "text/javascript; charset=utf-8"
    patch_cache_control(response, public=True, immutable=True, max_age=365 * 86_400)
    patch_vary_headers(response, ["Accept-Encoding"])
    return response
