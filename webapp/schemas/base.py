"""What the declarations share."""

from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from webapp.tables.values import numbers

LONGEST_NAME = 200


def _as_label(value: Any) -> Any:
    if isinstance(value, float):
        return numbers.label(value)
    return str(value) if isinstance(value, int) else value


Label = Annotated[str, BeforeValidator(_as_label)]
"""The name of a column or a class, which may be sent as a number."""
Name = Annotated[str, Field(max_length=LONGEST_NAME)]


class Request(BaseModel):
    """Refuses a name that it does not know, so that a misspelt setting is not ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Of the fields that have one."""
        return {name: field.get_default() for name, field in cls.model_fields.items() if not field.is_required()}

    @classmethod
    def single_valued(cls) -> list[str]:
        """The fields that hold one value, and so are one input of a form."""
        return [name for name, field in cls.model_fields.items() if not _is_collection(field.annotation)]


def _is_collection(annotation: Any) -> bool:
    return get_origin(annotation) in (list, dict) or any(map(_is_collection, get_args(annotation)))
