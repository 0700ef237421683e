"""An uploaded table, and the ways to train on it."""

import os
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from marginlab_client import frames, keywords, uploads
from marginlab_client.connection import MarginlabError
from marginlab_client.resource import Job, Resource
from marginlab_client.results import Comparison, Run, Search
from marginlab_client.settings import TRAINING

Fate = Literal["keep", "delete"]


class Dataset(Job):
    """In each way of training, a keyword that is not one of a run's settings is a parameter of the solver.

    With no solver named, the server uses `auto`.
    """

    plural = "datasets"
    source: pd.DataFrame | None = None

    def train(self, solver: str | None = None, *, wait: bool = True, **settings: Any) -> Run:
        """Train one model. With `wait=False` the run is returned at once, while it is queued."""
        run = Run.create(self.connection, self._request(solver, settings)).trained_on(self.source)
        return run.wait() if wait else run

    def tune(self, solver: str | None = None, *, wait: bool = True, **settings: Any) -> Search:
        """Search the solver's own ranges, or a `grid` such as `{"C": [1, 10]}`."""
        search = Search.create(self.connection, self._request(solver, settings))
        search.source = self.source
        return search.wait() if wait else search

    def cross_validate(self, solver: str | None = None, **settings: Any) -> Search:
        """Score one setting on each fold of the training rows, then train it on them all."""
        return self.tune(solver, grid={}, **settings)

    def try_all(self, *, wait: bool = True, **settings: Any) -> Comparison:
        """Train every solver that suits, at its defaults and on one split."""
        comparison = Comparison.create(self.connection, self._request(None, settings), "all-solvers/")
        return comparison.wait() if wait else comparison

    def wait(self) -> Self:
        """Until it is read. If it cannot be, the error's `dataset` is this one."""
        try:
            return super().wait()
        except MarginlabError as error:
            error.dataset = self
            raise

    def reread(self, **options: Any) -> Self:
        """Read the same upload another way, such as with `decimal=","`."""
        self.fields = self.connection.json("POST", self.path("reread/"), options)
        return self.wait()

    def delete(self, *, runs: Fate = "keep", predictions: Fate = "delete") -> None:
        """Its predictions hold every row, and its runs a sample and the support vectors."""
        self.connection.send("DELETE", self.path(), params={"runs": runs, "predictions": predictions})

    def _request(self, solver: str | None, given: dict[str, Any]) -> dict[str, Any]:
        settings = keywords.as_request(given, TRAINING)
        test = given.get("test_dataset")
        if isinstance(test, Resource | pd.DataFrame | os.PathLike) or (isinstance(test, str) and Path(test).is_file()):
            settings["test_dataset"] = uploads.for_a_model(self.connection, test)
        if settings.get("target") is not None:
            settings["target"] = frames.tidy(settings["target"])
        if settings.get("features") is not None and not isinstance(settings["features"], str):
            settings["features"] = [frames.tidy(name) for name in settings["features"]]
        if solver:
            settings["solver"] = solver
        return settings | {"dataset": self.id}

    def summary(self) -> dict[str, str]:
        """Its size, its suggested target, and the columns that are left out."""
        if self.status != "succeeded":
            return super().summary()
        left_out = ", ".join(
            f"{column['name']} ({column['left_out']})" for column in self.columns if column["left_out"]
        )
        size = {"size": f"{self.rows:,} rows, {len(self.columns):,} columns", "suggested target": self.target}
        return size | ({"left out": left_out} if left_out else {})
