"""Keeps this machine's Celery workers alive, and runs the watchdog and the sweep beside them."""

import contextlib
import fcntl
import logging
import math
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

import webapp
from solvers.native.threads import CORES
from webapp.jobs import broker, protocol, sweep
from webapp.jobs.watchdog import Watchdog
from webapp.jobs.workspace import Workspace
from webapp.models import Worker

ANNOUNCE_SECONDS = 5
DEFAULT_PROCESSES = max(2, min(4, CORES))
log = logging.getLogger(__name__)


class Supervisor:
    """With no processes, it only sweeps."""

    def __init__(self, processes: int) -> None:
        key = secrets.token_hex(4)
        self.name = f"{socket.gethostname()[:150]} {key}"
        self.folder = settings.SCRATCH / f"supervisor_{key}"
        self.sizes = {broker.TRAINING: processes, broker.READING: sweep.READERS} if processes else {}
        self.workers: dict[str, subprocess.Popen[bytes]] = {}
        self.stopping = threading.Event()
        self._announced_at = -math.inf
        self._announced_ready = False

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stopping.set())
        draft = self.folder.with_name(sweep.NOT_YET_LOCKED + self.folder.name)
        draft.mkdir()
        self._lock = (draft / "lock").open("w")  # held while this process lives, to show that it does
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        draft.rename(self.folder)
        self._keep_workers_alive()
        self._announce()
        seconds_between = {
            Watchdog(self.folder).patrol: 0.25,
            self._announce: 0.5,
            self._sweep: 2,
            sweep.leftovers: 1800,
        }
        for chore, seconds in seconds_between.items():
            threading.Thread(target=self._repeat, args=(chore, seconds), daemon=True).start()
        return self

    def wait(self) -> None:
        """Until SIGINT or SIGTERM."""
        while not self.stopping.wait(1):
            self._keep_workers_alive()

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        failing = False
        while not self.stopping.is_set():
            try:
                chore()
                failing = False
            except Exception as error:
                if not failing:
                    log.warning("%s failed, and will be tried again: %s", chore.__name__.lstrip("_"), error)
                failing = True
                connection.close()
            self.stopping.wait(seconds)

    def _sweep(self) -> None:
        sweep.dead_supervisors()
        sweep.jobs()

    def _announce(self) -> None:
        ready = (self.folder / "ready").exists()
        due = ready != self._announced_ready or time.monotonic() - self._announced_at > ANNOUNCE_SECONDS
        if self.sizes and due:
            state = {"processes": self.sizes[broker.TRAINING], "ready": ready, "seen": timezone.now()}
            Worker.objects.update_or_create(state, name=self.name)
            self._announced_at = time.monotonic()
            self._announced_ready = ready

    def _keep_workers_alive(self) -> None:
        for queue, size in self.sizes.items():
            if worker := self.workers.get(queue):
                if worker.poll() is None:
                    continue
                log.warning("The %s worker ended with status %s, and is started again", queue, worker.returncode)
                _end(worker)
            self.workers[queue] = subprocess.Popen(
                [sys.executable, "-m", "webapp.jobs.celery_worker", queue, str(size), str(self.folder)],
                cwd=Path(webapp.__file__).parent.parent,
                env=os.environ | {"MARGINLAB_HOME": str(settings.HOME), "DJANGO_SETTINGS_MODULE": "webapp.settings"},
                stdin=subprocess.PIPE,
                start_new_session=True,
            )

    def __exit__(self, *_: object) -> None:
        """End the workers, and put their jobs back in the queue."""
        self.stopping.set()
        for worker in self.workers.values():
            _end(worker)
        with contextlib.suppress(DatabaseError):
            for workspace in Workspace.all_in(self.folder):
                protocol.requeue(workspace.job, workspace.attempt)
            Worker.objects.filter(name=self.name).delete()
        shutil.rmtree(self.folder, ignore_errors=True)


def _end(worker: subprocess.Popen[bytes]) -> None:
    """With its pool. The protocol makes a gentler stop needless."""
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies
        os.killpg(worker.pid, signal.SIGKILL)
    worker.communicate()
