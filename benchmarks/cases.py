"""The data: generated, or public sets from a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from solvers import Array

Shape = tuple[int, int] | tuple[int, int, int] | tuple[int, int, int, float]
"""Rows, features, then perhaps classes and the share of cells that are 1 rather than 0."""
Case = tuple[Shape | str, dict[str, Any]]


@dataclass(frozen=True)
class Source:
    folder: Path | None
    seed: int
    only: str

    def each(self, generated: list[Case], public: list[Case]) -> Iterator[tuple[str, Array, Array, dict[str, Any]]]:
        for origin, parameters in public if self.folder else generated:
            name = origin if isinstance(origin, str) else "sparse" if len(origin) == 4 else "generated"
            settings = "".join(f", {key} {value}" for key, value in parameters.items())
            if self.only in f"{name}{origin}{settings}":
                X, y = self.public(origin) if isinstance(origin, str) else self.generated(*origin)
                classes = f", {y.max() + 1} classes" if y.max() > 1 else ""
                yield f"{name} {len(X):,} × {X.shape[1]}{classes}{settings}", X, y, parameters

    def generated(self, rows: int, features: int, classes: int = 2, density: float = 1) -> tuple[Array, Array]:
        X, y = make_classification(
            rows,
            features,
            n_informative=min(features, max(8, features // 4), 40),
            n_redundant=0,
            n_classes=classes,
            flip_y=0.03,
            random_state=self.seed,
        )
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        return np.ascontiguousarray(X if density == 1 else np.quantile(X, 1 - density) < X, float), y

    def public(self, name: str) -> tuple[Array, Array]:
        """Shuffled, with numbers standardised and indicators left as they are."""
        assert self.folder
        table = pd.read_csv(self.folder / f"{name}.csv.gz").sample(frac=1, random_state=self.seed)
        X = pd.get_dummies(table.iloc[:, :-1]).to_numpy(float, copy=True)
        numbers = ~np.isin(X, (0, 1)).all(axis=0)
        X[:, numbers] = (X[:, numbers] - X[:, numbers].mean(axis=0)) / np.maximum(X[:, numbers].std(axis=0), 1e-12)
        return np.ascontiguousarray(X), np.unique(table.iloc[:, -1], return_inverse=True)[1]

    def frame(self, rows: int, features: int, decimals: int = 4) -> pd.DataFrame:
        X, y = self.generated(rows, features)
        return pd.DataFrame(X.round(decimals)).add_prefix("x").assign(label=np.array(["no", "yes"])[y])
