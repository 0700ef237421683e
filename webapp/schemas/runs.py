"""What a user chooses for a run or a search."""

from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from solvers import registry
from solvers.contract import AnySolver
from webapp import limits
from webapp.errors import UserError, validated
from webapp.features.base import Scaling
from webapp.schemas.base import Label, Name, Request

DEFAULT_SOLVER = "auto"
SplitKind = Literal["random", "group", "time"]
Metric = Literal["accuracy", "balanced_accuracy", "auc", "average_precision", "log_loss"]
Weight = Annotated[float, Field(ge=1e-4, le=1e4)]


class RunSettings(Request):
    """What to train, and how to test it."""

    dataset: UUID
    solver: str = DEFAULT_SOLVER
    parameters: dict[str, Any] = Field({}, description="As the solver declares them.")
    target: Label | None = Field(None, description="The column to predict. By default, the dataset's suggestion.")
    features: list[Label] | None = Field(None, min_length=1, description="By default, all that are not left out.")
    classes: list[Label] | None = Field(None, description="Keep only the rows of these classes.")
    positive_class: Label | None = Field(None, description="Of two classes, by default the second.")
    test_fraction: float = Field(0.2, ge=0, le=0.9, description="The share of rows held out; 0 for none.")
    test_dataset: UUID | None = Field(None, description="Test on this dataset instead of held-out rows.")
    split: SplitKind | None = Field(None, description="How test rows and folds are chosen. By default, by the data.")
    split_by: Label | None = Field(
        None, description="The group or time column, which is then no feature. With `time` and none, the file's order."
    )
    group_copies: bool = Field(True, description="Keep the copies of a row on one side, unless repeats are natural.")
    metric: Metric | None = Field(
        None, description="For the headline, tuning and leaderboards. By default balanced if the classes are uneven."
    )
    scaling: Scaling = "standard"
    class_weight: Literal["none", "balanced"] | dict[Label, Weight] = Field(
        "none", description="Or a weight for each class; 1 for any that is not named."
    )
    shuffle: bool = Field(True, description="Train on the rows in random order rather than the file's or time's.")
    seed: int = Field(0, ge=0, le=2**32 - 1)
    time_limit: float = Field(600, gt=0, le=limits.TIME_LIMIT_SECONDS, description="Seconds of training.")
    orders: int = Field(1, ge=1, le=limits.ROW_ORDERS, description="Row orders behind an online curve's band.")

    @field_validator("class_weight", mode="wrap")
    @classmethod
    def _in_one_sentence(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise ValueError(
                'A weight must be from 0.0001 to 10,000. Give one for each class, or "none" or "balanced"'
            ) from None


class SearchSettings(RunSettings):
    """The settings of a run, and the parameters to try by cross-validation."""

    grid: dict[str, Annotated[list[Any], Field(min_length=1, max_length=limits.GRID_POINTS)]] | None = Field(
        None, description="Values to try. By default the solver's own ranges; `{}` cross-validates one setting."
    )
    widen: bool | None = Field(
        None, description="Go on past an edge of the grid where the best lies. By default, unless a grid is given."
    )
    folds: int = Field(5, ge=2, le=limits.FOLDS)


class RunRequest(RunSettings):
    """A run to start."""

    name: Name = ""


class SearchRequest(SearchSettings):
    """A search to start."""

    name: Name = ""


Settings = TypeVar("Settings", bound=RunSettings)


def build_solver(name: str, parameters: dict[str, Any], field: str = "parameters") -> AnySolver:
    """The named solver. A bad parameter is refused as a part of `field`."""
    try:
        declaration = registry.get(name)
    except registry.UnknownSolver as error:
        raise UserError(str(error), field="solver") from None
    return validated(declaration, parameters, f"{field}.")
