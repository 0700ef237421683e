from functools import cached_property
from typing import Any

from django.db import models

from webapp.models.job import Job, Status
from webapp.models.run import Run, Training
from webapp.training import search


class Search(Training):
    """Its parts are its folds. Once they end, its own work is to choose the best point and queue the refit."""

    plural = "searches"

    best = models.JSONField(null=True)
    refit = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="searches")

    @cached_property
    def folds(self) -> list[Job]:
        return list(self.parts.all())

    @property
    def shown_status(self) -> str:
        begun = self.status == Status.QUEUED and any(fold.status != Status.QUEUED for fold in self.folds)
        return Status.RUNNING if begun else self.status

    @property
    def shown_progress(self) -> float:
        return sum(fold.progress for fold in self.folds) / len(self.folds) if self.active else self.progress

    @property
    def scores(self) -> list[dict[str, Any]]:
        return search.summarise(self.settings["grid"], [fold.live["scores"] for fold in self.folds if fold.live])


class Fold(Job):
    plural = "folds"

    number = models.PositiveSmallIntegerField()
