"""What every model is: named arrays with a `decide`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import numpy as np

from solvers.matrix import Array


def _path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}"


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A frozen dataclass of arrays and scalars. A subclass is stored under its `kind`, which no other may have."""

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Model"]]] = {}

    def __init_subclass__(cls) -> None:
        own = vars(cls)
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
        """The score of each row of X. For two classes, above 0 means the positive one."""

    def is_finite(self) -> bool:
        """False if a number that every score depends on is infinite or NaN."""
        return True

    def arrays(self) -> dict[str, Array]:
        """Its fields, as they are stored."""
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """The model whose `arrays` these are."""
        return cls(**{name: array if array.ndim else array.item() for name, array in arrays.items()})
