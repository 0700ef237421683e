"""A stream, and the receipts of its batches."""

from typing import Any, Self

from django.db import models

from webapp.models.fields import JSONText
from webapp.models.owned import Owned, Shareable
from webapp.tasks.curve import Curve
from webapp.training.warnings import streams


class Stream(Owned, Shareable):
    """The model lives in this row, so that one transaction applies a batch whole and records its receipt."""

    plural = "streams"

    settings = JSONText()
    model = models.BinaryField(null=True)
    features = JSONText(default=list)
    curve = JSONText()
    batches = models.BigIntegerField(default=0)
    rows = models.BigIntegerField(default=0)
    mistakes = models.BigIntegerField(default=0)
    batch_rows = models.BigIntegerField(default=0)
    """All of its rows but those that it learned under 0.1.0."""
    batch_mistakes = models.BigIntegerField(default=0)
    """Among those, of the model as it stood before each batch."""
    updates = models.BigIntegerField(default=0)
    stored_bytes = models.BigIntegerField(default=0)

    @classmethod
    def light_rows(cls) -> "models.QuerySet[Self]":
        return super().light_rows().defer("model")

    @property
    def accuracy(self) -> float | None:
        return 1 - self.mistakes / self.rows if self.rows else None

    @property
    def batch_accuracy(self) -> float | None:
        return 1 - self.batch_mistakes / self.batch_rows if self.batch_rows else None

    @property
    def baseline(self) -> float | None:
        return Curve.model_validate(self.curve).commonest_share()

    @property
    def warnings(self) -> list[dict[str, Any]]:
        found = streams.find(Curve.model_validate(self.curve), self.batches, self.batch_accuracy)
        return [warning.model_dump() for warning in found]


class Receipt(models.Model):
    """Proof that the batch with this idempotency key has been learned."""

    stream = models.ForeignKey(Stream, models.CASCADE, related_name="receipts")
    key = models.CharField(max_length=64)
    batch = models.BigIntegerField()
    fingerprint = models.CharField(max_length=16)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stream", "key"], name="one_receipt_a_key")]
        indexes = [models.Index(fields=["stream", "batch"])]
