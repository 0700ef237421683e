"""One attempt at a job, as the code that does the work sees it."""

import contextlib
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from solvers.native import threads
from webapp import files
from webapp.errors import UserError, WrongState, quoted
from webapp.jobs import desk, protocol
from webapp.jobs.desk import Desk
from webapp.models import Dataset, Job
from webapp.tables import formats, reader
from webapp.tables.formats.source import Source
from webapp.tables.options import ReadOptions
from webapp.tables.plans import Plan
from webapp.tables.table import Table

REPORT_SECONDS = 0.25
GONE = "What this job works on was deleted or changed before it began. Start it again."
Input = TypeVar("Input", bound=Job)


class Unwanted(BaseException):
    """The job was cancelled, deleted or given to another attempt. A plugin's `except Exception` lets this through."""


@dataclass
class Done:
    own: dict[str, Any] = field(default_factory=dict)
    """Fields of the job's own kind."""
    notes: list[str] = field(default_factory=list)
    live: Any = None
    follow_up: Callable[[], dict[str, Any]] = dict
    """Runs in the transaction that finishes the job, and gives more of its own fields."""


class Attempt:
    def __init__(self, place: Desk, cleanup: contextlib.ExitStack) -> None:
        self.desk, self.stored_bytes, self._cleanup = place, 0, cleanup
        self._stage, self._reported, self._lock = "", time.monotonic(), threading.Lock()
        self._live: Callable[[], Any] | None = None
        threads.share_cores(desk.jobs_on_this_machine())

    def report(self, share: float, stage: str = "", live: Any = None) -> None:
        """Cheap to call often, from any thread."""
        self._stage, self._live = stage or self._stage, live or self._live
        if time.monotonic() - self._reported < REPORT_SECONDS or not self._lock.acquire(blocking=False):
            return
        try:
            threads.share_cores(desk.jobs_on_this_machine())
            shown = {"progress": share, "stage": self._stage} | ({"live": self._live()} if self._live else {})
            if not protocol.beat(self.desk.job, self.desk.attempt, **shown):
                raise Unwanted
        except DatabaseError:
            connection.close()  # the work goes on while the database restarts
        finally:
            self._reported = time.monotonic()
            self._lock.release()

    def scratch(self, name: str) -> Path:
        return self.desk.folder / name

    def keep(self, name: str, content: Path | bytes) -> None:
        if isinstance(content, bytes):
            (source := self.scratch("output")).write_bytes(content)
            content = source
        self.stored_bytes += files.keep(name, content)

    def local_copy(self, name: str) -> Path:
        return self._cleanup.enter_context(files.local_copy(name, self.desk.folder))

    def table(self, dataset: Dataset | None) -> Table:
        """A dataset's stored table."""
        dataset = needed(dataset)
        return Table(str(self.local_copy(dataset.table_path)), dataset.described, dataset.rows_key)

    def source(self, dataset: Dataset, options: ReadOptions, needed: Collection[str] = ()) -> Source:
        """A dataset's upload, unpacked and decoded."""
        upload = self.local_copy(dataset.upload_path)
        return formats.open_upload(upload, options, settings.MAX_UPLOAD_BYTES, self.desk.folder, needed)

    def read_like(self, dataset: Dataset | None, known: Mapping[str, Plan]) -> tuple[Table, reader.Reading]:
        """Read some columns of a test or prediction file again, by the rules of the training file."""
        if dataset is None or not dataset.has_rows:
            raise WrongState(GONE)
        path = self.scratch("like.parquet")
        with about(dataset):
            reading = reader.read(
                self.source(dataset, dataset.options_as_read, known), path, lambda share: self.report(0), known
            )
        return Table(str(path), reading.description.columns, dataset.rows_key), reading

    def allow_training(self, time_limit: float, table: Table) -> None:
        """Past its own limit a solver has as long again to wind up, and encoding and scoring grow with the table."""
        self.desk.allow(2 * time_limit + 20 + table.rows * (1 / 2000 + len(table.columns) / 1e6))


@contextlib.contextmanager
def about(dataset: Dataset) -> Iterator[None]:
    """Names the file in a refusal, for a job that uses more than one."""
    try:
        yield
    except UserError as error:
        error.message = f"In {quoted(dataset.name)}: {error.message}"
        raise


def needed(job: Input | None) -> Input:
    """The finished job that this one works on."""
    if job is None or not job.succeeded:
        raise WrongState(GONE)
    return job
