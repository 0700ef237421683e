"""Watches the attempts on this machine from outside their processes, where no compiled loop can block it."""

import contextlib
import logging
import time
from pathlib import Path

import psutil
from django.conf import settings

from webapp import files, limits
from webapp.jobs import protocol
from webapp.jobs.desk import Desk

HEARTBEAT_SECONDS = 3
GRACE_SECONDS = 0.7  # for a cancelled job to stop by itself
log = logging.getLogger(__name__)


class Watchdog:
    def __init__(self, office: Path) -> None:
        self.office = office
        self._beaten: dict[Desk, float] = {}
        self._unwanted: dict[Desk, float] = {}

    def patrol(self) -> None:
        desks = Desk.all_in(self.office)
        self._beaten = {desk: self._beaten.get(desk, time.monotonic()) for desk in desks}
        self._unwanted = {desk: since for desk, since in self._unwanted.items() if desk in desks}
        for desk in desks:
            self._inspect(desk)

    def _inspect(self, desk: Desk) -> None:
        memory, now = _private_memory(desk.pid), time.monotonic()
        if memory is None:
            protocol.lose(desk.job, desk.attempt, "crashed")
            self._dismiss(desk)
        elif memory > settings.MAX_JOB_MEMORY_BYTES:
            limit = f"{settings.MAX_JOB_MEMORY_BYTES // limits.MB:,} MB"
            self._stop(desk, "out_of_memory", f"The job needed over {limit} of memory. Use fewer rows or features.")
        elif desk.overdue():
            self._stop(desk, "timed_out", "The job ran far past its time limit without stopping. Try another solver.")
        elif not protocol.running(desk.job, desk.attempt).exists():
            if now - self._unwanted.setdefault(desk, now) > GRACE_SECONDS:
                log.info("job %s: no longer wanted, so its process is ended", desk.job)
                self._dismiss(desk)
        elif now - self._beaten[desk] > HEARTBEAT_SECONDS:
            protocol.beat(desk.job, desk.attempt)
            self._beaten[desk] = now

    def _stop(self, desk: Desk, code: str, message: str) -> None:
        protocol.fail(desk.job, desk.attempt, code, message)
        self._dismiss(desk)

    def _dismiss(self, desk: Desk) -> None:
        """Celery replaces the process."""
        if desk.folder.exists():
            with contextlib.suppress(psutil.NoSuchProcess):
                if (process := psutil.Process(desk.pid)) in psutil.Process().children(recursive=True):
                    process.kill()
            desk.clear()
            if not protocol.has_succeeded(desk.job, desk.attempt):
                files.remove(f"jobs/{desk.job}/{desk.attempt}")


def _private_memory(pid: int) -> int | None:
    """None if the process has ended."""
    try:
        process = psutil.Process(pid)
        memory = process.memory_info()
        return None if process.status() == psutil.STATUS_ZOMBIE else memory.rss - getattr(memory, "shared", 0)
    except psutil.NoSuchProcess:
        return None
