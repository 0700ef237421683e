"""Celery's prefork pool, made to survive the death of an idle process."""

import fcntl
import tempfile
import uuid
from pathlib import Path

from billiard.pool import Pool
from celery.concurrency.prefork import TaskPool


class _ProcessLock:
    """Released by the system when its holder dies, unlike a semaphore. A spawned process opens it again by name."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path or Path(tempfile.gettempdir(), f"{uuid.uuid4().hex}.lock")
        self._file = self._path.open("a")

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self._path,)

    def __enter__(self) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN)


class _SturdyPool(Pool):  # type: ignore[misc]
    def _setup_queues(self) -> None:
        super()._setup_queues()
        self._inqueue._rlock = _ProcessLock()
        self._outqueue._wlock = _ProcessLock()


class Prefork(TaskPool):  # type: ignore[misc]
    """On the embedded broker, idle processes wait on one pipe, and the first holds its lock while it waits."""

    BlockingPool = _SturdyPool
