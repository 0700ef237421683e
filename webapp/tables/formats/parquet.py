"""Parquet, by pyarrow."""

import re

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from webapp.errors import Unreadable
from webapp.tables.formats.source import Source, Upload, require_shape

SIGNATURES = (b"PAR1\x15",)
BLOCK_CELLS = 200_000
PANDAS_INDEX = re.compile(r"^__index_level_\d+__$")


def convert(upload: Upload) -> Source:
    """Its columns are typed by the same rules as those of a CSV."""
    path = upload.scratch / "rows.csv"
    try:
        with pq.ParquetFile(upload.path, pre_buffer=False) as stored, path.open("wb") as out:
            schema = stored.schema_arrow
            metadata = stored.metadata
            require_shape(metadata.num_rows, len(schema))
            upload.require_size(sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups)))
            names = [PANDAS_INDEX.sub("index", name) for name in schema.names]
            with pyarrow.csv.CSVWriter(out, pa.schema((name, pa.string()) for name in names)) as writer:
                for batch in stored.iter_batches(min(4096, BLOCK_CELLS // len(schema))):
                    writer.write(pa.record_batch(list(map(_as_text, batch.columns)), names))
                    upload.require_size(out.tell())
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise  # the disk's fault, not the file's
        raise Unreadable("The Parquet file is damaged or cut short. Save it again, or upload CSV.") from None
    true_numbers = frozenset(
        at for at, kind in enumerate(schema.types) if pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )
    return Source(path, upload.as_named_csv(), "parquet", true_numbers=true_numbers)


def _as_text(values: pa.Array) -> pa.Array:
    try:
        return values.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and raw bytes
        return pa.array([None if value is None else str(value) for value in values.to_pylist()], pa.string())
