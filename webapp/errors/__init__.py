"""Refusals that are shown to the user as they stand."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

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
    code = "unreadable"


class NotFound(UserError):
    status = 404
    code = "not_found"


class WrongState(UserError):
    status = 409
    code = "wrong_state"


class TooLarge(UserError):
    status = 413
    code = "too_large"


def quoted(value: object) -> str:
    text = str(value)
    return f"“{text if len(text) <= 60 else text[:57] + '…'}”"


def listed(values: Iterable[object], most: int = 6) -> str:
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + more


def counted(count: int, noun: str) -> str:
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
            reason = problem["msg"]
            if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
                sentence = f"{quoted(name)} is not known here. Choose from: {', '.join(schema.model_fields)}."
            elif problem["type"] == "missing":
                sentence = f"{'.'.join(map(str, problem['loc']))} is required."
            elif reason.startswith("Input should"):
                sentence = f"{name}{reason.removeprefix('Input')}."
            else:
                sentence = f"{name}: {reason.removeprefix('Value error, ').rstrip('.')}."
            fields.setdefault(prefix + name, [sentence])
        error = UserError(" ".join(sentences[0] for sentences in list(fields.values())[:5]))
        error.fields = fields
        raise error from None


def require_format(what: str, found: int, known: int) -> None:
    if found > known:
        raise WrongState(
            f"This {what} is in format {found}, from a newer Marginlab; this one reads up to format {known}. "
            "Upgrade Marginlab to open it.",
            code="newer_format",
        )
