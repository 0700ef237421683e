from functools import cached_property

from django.db import models

from webapp.models.fields import JSONText
from webapp.models.job import Job
from webapp.tables.columns import Column


class Dataset(Job):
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
    assumed = JSONText(null=True)
    preview = JSONText(default=list)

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
    def stored_files(self) -> list[str]:
        return [self.upload_path] + [self.table_path] * self.succeeded

    @cached_property
    def described(self) -> list[Column]:
        return [Column.model_validate(column) for column in self.columns]

    @property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.described}
