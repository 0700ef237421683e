"""A search, and its folds."""

from functools import cached_property
from typing import Any

from django.db import models

from webapp.models.fields import JSONText
from webapp.models.job import Job, Status
from webapp.models.run import Run, Training
from webapp.tuning.scores import FoldScores, Grid, GridPoint, summarise

FOLDS = "parts__fold"
"""What to prefetch for `Search.folds`."""


class Search(Training):
    """Its parts are its folds. Once they end, its own work is to choose the best point and queue the refit."""

    plural = "searches"

    best = JSONText(null=True)
    """A `GridPoint`."""
    widened = JSONText(default=list)
    """The grid of each round after the first."""
    refit = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="searches")

    @property
    def warnings(self) -> list[dict[str, Any]]:
        """Its refit's, since what flatters that flatters the folds too."""
        return self.refit.warnings if self.refit else []

    @cached_property
    def folds(self) -> list["Fold"]:
        models.prefetch_related_objects([self], FOLDS)
        return sorted((part.fold for part in self.parts.all()), key=lambda fold: fold.number)

    @property
    def shown_status(self) -> str:
        begun = self.status == Status.QUEUED and any(fold.status != Status.QUEUED for fold in self.folds)
        return Status.RUNNING if begun else self.status

    @property
    def shown_progress(self) -> float:
        return sum(fold.progress for fold in self.folds) / len(self.folds) if self.active else self.progress

    @cached_property
    def fold_scores(self) -> list[FoldScores]:
        """Of the folds that have begun, as far as they have got."""
        found = (fold.result or fold.live for fold in self.folds)  # a later round shows once the fold has done it
        return [FoldScores.model_validate(each) for each in found if each]

    @property
    def grid(self) -> Grid | None:
        """The user's, or the solver's own once a fold has fitted it to the data; as far as it has been widened."""
        if self.widened:
            return dict(self.widened[-1])
        given: Grid | None = self.settings["grid"]
        return self.fold_scores[0].grid if self.fold_scores else given

    @property
    def scores(self) -> list[GridPoint]:
        """So far."""
        return [] if self.grid is None else summarise(self.grid, self.fold_scores)


class Fold(Job):
    """Scores every point of its search's grid on one fold."""

    plural = "folds"

    number = models.PositiveSmallIntegerField()
    result = JSONText(null=True)
    """Its `FoldScores`, once it has succeeded."""
