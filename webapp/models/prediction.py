"""A prediction."""

from django.db import models

from webapp.models.dataset import Dataset
from webapp.models.fields import JSONText
from webapp.models.job import Job
from webapp.models.run import Run


class Prediction(Job):
    """The job of predicting every row of a dataset. Its download outlives the run."""

    plural = "predictions"

    model_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="predictions")
    source = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    options = JSONText(default=dict)
    """Its `FileOptions`, with the run's saved cut as it stood at the start."""
    score = JSONText(null=True)
    """A `FileScore`, if the file has labels."""
    doubts = JSONText(default=list)
    """Those of its notes that are reasons not to trust the answers."""
    counts = JSONText(default=list)
    """Pairs of a class and the rows predicted as it."""
    preview = JSONText(default=list)
    """Column names, then the first rows."""
    written = JSONText(null=True)
    """The download's dialect; null for plain CSV in UTF-8."""

    @property
    def stored_files(self) -> list[str]:
        return [self.csv_path] if self.succeeded else []

    @property
    def csv_path(self) -> str:
        return self.output("predictions.csv")
