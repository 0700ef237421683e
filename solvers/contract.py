"""What a solver declares and what it is promised in return."""

import inspect
import sys
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from solvers.errors import Declined
from solvers.matrix import Array
from solvers.models import LinearModel, Model
from solvers.study import Findings, Overview, StageReport

SolverKind = Literal["batch", "online"]

State = dict[str, Array]
"""All that an online learner remembers. `learn` changes it in place."""

Report = Callable[[float], bool]
"""Takes the share of the work done. Returns True once time is up; raises if the run is cancelled."""


def parameter(
    default: Any,
    description: str,
    *,
    search: Sequence[Any] = (),
    when: dict[str, list[Any]] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a parameter: `search` lists values to tune over, `when` the settings under which it matters."""
    extra: dict[str, Any] = {"x-search": list(search), "x-when": when}
    extra = {key: value for key, value in extra.items() if value}
    return Field(default, description=description, json_schema_extra=extra, **bounds)


@dataclass(frozen=True)
class Problem:
    """What a solver is asked, as far as that is known before any row is read."""

    rows: int
    """Of the largest part, such as the two largest classes."""
    features: int
    weighted: bool = False
    task: str = "classification"


@dataclass(frozen=True)
class Fit:
    """A batch solver's answer to one part of a task, such as a pair of classes."""

    model: Model
    converged: bool = True
    reason: str = ""
    """Why it did not converge, as a sentence for the user."""
    scores: Array | None = None
    """The model's scores on the training rows, if they came for free."""


def _describe(schema: dict[str, Any], solver: type["Solver"]) -> None:
    """The rest of the docstring is for those who read the code."""
    if "description" in schema:
        schema["description"] = inspect.cleandoc(solver.__doc__ or "").partition("\n\n")[0]


class Solver(BaseModel):
    """An algorithm and its parameters. The first paragraph of its docstring tells users when to choose it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, json_schema_extra=_describe)

    name: ClassVar[str]
    title: ClassVar[str]
    kind: ClassVar[SolverKind]
    tasks: ClassVar[tuple[str, ...]] = ("classification",)
    takes_sparse: ClassVar[bool] = False
    """Whether X may be a SciPy CSR array. Otherwise it is made dense first."""
    takes_class_weights: ClassVar[bool] = True
    gives_probabilities: ClassVar[bool] = False
    """Whether its estimator has `predict_proba`, which takes a few more fits. For a batch solver."""
    comfortable_rows: ClassVar[int] = sys.maxsize
    """On a larger dataset, "Try all solvers" leaves this one out."""

    @classmethod
    def advice(cls) -> str:
        """When to choose it, on one line."""
        return " ".join((cls.__doc__ or "").strip().split("\n\n")[0].split())

    def check(self, problem: Problem) -> None:
        """Raise `Declined`, with an alternative, if the problem does not suit."""
        if problem.weighted and not self.takes_class_weights:
            raise Declined(f"{self.name} has no loss to weight. Turn class weights off, or choose another solver.")

    def resolve(self, X: Array) -> Self:
        """Fill in defaults that depend on the data. Called once, with all training rows."""
        return self

    def applies(self, name: str) -> bool:
        """Whether a parameter has any effect, given the others."""
        return not self.idle_because(name)

    def idle_because(self, name: str) -> str:
        """The settings under which a parameter has no effect, such as "kernel is linear"."""
        conditions = self._declared(name).get("x-when", {})
        unmet = [other for other, values in conditions.items() if getattr(self, other) not in values]
        return " and ".join(f"{other} is {getattr(self, other)}" for other in unmet)

    def search_space(self, X: Array) -> dict[str, list[Any]]:
        """The values to try when the user gives no grid. `X` is a sample of the training rows."""
        ranges = {name: self._declared(name).get("x-search") for name in type(self).model_fields}
        return {name: values for name, values in ranges.items() if values and self.applies(name)}

    @classmethod
    def _declared(cls, name: str) -> dict[str, Any]:
        extra = cls.model_fields[name].json_schema_extra
        return extra if isinstance(extra, dict) else {}


class BatchSolver(Solver):
    """A solver that sees all its rows at once."""

    kind = "batch"

    def study(self, overview: Overview, report: StageReport) -> tuple[Self, Findings]:
        """Settle what every part shares, from the rows with their targets. Called once, after `resolve`."""
        return self, Findings()

    @abstractmethod
    def fit(self, X: Array, y: Array, sample_weight: Array, report: Report) -> Fit:
        """Learn from X of shape (rows, features), with a label of -1 or +1 and a weight above 0 for each row."""

    def refit(self, X: Array, y: Array, sample_weight: Array, report: Report, earlier: Fit) -> Fit:
        """As `fit`, given the answer for the same rows under neighbouring parameters."""
        return self.fit(X, y, sample_weight, report)


class OnlineSolver(Solver):
    """A solver that learns one row at a time.

    With `fit_intercept`, every dense row that `learn` sees ends in a constant 1. A sparse row implies it.
    """

    kind = "online"
    implies_constant: ClassVar[bool] = False
    """Set this if `learn` supplies the constant itself when a row is one short, which spares a copy."""

    epochs: int = parameter(1, "Passes over the training rows.", ge=1, le=1000)
    fit_intercept: bool = parameter(True, "Let the boundary lie away from the origin.")

    @abstractmethod
    def start(self, n_features: int) -> State:
        """The state before any row."""

    @abstractmethod
    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        """Learn the rows in order. Returns each one's score before its update, and the number of updates."""

    @abstractmethod
    def model(self, state: State) -> Model:
        """The model so far, sharing no memory with the state."""

    def linear_model(self, weights: Array) -> LinearModel:
        """A model of learned weights, with the constant feature's weight as its bias."""
        if self.fit_intercept:
            return LinearModel(weights[:-1].copy(), float(weights[-1]))
        return LinearModel(weights.copy(), 0.0)


AnySolver = BatchSolver | OnlineSolver
