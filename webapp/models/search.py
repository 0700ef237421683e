from functools import cached_property
from typing import Any

from django.db import models

from webapp.models.fields import JSONText
from webapp.models.job import Job, Status
from webapp.models.run import Run, Training
from webapp.training import search


class Search(Training):
    """Its parts are its folds. Once they end, its own work is to choose the best point and queue the refit."""

    plural = "searches"

    best = JSONText(null=True)
    refit = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="searches")

    @cached_property
    def folds(self) -> list[Job]:
        return sorted(self.parts.all(), key=lambda fold: fold.created)

    @property
    def shown_status(self) -> str:
        begun = self.status == Status.QUEUED and any(fold.status != Status.QUEUED for fold in self.folds)
        return Status.RUNNING if begun else self.status

    @property
    def shown_progress(self) -> float:
        return sum(fold.progress for fold in self.folds) / len(self.folds) if self.active else self.progress

    @property
    def grid(self) -> dict[str, list[Any]] | None:
        """The user's, or the solver's own once a fold has fitted it to the data."""
        found: dict[str, list[Any]] | None = self.settings["grid"]
        return next((fold.live["grid"] for fold in self.folds if fold.live), found)

    @property
    def scores(self) -> list[dict[str, Any]]:
        return (
            [] if self.grid is None else search.summarise(self.grid, [f.live["scores"] for f in self.folds if f.live])
        )


class Fold(Job):
    plural = "folds"

    number = models.PositiveSmallIntegerField()
