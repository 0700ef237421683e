"""The models of one fit, such as one for each pair of classes. They are scored and stored together."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from solvers import matrix
from solvers.kernels.kernel import Kernel
from solvers.matrix import Array, Matrix
from solvers.models.base import Model
from solvers.models.kernel import KernelExpansion
from solvers.models.linear import LinearModel
from solvers.models.mapped import ColumnMap, MappedExpansion

if TYPE_CHECKING:
    from solvers.kernels.sums import Expansions

Groups = list[dict[str, Array]]
"""How a set is stored. Every group has the same names."""
# In multiply-adds of a compiled loop.
EXPONENTIAL_WORK = 16
ARRAY_WORK = 300  # to pass one score through NumPy


class ModelSet(ABC):
    """A sequence of models of one kind."""

    takes_sparse = False
    is_additive = False
    """Whether every score is a sum of one term for each feature."""

    @property
    @abstractmethod
    def kind(self) -> str:
        """That of its models."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, at: int) -> Model: ...

    def __iter__(self) -> Iterator[Model]:
        return (self[at] for at in range(len(self)))

    @abstractmethod
    def groups(self) -> Groups:
        """What `restore` makes it from."""

    def decide(self, X: Matrix) -> Array:
        """Every model's scores, of shape (models, rows)."""
        rows = matrix.dense(X)
        return np.stack([model.decide(rows) for model in self])

    def decide_edited(self, X: Array, Z: Array, spans: Array, in_turn: bool) -> Array:
        """Of shape (models, 1 + spans, rows): the scores of X, and then with each span of its columns taken from Z.

        `spans` is of shape (spans, 2), and no two overlap. `in_turn`, each edit adds to the last; else it is undone.
        """
        scores = [self.decide(X)]
        edited = X.copy()
        for start, stop in spans:
            edited[:, start:stop] = Z[:, start:stop]
            scores.append(self.decide(edited))
            if not in_turn:
                edited[:, start:stop] = X[:, start:stop]
        return np.stack(scores, axis=1)

    def take(self, chosen: list[int]) -> "ModelSet":
        """Some of the models, in rising order."""
        return self if len(chosen) == len(self) else gather([self[at] for at in chosen])

    def work(self) -> int:
        """Roughly, the multiply-adds that score one row."""
        return max(1, sum(array.size for group in self.groups() for array in group.values()))

    def edit_work(self, spans: Array) -> int:
        """The same for `decide_edited`."""
        return (1 + len(spans)) * self.work()

    def linear(self) -> Sequence[LinearModel]:
        """The models, if they are linear; otherwise none."""
        return []


