"""Two-class models: named arrays with a `decide`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
KERNELS = ("linear", "poly", "rbf")


def _path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}"


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A frozen dataclass of arrays and scalars. A subclass is stored under its `kind`, which no other may have."""

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Model"]]] = {}

    def __init_subclass__(cls) -> None:
        own = vars(cls)
        if "decide" in own and "jointly" not in own:
            cls.jointly = vars(Model)["jointly"]  # type: ignore[method-assign]  # a parent's would bypass `decide`
        if "kind" not in own:
            if "decide" in own and hasattr(cls, "kind"):
                raise TypeError(f"{_path(cls)} has its own `decide`, so it needs its own `kind`.")
            return
        holder = Model.kinds.get(cls.kind, cls)
        if _path(holder) != _path(cls):  # a notebook may run the same definition again
            raise TypeError(f"The kind of model {cls.kind!r} belongs to {_path(holder)}. Give {_path(cls)} another.")
        Model.kinds[cls.kind] = cls

    @abstractmethod
    def decide(self, X: Array) -> Array:
        """One score a row; above 0 means the positive class."""

    @classmethod
    def jointly(cls, models: Sequence[Self]) -> Callable[[Array], Array]:
        """A function that gives one row of scores for each model, sharing what work it can."""
        return lambda X: np.stack([model.decide(X) for model in models])

    def is_finite(self) -> bool:
        """False if a number that every score depends on is infinite or NaN."""
        return True

    def arrays(self) -> dict[str, Array]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(**{name: array if array.ndim else array.item() for name, array in arrays.items()})


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    kind = "linear"

    weights: Array
    bias: float

    def decide(self, X: Array) -> Array:
        return np.asarray(X @ self.weights + self.bias)

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.weights).all() and np.isfinite(self.bias))

    @classmethod
    def jointly(cls, models: Sequence[Self]) -> Callable[[Array], Array]:
        weights = np.stack([model.weights for model in models])
        biases = np.array([[model.bias] for model in models])
        return lambda X: weights @ X.T + biases


@dataclass(frozen=True, eq=False)
class GaussianLinearModel(LinearModel):
    """Weights with a covariance L L'. A one-dimensional `factor` is the diagonal of L.

    Where the model has an intercept, the factor has one more row for it, the last.
    """

    kind = "gaussian-linear"

    factor: Array

    def spread(self, directions: Array, constant: float = 1.0) -> Array:
        """The standard deviation of `direction . weights + constant * bias`, for each direction."""
        if len(self.factor) > len(self.weights):
            directions = np.column_stack([directions, np.full(len(directions), constant)])
        projected = directions @ self.factor if self.factor.ndim == 2 else directions * self.factor
        return np.asarray(np.linalg.norm(projected, axis=1))

    def uncertainty(self) -> Array:
        """The standard deviation of each weight."""
        deviations = np.linalg.norm(self.factor, axis=1) if self.factor.ndim == 2 else self.factor
        return np.asarray(deviations[: len(self.weights)])

    def probability(self, X: Array) -> Array:
        """The chance that weights drawn from the model put a row on the positive side."""
        from scipy.special import ndtr

        return np.asarray(ndtr(self.decide(X) / np.maximum(self.spread(X), np.finfo(float).tiny)))


@dataclass(frozen=True, eq=False)
class KernelExpansion(Model):
    """The score of x is `bias` plus the sum of `coefficients[i] * k(vectors[i], x)`.

    k(v, x) is v.x for `linear`, (gamma v.x + coef0)^degree for `poly` and exp(-gamma |v - x|^2) for `rbf`.
    """

    kind = "kernel-expansion"

    vectors: Array
    coefficients: Array
    bias: float
    kernel: str
    gamma: float
    degree: int
    coef0: float

    def __post_init__(self) -> None:
        if self.kernel not in KERNELS:
            raise ValueError(f"There is no kernel called {self.kernel!r}. Choose one of: {', '.join(KERNELS)}.")
        if self.kernel != "linear" and not self.gamma >= 0:
            raise ValueError(f"A kernel's gamma must be 0 or more, not {self.gamma}.")
        if self.kernel == "poly" and (self.degree < 1 or self.degree % 1):
            raise ValueError(f"A polynomial's degree must be a whole number from 1, not {self.degree}.")

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.coefficients).all() and np.isfinite(self.bias))

    def decide(self, X: Array) -> Array:
        return np.asarray(self.jointly([self])(X)[0])

    @classmethod
    def jointly(cls, models: Sequence[Self]) -> Callable[[Array], Array]:
        from solvers.kernels import Expansions, Kernel  # keeps numba off the path of linear models

        kernels = {Kernel(model.kernel, model.gamma, model.degree, model.coef0) for model in models}
        if len(kernels) > 1:
            return super().jointly(models)
        expansions = Expansions(kernels.pop(), [(model.vectors, model.coefficients) for model in models])
        biases = np.array([[model.bias] for model in models])
        return lambda X: expansions(X) + biases
