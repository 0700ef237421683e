"""Uploading a file, and reading it again another way."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from webapp import limits
from webapp.errors import TooLarge, UserError, WrongState, quoted, validated
from webapp.jobs import protocol
from webapp.models import Dataset, Job
from webapp.models.job import ACTIVE
from webapp.schemas.base import LONGEST_NAME
from webapp.services import deletion, jobs, permissions, quotas
from webapp.services.naming import Labels
from webapp.services.permissions import Action
from webapp.storage import files
from webapp.tables import structure
from webapp.tables.options import ReadOptions
from webapp.tables.table import Table

OF_CELLS = dict.fromkeys(("types", "missing_in"))
"""Options that correct one column, and leave the rows as they are."""


def too_large() -> TooLarge:
    """The refusal of an upload, whether the web server or the service meets it first."""
    limit = settings.MAX_UPLOAD_BYTES // limits.MB
    return TooLarge(f"The file is over the limit of {limit:,} MB. Upload fewer rows.", field="file")


def upload(user: User, file: "File[Any] | None", values: dict[str, Any]) -> Dataset:
    """Store a file and queue its reading. `values` are its `name` and any `ReadOptions`."""
    if file is None:
        raise UserError("Attach a table, in the field called file.", field="file")
    labels = validated(Labels, {"name": values.get("name") or (file.name or "dataset")[:LONGEST_NAME]})
    options = validated(ReadOptions, {name: value for name, value in values.items() if name != "name"})
    if not file.size:
        raise UserError("The file is empty. Upload a table with one row for each example.", field="file")
    if file.size > settings.MAX_UPLOAD_BYTES:
        raise too_large()
    quotas.check_room(user, more_bytes=file.size)
    dataset = Dataset(owner=user, name=labels.name or "", upload_bytes=file.size, stored_bytes=file.size)
    dataset.options = options.model_dump(mode="json", exclude_defaults=True)
    try:
        default_storage.save(dataset.upload_path, file)
        dataset.save(force_insert=(Job,))
    except BaseException:
        files.remove(dataset.folder)
        raise
    protocol.submit(dataset)
    return dataset


def reread(user: User, dataset: Dataset, changes: Any) -> Dataset:
    """`changes` go on top of the options given before; null puts one back to its default."""
    permissions.require(user, Action.EDIT, dataset)
    options = validated(ReadOptions, _merged(dataset.options, changes)).model_dump(mode="json", exclude_defaults=True)
    quotas.check_room(dataset.owner)
    same_rows = options | OF_CELLS == dataset.options | OF_CELLS
    revision = dataset.revision if same_rows else dataset.revision + 1
    earlier = f"{dataset.folder}/{dataset.attempt}"
    with transaction.atomic():
        if any(each.filter(status__in=ACTIVE).exists() for each in deletion.dependents(dataset).all()):
            raise WrongState("A job is using this dataset. Wait for it or cancel it, then change how the file is read.")
        blank: dict[str, Any] = {"error": None, "notes": [], "losses": 0, "stored_bytes": dataset.upload_bytes}
        Job.objects.filter(pk=dataset.pk).update(**protocol.fresh_attempt(), **blank)
        Dataset.objects.filter(pk=dataset.pk).update(
            options=options,
            revision=revision,
            rows=None,
            width=None,
            target=None,
            columns=[],
            preview=[],
            first_lines=[],
        )
        protocol.submit(dataset)
    files.remove(earlier)
    return Dataset.objects.get(pk=dataset.pk)


def _merged(options: dict[str, Any], changes: Any) -> Any:
    """What is not an object, or not an option, is left for validation to refuse."""
    if not isinstance(changes, dict):
        return changes
    reset = {name for name, value in changes.items() if value is None and name in ReadOptions.model_fields}
    return {name: value for name, value in (options | changes).items() if name not in reset}


def surveyed(dataset: Dataset) -> Dataset:
    """The finished dataset, with its groups and times known."""
    if not jobs.finished(dataset).surveyed:
        with files.local_copy(dataset.table_path, settings.SCRATCH) as path:
            structure.survey(Table(str(path), dataset.described))
        columns = [column.model_dump(mode="json") for column in dataset.described]
        Dataset.objects.filter(pk=dataset.pk, attempt=dataset.attempt).update(columns=columns, surveyed=True)
    return dataset


def with_rows(dataset: Dataset) -> Dataset:
    """The dataset, if it can be a test or prediction file."""
    if dataset.has_rows:
        return dataset
    if dataset.error:
        raise WrongState(f"{quoted(dataset.name)} could not be read. {dataset.error['message']}")
    return jobs.finished(dataset)
