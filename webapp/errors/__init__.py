"""Refusals that are shown to the user as they stand."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

FIELDS_IN_MESSAGE = 5
Schema = TypeVar("Schema", bound=BaseModel)


class UserError(Exception):
    """The message is a sentence that names the cause and what to try."""

    status = 400
    code = "invalid"

    def __init__(self, message: str, *, field: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.fields = {field: [message]} if field else {}
        self.code = code or self.code


class Unreadable(UserError):
    """A file that is not a table, or not under the options given."""

    code = "unreadable"


class NotFound(UserError):
    """An item that does not exist, or that the visitor may not see."""

    status = 404
    code = "not_found"


class WrongState(UserError):
    """A sound request that cannot be met as things stand."""

    status = 409
    code = "wrong_state"


class TooLarge(UserError):
    """Input past a stated limit."""

    status = 413
    code = "too_large"


def quoted(value: object) -> str:
    """A user's value within a sentence, cut short if it is long."""
    text = str(value)
    return f"“{text if len(text) <= 60 else text[:57] + '…'}”"


def listed(values: Iterable[object], most: int = 6) -> str:
    """The first few of a user's values, and how many more there are."""
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + more


def counted(count: int, noun: str) -> str:
    """A count with its noun, which takes an s unless the count is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def validated(schema: type[Schema], values: Any, prefix: str = "") -> Schema:
    """Parse a user's values, or raise a `UserError` that names each field at fault."""
    if not isinstance(values, dict):
        raise UserError("Send a JSON object of names and values.", field=prefix.rstrip(".") or None)
    try:
        return schema.model_validate(values)
    except ValidationError as invalid:
        fields: dict[str, list[str]] = {}
        for problem in invalid.errors():
            name = str(problem["loc"][0]) if problem["loc"] else "request"
            fields.setdefault(prefix + name, [_sentence(schema, name, problem)])
        error = UserError(" ".join(sentences[0] for sentences in list(fields.values())[:FIELDS_IN_MESSAGE]))
        error.fields = fields
        raise error from None


def _sentence(schema: type[BaseModel], name: str, problem: ErrorDetails) -> str:
    reason = problem["msg"]
    if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
        return f"{quoted(name)} is not known here. Choose from: {', '.join(schema.model_fields)}."
    if problem["type"] == "missing":
        return f"{'.'.join(map(str, problem['loc']))} is required."
    if reason.startswith("Input should"):
        return f"{name}{reason.removeprefix('Input')}."
    sentence = f"{reason.removeprefix('Value error, ').rstrip('.')}."
    return f"{name}: {sentence}" if problem["loc"] else sentence


def require_format(what: str, found: int, known: int) -> None:
    """Refuse something that was stored in a newer format than is `known`."""
    if found > known:
        raise WrongState(
            f"This {what} is in format {found}, from a newer Marginlab; this one reads up to format {known}. "
            "Upgrade Marginlab to open it.",
            code="newer_format",
        )
