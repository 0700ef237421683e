"""A Celery worker for one lane. The supervisor runs this module with a lane, a process count and its office."""

import contextlib
import os
import signal
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

import django


def main(lane: str, processes: str, office: str) -> None:
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    django.setup()
    tempfile.tempdir = office  # the system's own may be held in memory
    from celery import signals
    from celery.exceptions import SecurityWarning

    from webapp.jobs import broker, work

    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Django's
    warnings.simplefilter("ignore", SecurityWarning)  # its advice against root names an option that is not ours

    @broker.app.task(name=broker.TASK)
    def perform(job: str, attempt: int) -> None:
        work.work(Path(office), job, attempt)

    if lane == broker.TRAINING:
        _preload()
        Path(office, "ready").touch()
    solitary: dict[str, Any] = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
    broker.app.Worker(
        queues=[lane], concurrency=int(processes), pool="webapp.jobs.pool:Prefork", quiet=True, **solitary
    ).start()


def _preload() -> None:
    """Done once before the pool forks, so that no job waits for an import or the compiler."""
    import sklearn.metrics  # noqa: F401

    from solvers.warm_up import warm_up

    warm_up()


def _end_with_supervisor() -> None:
    """Standard input is a pipe that closes when the supervisor dies, however it does."""
    with contextlib.suppress(OSError):
        os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
