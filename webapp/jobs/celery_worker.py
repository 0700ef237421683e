"""A Celery worker for one lane. The supervisor runs this module with a lane, a process count and its office."""

import contextlib
import os
import signal
import sys
import threading
import warnings
from pathlib import Path


def main(lane: str, processes: str, office: str) -> None:
    """Serve the lane until the supervisor ends."""
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    from celery.exceptions import SecurityWarning

    from webapp.jobs import broker, pool_process

    warnings.simplefilter("ignore", SecurityWarning)  # its advice against root names an option that is not ours
    broker.app.set_current()
    # A spawned pool process inherits nothing but this configuration.
    broker.app.conf.update(include=[pool_process.__name__], lane=lane, office=office)
    pool_process.prepare()
    if lane == broker.TRAINING:
        Path(office, "ready").touch()
    broker.app.Worker(
        queues=[lane],
        concurrency=int(processes),
        pool="webapp.jobs.pool:Prefork",
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()


def _end_with_supervisor() -> None:
    """Standard input is a pipe that closes when the supervisor dies, however it does."""
    with contextlib.suppress(OSError):
        os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
