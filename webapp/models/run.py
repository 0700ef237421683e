"""A run."""

from typing import Any

from django.db import models

from webapp.models.dataset import Dataset
from webapp.models.fields import JSONText
from webapp.models.job import Job
from webapp.models.owned import Shareable


class Training(Job):
    """A finished run or search needs its datasets no longer, and outlives them."""

    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    test_dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    solver = models.CharField(max_length=100)
    settings = JSONText()

    class Meta:
        abstract = True


class Run(Training, Shareable):
    """The job of training one model. Its model and evidence are files."""

    plural = "runs"

    parameters = JSONText(null=True)
    """With the defaults that depend on the data filled in."""
    result = JSONText(null=True)
    accuracy = models.FloatField(null=True)
    """On the test rows; a column of its own, to sort by."""
    figures = JSONText(default=list)

    @property
    def model_path(self) -> str:
        return self.output("model.npz")

    @property
    def evidence_path(self) -> str:
        return self.output("evidence.npz")

    @property
    def stored_files(self) -> list[str]:
        return [self.model_path, self.evidence_path] if self.succeeded else []

    @property
    def score(self) -> dict[str, Any] | None:
        """On the test rows, or with none on the training rows."""
        return dict(self.result["test"] or self.result["train"]) if self.result else None

    @property
    def stopped_early(self) -> bool:
        return self.result is not None and self.result.get("converged") is False

    @property
    def resolved(self) -> dict[str, Any]:
        return dict(self.settings) | {"parameters": self.parameters or self.settings["parameters"]}
