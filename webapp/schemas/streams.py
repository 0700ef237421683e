"""What a user chooses for a stream."""

from typing import Any
from uuid import UUID

from pydantic import Field

from webapp import limits
from webapp.features.base import Scaling
from webapp.features.number import LARGEST
from webapp.schemas.base import Label, Name, Request


class Declared(Request):
    """A number, with the mean and deviation to standardise it by, or a category."""

    mean: float = Field(0, ge=-LARGEST, le=LARGEST)
    deviation: float = Field(1, ge=1 / LARGEST)
    categories: list[Label] | None = Field(None, min_length=1)


class StreamDefinition(Request):
    """What a stream keeps and shows. One that goes on from a run takes these from the run."""

    solver: str | None = None
    parameters: dict[str, Any] = {}
    target: Label | None = None
    classes: list[Label] | None = Field(None, min_length=2, max_length=limits.CLASSES)
    positive_class: Label | None = None
    scaling: Scaling = "standard"


class StreamSettings(StreamDefinition):
    """A stream to start."""

    name: Name = ""
    run: UUID | None = Field(None, description="Go on from this finished online run; then give nothing else.")
    features: dict[str, Declared] | None = Field(None, min_length=1, description="By default, from the first batch.")
