"""A run."""

from typing import Any, Self

from django.db import models

from webapp.models.dataset import Dataset
from webapp.models.fields import JSONText
from webapp.models.job import Job, Status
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
    score = models.FloatField(null=True)
    """The accuracy and the headline on the test rows have columns of their own, to sort by. A loss is negated."""
    blocks = JSONText(null=True)
    """Its `Blocks`, for a leaderboard's paired tests."""
    figures = JSONText(default=list)
    cut = JSONText(null=True)
    """The `threshold` that its owner saved, with the `choice` that it came from."""

    @classmethod
    def light_rows(cls) -> "models.QuerySet[Self]":
        return super().light_rows().defer("blocks", "live")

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
    def ready_figures(self) -> list[str]:
        """The boundary is ready before the run has finished."""
        return list(self.figures) if self.status in (Status.RUNNING, Status.SUCCEEDED) else []

    @property
    def threshold(self) -> float | None:
        """The saved one."""
        return float(self.cut["threshold"]) if self.cut else None

    @property
    def metric(self) -> str:
        """That of its headline."""
        return str(self.result["headline"]["metric"] if self.result else self.settings["metric"])

    def measured(self, metric: str) -> float | None:
        """On the test rows, or with none on the training rows."""
        value: float | None = (self.result["test"] or self.result["train"]).get(metric) if self.result else None
        return value

    @property
    def warnings(self) -> list[dict[str, Any]]:
        return list(self.result["warnings"]) if self.result else []

    @property
    def stopped_early(self) -> bool:
        return self.result is not None and self.result.get("converged") is False

    @property
    def resolved(self) -> dict[str, Any]:
        return dict(self.settings) | {"parameters": self.parameters or self.settings["parameters"]}
