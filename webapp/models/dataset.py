"""A dataset."""

from functools import cached_property

from django.db import models

from webapp.models.fields import JSONText
from webapp.models.job import Job
from webapp.tables.columns.column import Column
from webapp.tables.options import LIBSVM, ReadOptions
from webapp.tables.reader import Assumed


class Dataset(Job):
    """An upload, and the job of reading it. The fields from `rows` on are what the last reading found."""

    plural = "datasets"

    # Renamed from its default, which would clash with the `dataset` of a run.
    job_ptr = models.OneToOneField(Job, models.CASCADE, parent_link=True, primary_key=True, related_name="as_dataset")
    options = JSONText(default=dict)
    revision = models.PositiveIntegerField(default=0)
    """Counts the re-readings that may have changed the rows."""
    upload_bytes = models.BigIntegerField(default=0)
    rows = models.BigIntegerField(null=True)
    width = models.IntegerField(null=True)
    target = models.TextField(null=True)
    columns = JSONText(default=list)
    surveyed = models.BooleanField(default=False)
    """Whether its columns say which are groups and times. Those that 0.1.0 read are surveyed on first use."""
    assumed = JSONText(null=True)
    preview = JSONText(default=list)
    sheets = JSONText(default=list)
    first_lines = JSONText(default=list)
    """The start of the file as text, to help with one that could not be read."""

    @property
    def upload_path(self) -> str:
        return f"{self.folder}/upload"

    @property
    def table_path(self) -> str:
        return self.output("table.parquet")

    @property
    def rows_key(self) -> str:
        """Equal only where a row number means the same row."""
        return f"{self.pk} {self.revision}" if self.revision else str(self.pk)

    @property
    def has_rows(self) -> bool:
        """Whether it can be a test or prediction file, whose types come from the model."""
        if self.succeeded:
            return True
        faults = (self.error or {}).get("fields", {})
        return bool(faults) and all(name == "decimal" or name.startswith("types.") for name in faults)

    @property
    def names_its_columns(self) -> bool:
        """Whether a column that is not among those described is absent. A LIBSVM file leaves out columns of zeros."""
        return self.succeeded and Assumed.model_validate(self.assumed).delimiter != LIBSVM

    @property
    def options_as_read(self) -> ReadOptions:
        """With what was guessed filled in, so that another reading finds the rows and names that its page shows."""
        if not self.succeeded:
            return ReadOptions(**self.options)
        guessed = Assumed.model_validate(self.assumed).model_dump(exclude={"format", "decimal"})
        return ReadOptions(**guessed | self.options)

    @property
    def stored_files(self) -> list[str]:
        return [self.upload_path, self.table_path] if self.succeeded else [self.upload_path]

    @cached_property
    def described(self) -> list[Column]:
        return [Column.model_validate(column) for column in self.columns]

    @property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.described}
