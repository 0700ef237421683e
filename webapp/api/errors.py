"""One shape for every error."""

from typing import Any

from django.http import JsonResponse
from pydantic import BaseModel
from rest_framework import exceptions

from webapp.errors import outages


class Error(BaseModel):
    """`fields` has the sentences about each setting that is at fault."""

    code: str
    message: str
    fields: dict[str, list[str]]


class Refusal(BaseModel):
    """The body of every answer that is not a success."""

    error: Error


def response(status: int, code: str, message: str, fields: dict[str, list[str]] | None = None) -> JsonResponse:
    """A `Refusal`."""
    return JsonResponse({"error": {"code": code, "message": message, "fields": fields or {}}}, status=status)


def handle(error: Exception, context: dict[str, Any]) -> JsonResponse | None:
    """DRF's exception handler. None leaves a bug to Django."""
    if isinstance(error, exceptions.NotAuthenticated):
        reply = response(
            401, "unauthenticated", "Send a valid token as 'Authorization: Bearer TOKEN'. Your account page makes them."
        )
        reply["WWW-Authenticate"] = "Bearer"
        return reply
    if isinstance(error, exceptions.APIException):
        return response(error.status_code, error.default_code, str(error.detail))
    refusal = outages.as_refusal(error)
    return response(refusal.status, refusal.code, refusal.message, refusal.fields) if refusal else None
