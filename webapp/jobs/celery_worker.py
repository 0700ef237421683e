"""A Celery worker for one queue. The supervisor runs this module with a queue, a process count and its folder."""

import contextlib
import os
import signal
import sys
import threading
import warnings
from pathlib import Path


def main(queue: str, processes: str, supervisor_folder: str) -> None:
    """Serve the queue until the supervisor ends."""
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    from celery.exceptions import SecurityWarning

    from webapp.jobs import broker, pool_process

    warnings.simplefilter("ignore", SecurityWarning)  # its advice against root names an option that is not ours
    broker.app.set_current()
    # A spawned pool process inherits nothing but this configuration.
    broker.app.conf.update(include=[pool_process.__name__], queue=queue, supervisor_folder=supervisor_folder)
    pool_process.prepare()
    if queue == broker.TRAINING:
        Path(supervisor_folder, "ready").touch()
    broker.app.Worker(
        queues=[queue],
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