class ModelList(ModelSet):
    """Any models, each kept as it came."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._models = models

    @property
    def kind(self) -> str:
        return self._models[0].kind

    def __len__(self) -> int:
        return len(self._models)

    def __getitem__(self, at: int) -> Model:
        return self._models[at]

    def groups(self) -> Groups:
        return [model.arrays() for model in self._models]

    def linear(self) -> Sequence[LinearModel]:
        return [model for model in self._models if isinstance(model, LinearModel)]


class LinearSet(ModelList):
    """Linear models, scored by one matrix product."""

    takes_sparse = True
    is_additive = True

    @cached_property
    def _weights(self) -> Array:
        return np.stack([model.weights for model in self.linear()])

    @cached_property
    def _biases(self) -> Array:
        return np.array([[model.bias] for model in self.linear()])

    def decide(self, X: Matrix) -> Array:
        return np.asarray(self._weights @ X.T + self._biases)

    def decide_edited(self, X: Array, Z: Array, spans: Array, in_turn: bool) -> Array:
        difference = (Z - X).T
        changes = [self._weights[:, start:stop] @ difference[start:stop] for start, stop in spans]
        moved = np.stack([np.zeros((len(self), len(X))), *changes], axis=1)
        return np.asarray(self.decide(X)[:, None] + (np.cumsum(moved, axis=1) if in_turn else moved))

    def work(self) -> int:
        return self._weights.size

    def edit_work(self, spans: Array) -> int:
        return 2 * self.work() + ARRAY_WORK * len(self) * len(spans)


@dataclass(frozen=True, eq=False)
class KernelSet(ModelSet):
    """Kernel expansions that share their vectors: each is kept once, and its kernel computed once a row."""

    vectors: Array
    """(distinct vectors, features)"""
    members: Array
    """(terms,): the vector of each term, model after model."""
    coefficients: Array
    """(terms,)"""
    sizes: Array
    """(models,): how many terms each has. The remaining fields have this shape too."""
    bias: Array
    kernel: Array
    gamma: Array
    degree: Array
    coef0: Array

    @classmethod
    def of(cls, models: Sequence[KernelExpansion]) -> Self:
        """The same models, with equal vectors made one."""
        vectors, members = _pooled([matrix.dense(np.asarray(model.vectors)) for model in models if len(model.vectors)])
        kernels = [model.kernel_function() for model in models]
        return cls(
            vectors=vectors,
            members=members,
            coefficients=np.concatenate([model.coefficients for model in models]),
            sizes=np.array([len(model.coefficients) for model in models]),
            bias=np.array([model.bias for model in models]),
            kernel=np.array([kernel.name for kernel in kernels]),
            gamma=np.array([kernel.gamma for kernel in kernels]),
            degree=np.array([kernel.degree for kernel in kernels]),
            coef0=np.array([kernel.coef0 for kernel in kernels]),
        )

    @property
    def kind(self) -> str:
        return KernelExpansion.kind

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, at: int) -> KernelExpansion:
        terms = slice(self._ends[at] - self.sizes[at], self._ends[at])
        return KernelExpansion(
            vectors=self.vectors[self.members[terms]],
            coefficients=self.coefficients[terms],
            bias=self.bias.item(at),
            kernel=self.kernel.item(at),
            gamma=self.gamma.item(at),
            degree=self.degree.item(at),
            coef0=self.coef0.item(at),
        )

    def groups(self) -> Groups:
        return [self.__getstate__()]

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, which is made again on first use."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def decide(self, X: Matrix) -> Array:
        if self._sums is None:
            return super().decide(X)
        return np.asarray(self._sums(X) + self.bias[:, None])

    def decide_edited(self, X: Array, Z: Array, spans: Array, in_turn: bool) -> Array:
        if self._sums is None or not len(self.members):
            return super().decide_edited(X, Z, spans, in_turn)
        from solvers.kernels.edits import edited_sums  # keeps numba off the path of linear models

        vectors = matrix.dense(self.vectors)
        sums = edited_sums(self._sums.kernel, vectors, self._sums.terms, len(self), X, Z, spans, in_turn)
        return np.asarray(sums + self.bias[:, None, None])

    def work(self) -> int:
        return self.vectors.size + self._finishing_work

    def edit_work(self, spans: Array) -> int:
        if self._sums is None:
            return super().edit_work(spans)
        terms = self.vectors.size + 2 * len(self.vectors) * int(np.diff(spans).sum())
        return 2 * terms + (1 + len(spans)) * self._finishing_work

    @property
    def _finishing_work(self) -> int:
        """From the sums over the features to the scores."""
        return EXPONENTIAL_WORK * len(self.vectors) + 2 * len(self.members) + ARRAY_WORK * len(self)

    @cached_property
    def _ends(self) -> Array:
        return np.cumsum(self.sizes)

    @cached_property
    def _sums(self) -> "Expansions | None":
        """All the models as one function; None if their kernels differ."""
        from solvers.kernels.sums import Expansions  # keeps numba off the path of linear models

        columns = (self.kernel, self.gamma, self.degree, self.coef0)
        kernels = set(zip(*(column.tolist() for column in columns), strict=True))
        if len(kernels) > 1:
            return None
        return Expansions(Kernel(*kernels.pop()), self.vectors, self.members, self.coefficients, self.sizes)


@dataclass(frozen=True, eq=False)
class MappedKernelSet(ModelSet):
    """Kernel expansions of mapped rows, which share their map too."""

    column_map: ColumnMap
    expansions: KernelSet

    @property
    def kind(self) -> str:
        return MappedExpansion.kind

    def __len__(self) -> int:
        return len(self.expansions)

    def __getitem__(self, at: int) -> MappedExpansion:
        plain = self.expansions[at]
        return MappedExpansion(
            *self.column_map, plain.vectors, plain.coefficients, plain.bias, plain.kernel, plain.gamma
        )

    def groups(self) -> Groups:
        return [self.expansions.groups()[0] | self.column_map._asdict()]

    def decide(self, X: Matrix) -> Array:
        return self.expansions.decide(self.column_map(matrix.dense(X)))

    def decide_edited(self, X: Array, Z: Array, spans: Array, in_turn: bool) -> Array:
        return self.expansions.decide_edited(self.column_map(X), self.column_map(Z), spans, in_turn)

    def take(self, chosen: list[int]) -> "MappedKernelSet":
        expansions = self.expansions.take(chosen)
        assert isinstance(expansions, KernelSet)
        return MappedKernelSet(self.column_map, expansions)

    def work(self) -> int:
        return self.expansions.work()

    def edit_work(self, spans: Array) -> int:
        return self.expansions.edit_work(spans)


def _pooled(parts: list[Array]) -> tuple[Array, Array]:
    """The distinct rows of some matrices in order of first use, and which of them each original row is."""
    if not parts:
        return np.empty((0, 0)), np.empty(0, np.int32)
    if len(parts) == 1:
        return parts[0], np.arange(len(parts[0]), dtype=np.int32)
    width = parts[0].shape[1]
    numbers: dict[bytes, int] = {}
    members = []
    for part in parts:
        rows = part.view(f"V{8 * width}").ravel().tolist()
        members.append(np.array([numbers.setdefault(row, len(numbers)) for row in rows], np.int32))
    vectors = np.frombuffer(bytearray().join(numbers), np.float64).reshape(-1, width)
    return vectors, np.concatenate(members)


def gather(models: Sequence[Model]) -> ModelSet:
    """The set that suits these models. One with a `decide` of its own is always scored by that."""
    expansions = [model for model in models if isinstance(model, KernelExpansion)]
    if expansions and all(model.kind == KernelExpansion.kind for model in models):
        return KernelSet.of(expansions)
    if all(type(model).decide is LinearModel.decide for model in models):
        return LinearSet(models)
    return ModelList(models)


def restore(kind: str, groups: Groups) -> ModelSet:
    """The set of this `kind` whose `groups` these are."""
    if kind == KernelExpansion.kind:
        return KernelSet(**groups[0])
    if kind == MappedExpansion.kind:
        arrays = dict(groups[0])
        return MappedKernelSet(ColumnMap(arrays.pop("knots"), arrays.pop("values")), KernelSet(**arrays))
    return gather([Model.kinds[kind].from_arrays(group) for group in groups])
