"""What a user chooses for a prediction, and for the cut between two classes."""

from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import Field, SkipValidation, model_validator

from webapp import limits
from webapp.schemas.base import Request

Threshold = Annotated[float, Field(ge=0, le=1)]
Cost = Annotated[float, Field(ge=1e-9, le=1e12)]
Count = Annotated[int, Field(ge=1, le=10**12)]


class Rows(Request):
    """Rows to predict or to learn."""

    rows: SkipValidation[list[dict[str, float | str | bool | None]]] = Field(
        description="One object a row, by column name.",
        json_schema_extra={"minItems": 1, "maxItems": limits.REQUEST_ROWS},
    )


class AnswerOptions(Request):
    """How a run answers."""

    threshold: Threshold | None = Field(
        None,
        description="Of two classes, answer the positive one at or above this probability. By default, the run's cut.",
    )
    explain: bool = Field(False, description="Give each row's reasons.")


class RowsRequest(AnswerOptions, Rows):
    """Rows for a run to predict."""


class FileOptions(AnswerOptions):
    """How a file comes back."""

    sort: bool = Field(False, description="Put the rows in order of probability, highest first.")


class PredictionRequest(FileOptions):
    """A file to predict."""

    run: UUID
    dataset: UUID


class CutChoice(Request):
    """A threshold, or the costs of the two mistakes, or a capacity."""

    threshold: Threshold | None = Field(None, description="The probability at and above which a row is flagged.")
    false_alarm_cost: Cost | None = Field(None, description="Of flagging a negative row.")
    miss_cost: Cost | None = Field(None, description="Of not flagging a positive row.")
    capacity: Count | None = Field(None, description="How many rows can be acted on.")
    among: Count | None = Field(
        None, description="The rows that `capacity` is among. By default, all that the run has."
    )

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.false_alarm_cost is None) != (self.miss_cost is None):
            raise ValueError("Give both costs: that of a false alarm, and that of a miss")
        if self.among and not self.capacity:
            raise ValueError("Give the capacity: how many of those rows can be acted on")
        if sum(value is not None for value in (self.threshold, self.miss_cost, self.capacity)) > 1:
            raise ValueError("Give a threshold, or costs, or a capacity, but only one of them")
        return self

    @property
    def way(self) -> Literal["threshold", "costs", "capacity", "model"]:
        """With nothing chosen, the cut is the model's own."""
        if self.threshold is not None:
            return "threshold"
        if self.miss_cost:
            return "costs"
        return "capacity" if self.capacity else "model"
