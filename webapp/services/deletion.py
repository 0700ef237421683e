"""Deleting an item, and with a dataset whatever else holds its rows."""

from dataclasses import dataclass
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from pydantic import Field

from webapp.errors import validated
from webapp.jobs import protocol
from webapp.models import Dataset, Job, Owned, Prediction, Run, Search
from webapp.schemas.base import Request
from webapp.services import permissions
from webapp.services.permissions import Action
from webapp.storage import files


class Choices(Request):
    """What becomes of the work done on a dataset."""

    runs: Literal["keep", "delete"] = Field(
        "keep", description="Its runs and searches. A run holds its support vectors and a sample of the rows."
    )
    predictions: Literal["keep", "delete"] = Field("delete", description="Each holds a copy of every row.")


@dataclass(frozen=True)
class Dependents:
    """The jobs that read a dataset, to train, test or predict."""

    runs: QuerySet[Run]
    searches: QuerySet[Search]
    predictions: QuerySet[Prediction]

    def all(self) -> list[QuerySet[Any]]:
        """One query for each kind of job."""
        return [self.runs, self.searches, self.predictions]


def dependents(dataset: Dataset) -> Dependents:
    """The jobs that read the dataset, in any state."""
    reads = Q(dataset=dataset) | Q(test_dataset=dataset)
    return Dependents(
        Run.objects.filter(reads), Search.objects.filter(reads), Prediction.objects.filter(source=dataset)
    )


def delete(user: User, item: Owned, values: Any = None) -> None:
    """Delete an item with its files. For a dataset, `values` are `Choices`, and work in progress on it is cancelled."""
    permissions.require(user, Action.DELETE, item)
    doomed = [item]
    with transaction.atomic():
        if isinstance(item, Dataset):
            doomed = [*_release(item, validated(Choices, values or {})), item]
        folders = [each.folder for each in doomed if isinstance(each, Job)]
        for each in doomed:
            each.delete()
    for folder in folders:
        files.remove(folder)


def _release(dataset: Dataset, choices: Choices) -> list[Job]:
    """Cancel what is reading the dataset. Returns the jobs that are to be deleted with it."""
    found = dependents(dataset)
    for jobs in found.all():
        protocol.cancel(jobs)
    doomed: list[Job] = []
    if choices.predictions == "delete":
        doomed += found.predictions
    if choices.runs == "delete":
        doomed += [*found.searches, *found.runs]
    return doomed
