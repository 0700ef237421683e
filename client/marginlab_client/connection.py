"""HTTP: errors as sentences, paging, and retries where they are safe."""

import time
from collections.abc import Iterator
from typing import Any

import orjson
import requests

PASSING_TROUBLE = (502, 503, 504)
PAGE_SIZE = 1000


class MarginlabError(Exception):
    """The server's own sentence, with its `code` and the `fields` at fault."""

    dataset: Any = None
    """The upload that could not be read, if that is what went wrong."""

    def __init__(self, message: str, code: str = "", fields: dict[str, list[str]] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.fields = fields or {}


class Connection:
    """One server, under one token. Paths are relative to its API."""

    def __init__(self, url: str, token: str, patience: float, progress: bool) -> None:
        self.url = url.rstrip("/")
        self.patience = patience
        self.progress = progress
        self._session = requests.Session()
        self._has_answered = False
        self._session.headers["Authorization"] = f"Bearer {token}"

    def send(
        self, method: str, path: str, body: Any = None, *, safe: bool | None = None, **options: Any
    ) -> requests.Response:
        """A `safe` call, by default any GET, is repeated while a server that has answered before is away."""
        if body is not None:
            options["data"] = orjson.dumps(body, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)
            options["headers"] = {"Content-Type": "application/json", **options.get("headers", {})}
        repeat = self._has_answered and (method == "GET" if safe is None else safe)
        deadline = time.monotonic() + (self.patience if repeat else 0)
        pause = 0.1
        while True:
            try:
                reply = self._session.request(method, f"{self.url}/api/v1/{path}", timeout=(10, 600), **options)
            except (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError) as error:
                if time.monotonic() >= deadline:
                    raise MarginlabError(f"No answer from {self.url}. Is the server running?", "unreachable") from error
            else:
                self._has_answered = True
                if reply.ok:
                    return reply
                if reply.status_code not in PASSING_TROUBLE or time.monotonic() >= deadline:
                    raise _refusal(reply)
            time.sleep(pause)
            pause = min(2, pause * 2)

    def json(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        """As `send`, with the answer parsed."""
        return orjson.loads(self.send(method, path, body, **options).content)

    def pages(self, path: str, **query: Any) -> Iterator[Any]:
        """Every item of a listing, fetched a page at a time."""
        number = 1
        more = True
        while more:
            page = self.json("GET", path, params=query | {"page": number, "page_size": PAGE_SIZE})
            yield from page["results"]
            number += 1
            more = bool(page["next"])


def _plain(value: Any) -> Any:
    """A pandas index or an array of labels becomes a list; a timestamp or a decimal becomes text."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, set | range) else str(value)


def _refusal(reply: requests.Response) -> MarginlabError:
    try:
        return MarginlabError(**reply.json()["error"])
    except (ValueError, KeyError, TypeError):
        return MarginlabError(f"{reply.url} answered {reply.status_code} {reply.reason}.", "http")
