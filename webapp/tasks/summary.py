"""The part of a run's result that is the same for every task."""

from pydantic import BaseModel, Field


class OnlineTotals(BaseModel):
    """Each row was scored before it was learned."""

    rows: int
    mistakes: int
    updates: int


class Summary(BaseModel):
    """Fields after `seconds` appear only where they apply."""

    features: list[str]
    test_rows_key: str = Field(description="Equal for two runs that were tested on the same rows and target.")
    seconds: float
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
    online: OnlineTotals | None = Field(None, description="Of the first pass.")

    @property
    def headline(self) -> float | None:
        """The test figure by which lists of runs are sorted, highest first. A task's own result gives it."""
        return None
