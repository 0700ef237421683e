"""What a process of the pool needs. A forked one inherits it; a spawned one, as on macOS, imports this module."""

import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import django
from celery import current_app, shared_task, signals

from webapp.jobs import broker


@cache
def prepare() -> None:
    """Load all that the queue's jobs use, so that none waits for an import or the compiler."""
    django.setup()
    tempfile.tempdir = current_app.conf["supervisor_folder"]  # the system's own may be held in memory
    import_module("webapp.jobs.work")
    if current_app.conf["queue"] == broker.TRAINING:
        import_module("sklearn.metrics")
        import_module("solvers.algorithms.warm_up").warm_up()


@shared_task(name=broker.TASK)
def perform(job: str, attempt: int) -> None:
    """Do one attempt at a job."""
    from webapp.jobs.work import work  # its models need Django to be set up

    work(Path(current_app.conf["supervisor_folder"]), job, attempt)


@signals.worker_process_init.connect
def _prepare_process(**_: Any) -> None:
    prepare()


@signals.setup_logging.connect
def _keep_django_logging(**_: Any) -> None:
    """Celery sets up no logging of its own if this signal has a receiver."""
