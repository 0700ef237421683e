"""Absolute addresses."""

from django.conf import settings
from django.http import HttpRequest

ADDRESS_FILE = settings.HOME / "address"


def absolute(path: str, request: HttpRequest | None = None) -> str:
    """Under the public URL if set; else under the request's host, or the address last served."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}{path}"
    if request:
        return request.build_absolute_uri(path)
    return (ADDRESS_FILE.read_text() if ADDRESS_FILE.exists() else "http://127.0.0.1:8000") + path


def origin(request: HttpRequest) -> str:
    """The site's address, as the client takes it."""
    return absolute("/", request).rstrip("/")
