"""The part of a run's result that is the same for every task."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field


class OnlineTotals(BaseModel):
    """Each row was scored before it was learned."""

    rows: int
    mistakes: int
    updates: int


class Headline(BaseModel):
    """The run's metric on the test rows, or with none on the training rows."""

    metric: str = Field(description="The run's own; accuracy if that has no value, as AUC has none on one class.")
    value: float
    interval: tuple[float, float] = Field(description="95%. Rows of one group, or one stretch of a log, count as less.")
    baseline: float = Field(description="What the best guess that ignores the features would score.")


class Fix(BaseModel):
    """What to do about a warning."""

    label: str
    settings: dict[str, Any] = Field(description="To put over the run's own.")
    action: Literal["train", "all"] = Field(description="Train again, or try all solvers.")

    @classmethod
    def train(cls, label: str, **settings: Any) -> Self:
        """The same solver again."""
        return cls(label=label, settings=settings, action="train")

    @classmethod
    def try_all(cls, label: str = "Try all solvers", **settings: Any) -> Self:
        """A comparison."""
        return cls(label=label, settings=settings, action="all")


class ResultWarning(BaseModel):
    """A reason not to act on a score."""

    code: str
    title: str
    message: str
    fix: Fix | None


class Summary(BaseModel):
    """Fields after `seconds` appear only where they apply."""

    warnings: list[ResultWarning] = Field([], description="Empty for a sound result.")
    split: str | None = Field(None, description="How the test rows were chosen. Absent if the run is from 0.1.0.")
    features: list[str]
    test_rows_key: str = Field(description="Equal for two runs that were tested on the same rows and target.")
    seconds: float
    importance: dict[str, float] | None = Field(
        None, description="Each column's share of the harm done by shuffling it among the test rows, largest first."
    )
    threshold: float | None = Field(
        None,
        description="Of two classes, the model's own cut, which the scores are for: the probability at a score of 0.",
    )
    converged: bool | None = None
    objective: float | None = Field(None, description="The dual's. With many classes, summed over the pairs.")
    primal_objective: float | None = None
    duality_gap: float | None = None
    kkt_violation: float | None = None
    margin_width: float | None = Field(None, description="In the kernel's space, after scaling.")
    support_vectors: int | None = None
    on_margin: int | None = None
    inside_margin: int | None = None
    weights: dict[str, float] | None = Field(None, description="In the file's own units.")
    bias: float | None = None
    choices: list[str] | None = Field(None, description="What a solver that tunes itself chose, in plain words.")
    certificate_scope: str | None = Field(None, description="If it proves less than an exact SVM's would.")
    distance: dict[str, float] | None = Field(None, description="Each column's share of a learned distance.")
    online: OnlineTotals | None = Field(None, description="Of the first pass.")

    def sort_keys(self) -> dict[str, float | None]:
        """The test figures by which lists of runs are sorted. A task's own result gives them."""
        return {}
