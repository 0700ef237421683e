"""Celery's prefork pool, made to survive the death of an idle process."""

import fcntl
import tempfile

from billiard.pool import Pool
from celery.concurrency.prefork import TaskPool


class _ProcessLock:
    """Released by the system when its holder dies, unlike a semaphore."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  (held for the life of the pool)

    def __enter__(self) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN)


class _SturdyPool(Pool):  # type: ignore[misc]
    def _setup_queues(self) -> None:
        super()._setup_queues()
        self._inqueue._rlock, self._outqueue._wlock = _ProcessLock(), _ProcessLock()


class Prefork(TaskPool):  # type: ignore[misc]
    """On the embedded broker, idle processes wait on one pipe, and the first holds its lock while it waits."""

    BlockingPool = _SturdyPool
