"""Reading requests."""

import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

import pydantic_core
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer

from webapp import limits
from webapp.errors import TooLarge, UserError

NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


def parse_json(content: bytes, field: str | None = None) -> Any:
    """NaN is let through, since Python writes a missing value that way."""
    if b"\\u0000" in content and NUL.search(content):
        raise UserError("Text cannot hold a NUL character.", field=field)
    try:
        return pydantic_core.from_json(content)
    except ValueError as error:
        raise UserError(f"{field or 'The body'} is not valid JSON: {error}.", field=field) from None


class BoundedJson(BaseParser):
    """Refuses a body that is over the limit, without reading the rest."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        content = stream.read(limits.REQUEST_BYTES + 1)
        if len(content) > limits.REQUEST_BYTES:
            raise TooLarge(f"The request is over the limit of {limits.REQUEST_BYTES // limits.MB} MB. Send fewer rows.")
        return parse_json(content)


class AnyAccept(DefaultContentNegotiation):
    """Each endpoint has one form of answer, so `Accept: text/csv` on a download is no error."""

    def select_renderer(self, request: Any, renderers: Iterable[BaseRenderer], format_suffix: str | None = None) -> Any:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
