"""Watches the attempts on this machine from outside their processes, where no compiled loop can block it."""

import contextlib
import logging
import time
from pathlib import Path

import psutil
from django.conf import settings

from webapp import limits
from webapp.jobs import protocol
from webapp.jobs.workspace import Workspace
from webapp.storage import files

HEARTBEAT_SECONDS = 3
GRACE_SECONDS = 0.7  # for a cancelled job to stop by itself
log = logging.getLogger(__name__)


class Watchdog:
    """Sends the heartbeats of one supervisor's jobs, and ends any that is unwanted, overdue or too large."""

    def __init__(self, supervisor_folder: Path) -> None:
        self.supervisor_folder = supervisor_folder
        self._beaten: dict[Workspace, float] = {}
        self._unwanted: dict[Workspace, float] = {}

    def patrol(self) -> None:
        """Look once at every attempt."""
        workspaces = Workspace.all_in(self.supervisor_folder)
        self._beaten = {workspace: self._beaten.get(workspace, time.monotonic()) for workspace in workspaces}
        self._unwanted = {workspace: since for workspace, since in self._unwanted.items() if workspace in workspaces}
        for workspace in workspaces:
            self._inspect(workspace)

    def _inspect(self, workspace: Workspace) -> None:
        memory = _private_memory(workspace.pid)
        now = time.monotonic()
        if memory is None:
            protocol.lose(workspace.job, workspace.attempt, "crashed")
            self._dismiss(workspace)
        elif memory > settings.MAX_JOB_MEMORY_BYTES:
            limit = f"{settings.MAX_JOB_MEMORY_BYTES // limits.MB:,} MB"
            self._stop(
                workspace, "out_of_memory", f"The job needed over {limit} of memory. Use fewer rows or features."
            )
        elif workspace.overdue():
            self._stop(
                workspace, "timed_out", "The job ran far past its time limit without stopping. Try another solver."
            )
        elif not protocol.running(workspace.job, workspace.attempt).exists():
            if now - self._unwanted.setdefault(workspace, now) > GRACE_SECONDS:
                log.info("job %s: no longer wanted, so its process is ended", workspace.job)
                self._dismiss(workspace)
        elif now - self._beaten[workspace] > HEARTBEAT_SECONDS:
            protocol.beat(workspace.job, workspace.attempt)
            self._beaten[workspace] = now

    def _stop(self, workspace: Workspace, code: str, message: str) -> None:
        protocol.fail(workspace.job, workspace.attempt, code, message)
        self._dismiss(workspace)

    def _dismiss(self, workspace: Workspace) -> None:
        """Celery replaces the process."""
        if workspace.folder.exists():
            with contextlib.suppress(psutil.NoSuchProcess):
                if (process := psutil.Process(workspace.pid)) in psutil.Process().children(recursive=True):
                    process.kill()
            workspace.clear()
            if not protocol.has_succeeded(workspace.job, workspace.attempt):
                files.remove(f"jobs/{workspace.job}/{workspace.attempt}")


def _private_memory(pid: int) -> int | None:
    """None if the process has ended."""
    try:
        process = psutil.Process(pid)
        memory = process.memory_info()
        return None if process.status() == psutil.STATUS_ZOMBIE else memory.rss - getattr(memory, "shared", 0)
    except psutil.NoSuchProcess:
        return None
