"""Reads an upload into a table."""

from webapp.jobs.attempt import Attempt, Done
from webapp.models import Dataset
from webapp.tables import reader
from webapp.tables.formats.source import SheetNeeded
from webapp.tables.options import ReadOptions

READING_SECONDS = 3600
SHOWN_CHARACTERS = 200


def read_dataset(dataset: Dataset, attempt: Attempt) -> Done:
    """Its sheets and first lines are stored at once, since they help most when the reading fails."""
    attempt.workspace.allow(READING_SECONDS)
    attempt.report(0, "Reading the file")
    row = Dataset.objects.filter(pk=dataset.pk, attempt=dataset.attempt)
    try:
        source = attempt.source(dataset, ReadOptions(**dataset.options))
    except SheetNeeded as error:
        row.update(sheets=error.sheets)
        raise
    first_lines = [line[:SHOWN_CHARACTERS] for line in source.first_lines(reader.PREVIEW_ROWS)]
    row.update(sheets=source.sheets, first_lines=first_lines)
    table = attempt.scratch("table.parquet")
    found = reader.read(source, table, attempt.report).description
    attempt.keep(dataset.table_path, table)
    attempt.stored_bytes += dataset.upload_bytes
    columns = [column.model_dump(mode="json") for column in found.columns]

    def save() -> None:
        row.update(
            rows=found.rows,
            width=len(columns),
            target=found.target,
            columns=columns,
            surveyed=True,
            assumed=found.assumed.model_dump(mode="json"),
            preview=found.preview,
        )

    return Done(save, found.notes)
