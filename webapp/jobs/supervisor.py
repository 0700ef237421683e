"""Keeps this machine's Celery workers alive, and runs the watchdog and the sweep beside them."""

import contextlib
import fcntl
import logging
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
from webapp.jobs.desk import Desk
from webapp.jobs.watchdog import Watchdog
from webapp.models import Worker

DEFAULT_PROCESSES = max(2, min(4, CORES))
log = logging.getLogger(__name__)


class Supervisor:
    """With no processes, it only sweeps."""

    def __init__(self, processes: int) -> None:
        key = secrets.token_hex(4)
        self.name, self.office = f"{socket.gethostname()[:150]} {key}", settings.SCRATCH / f"office_{key}"
        self.sizes = {broker.TRAINING: processes, broker.READING: sweep.READERS} if processes else {}
        self.workers: dict[str, subprocess.Popen[bytes]] = {}
        self.stopping, self._announced = threading.Event(), (-1e9, False)

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stopping.set())
        draft = self.office.with_name(f"new_{self.office.name}")
        draft.mkdir()
        self._lock = (draft / "lock").open("w")  # held while this process lives, to show that it does
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        draft.rename(self.office)
        self._keep_workers_alive()
        self._announce()
        for chore in (
            (Watchdog(self.office).patrol, 0.25),
            (self._announce, 0.5),
            (self._sweep, 2),
            (sweep.leftovers, 1800),
        ):
            threading.Thread(target=self._repeat, args=chore, daemon=True).start()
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
        sweep.dead_offices()
        sweep.jobs()

    def _announce(self) -> None:
        ready, (last, was_ready) = (self.office / "ready").exists(), self._announced
        if self.sizes and (ready != was_ready or time.monotonic() - last > 5):
            state = {"processes": self.sizes[broker.TRAINING], "ready": ready, "seen": timezone.now()}
            Worker.objects.update_or_create(state, name=self.name)
            self._announced = time.monotonic(), ready

    def _keep_workers_alive(self) -> None:
        for lane, size in self.sizes.items():
            if worker := self.workers.get(lane):
                if worker.poll() is None:
                    continue
                log.warning("The %s worker ended with status %s, and is started again", lane, worker.returncode)
                _end(worker)
            self.workers[lane] = subprocess.Popen(
                [sys.executable, "-m", "webapp.jobs.celery_worker", lane, str(size), str(self.office)],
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
            for desk in Desk.all_in(self.office):
                protocol.requeue(desk.job, desk.attempt)
            Worker.objects.filter(name=self.name).delete()
        shutil.rmtree(self.office, ignore_errors=True)


def _end(worker: subprocess.Popen[bytes]) -> None:
    """With its pool. The protocol makes a gentler stop needless."""
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies
        os.killpg(worker.pid, signal.SIGKILL)
    worker.communicate()
