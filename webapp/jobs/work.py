"""What a worker process does with a message."""

import contextlib
import logging
import os
import time
from pathlib import Path

from django.db import InterfaceError, OperationalError, close_old_connections, transaction

from webapp.errors import UserError, outages
from webapp.jobs import broker, protocol
from webapp.jobs.attempt import Attempt, Unwanted
from webapp.jobs.kinds import KINDS
from webapp.jobs.workspace import Workspace
from webapp.models import Job
from webapp.storage import files

log = logging.getLogger(__name__)


def work(supervisor_folder: Path, job_id: str, number: int) -> None:
    """Claim attempt `number` at a job, do it, and record how it ended. A duplicate message does nothing."""
    workspace = Workspace(supervisor_folder, os.getpid(), job_id, number)
    close_old_connections()
    try:
        if not protocol.claim(job_id, number):
            return
        job = Job.objects.only("kind", "owner", "attempt").get(pk=job_id)
        try:
            protocol.dispatch(job.owner_id, broker.queue_of(job.kind))
            _attempt(job, workspace)
        finally:
            workspace.clear()
        protocol.dispatch(job.owner_id, broker.queue_of(job.kind))  # a job that waited for this one
    except Job.DoesNotExist:
        pass
    except (OperationalError, InterfaceError) as error:
        log.warning("job %s: the database is out of reach (%s); the sweep will recover the job", job_id, error)


def _attempt(job: Job, workspace: Workspace) -> None:
    log.info("job %s: %s started, attempt %d", job.pk, job.kind, workspace.attempt)
    began = time.monotonic()
    kept = False
    try:
        workspace.folder.mkdir()
        for earlier in range(max(1, workspace.attempt - protocol.MOST_LOSSES), workspace.attempt):
            files.remove(f"{job.folder}/{earlier}")
        kept = _perform(job, workspace)
        log.info("job %s: %s in %.2f s", job.pk, "succeeded" if kept else "dropped", time.monotonic() - began)
    except (Unwanted, Job.DoesNotExist):
        log.info("job %s: stopped, as it is no longer wanted", job.pk)
    except (OperationalError, InterfaceError):
        raise  # the commit may have gone through, so the files stay
    except UserError as error:
        protocol.fail(job.pk, workspace.attempt, error.code, error.message, error.fields)
    except (Exception, SystemExit) as error:
        log.exception("job %s: unexpected error", job.pk)
        protocol.fail(job.pk, workspace.attempt, *_explanation(error))
    if not kept:
        files.remove(f"{job.folder}/{workspace.attempt}")


def _perform(job: Job, workspace: Workspace) -> bool:
    model, perform = KINDS[job.kind]
    if (row := model._default_manager.filter(pk=job.pk, attempt=workspace.attempt).first()) is None:
        raise Unwanted
    with contextlib.ExitStack() as cleanup:
        attempt = Attempt(workspace, cleanup)
        done = perform(row, attempt)
    close_old_connections()
    with transaction.atomic():
        if not protocol.succeed(job.pk, workspace.attempt, notes=done.notes, stored_bytes=attempt.stored_bytes):
            return False
        done.save()
    return True


def _explanation(error: BaseException) -> tuple[str, str]:
    if known := outages.as_refusal(error):
        return known.code, known.message
    detail = "" if isinstance(error, OSError) else f": {str(error)[:200]}"
    return "internal", f"The job stopped on an unexpected {type(error).__name__}{detail}. The server's log has more."
