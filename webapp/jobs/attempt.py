"""One attempt at a job, as the code that does the work sees it."""

import contextlib
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from solvers.native import threads
from webapp.errors import UserError, WrongState, quoted
from webapp.jobs import protocol
from webapp.jobs.workspace import Workspace, jobs_on_this_machine
from webapp.models import Dataset, Job
from webapp.storage import files
from webapp.tables import formats, reader
from webapp.tables.columns.plans import Plan
from webapp.tables.formats.source import Source
from webapp.tables.options import ReadOptions
from webapp.tables.table import Table
from webapp.training.progress import Live

REPORT_SECONDS = 0.25
SPARE_SECONDS = 20
SLOWEST_ROWS_A_SECOND = 2000
SLOWEST_CELLS_A_SECOND = 1e6
GONE = "What this job works on was deleted or changed before it began. Start it again."
Input = TypeVar("Input", bound=Job)


class Unwanted(BaseException):
    """The job was cancelled, deleted or given to another attempt. A plugin's `except Exception` lets this through."""


@dataclass(frozen=True)
class Done:
    """The work of a job, ready to be committed."""

    save: Callable[[], None]
    """Writes the fields of the job's own kind. It runs in the transaction that finishes the job, so it does no more."""
    notes: list[str] = field(default_factory=list)


class Attempt:
    """Reports progress, reads inputs and stores outputs. `cleanup` releases what it opens."""

    def __init__(self, workspace: Workspace, cleanup: contextlib.ExitStack) -> None:
        self.workspace = workspace
        self.stored_bytes = 0
        self._cleanup = cleanup
        self._stage = ""
        self._reported = time.monotonic()
        self._lock = threading.Lock()
        self._live: Live | None = None
        threads.share_cores(jobs_on_this_machine())

    def report(self, share: float, stage: str = "", live: Live | None = None) -> None:
        """Cheap to call often, from any thread."""
        self._stage = stage or self._stage
        self._live = live or self._live
        if time.monotonic() - self._reported < REPORT_SECONDS or not self._lock.acquire(blocking=False):
            return
        try:
            threads.share_cores(jobs_on_this_machine())
            so_far = {"live": self._live().model_dump(mode="json")} if self._live else {}
            if not protocol.beat(
                self.workspace.job, self.workspace.attempt, progress=share, stage=self._stage, **so_far
            ):
                raise Unwanted
        except DatabaseError:
            connection.close()  # the work goes on while the database restarts
        finally:
            self._reported = time.monotonic()
            self._lock.release()

    def scratch(self, name: str) -> Path:
        """A path for a working file, which goes when the attempt ends."""
        return self.workspace.folder / name

    def keep(self, name: str, content: Path | bytes) -> None:
        """Store an output under `name`, and count it among the job's bytes."""
        if isinstance(content, bytes):
            (source := self.scratch("output")).write_bytes(content)
            content = source
        self.stored_bytes += files.keep(name, content)

    def local_copy(self, name: str) -> Path:
        """The path of a stored file, good until the attempt ends."""
        return self._cleanup.enter_context(files.local_copy(name, self.workspace.folder))

    def table(self, dataset: Dataset | None) -> Table:
        """A dataset's stored table."""
        dataset = needed(dataset)
        return Table(str(self.local_copy(dataset.table_path)), dataset.described, dataset.rows_key)

    def source(self, dataset: Dataset, options: ReadOptions, needed: Collection[str] = ()) -> Source:
        """A dataset's upload, unpacked and decoded."""
        upload = self.local_copy(dataset.upload_path)
        return formats.open_upload(upload, options, settings.MAX_UPLOAD_BYTES, self.workspace.folder, needed)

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
        around_training = table.rows / SLOWEST_ROWS_A_SECOND + table.rows * len(table.columns) / SLOWEST_CELLS_A_SECOND
        self.workspace.allow(2 * time_limit + SPARE_SECONDS + around_training)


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
