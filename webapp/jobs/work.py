"""What a worker process does with a message."""

import contextlib
import logging
import os
import time
from pathlib import Path

from django.db import InterfaceError, OperationalError, close_old_connections, transaction

from webapp import files, trouble
from webapp.errors import UserError
from webapp.jobs import broker, protocol
from webapp.jobs.attempt import Attempt, Unwanted
from webapp.jobs.desk import Desk
from webapp.jobs.kinds import KINDS
from webapp.models import Job

log = logging.getLogger(__name__)


def work(office: Path, job_id: str, number: int) -> None:
    desk = Desk(office, os.getpid(), job_id, number)
    close_old_connections()
    try:
        if not protocol.claim(job_id, number):
            return
        job = Job.objects.only("kind", "owner", "attempt").get(pk=job_id)
        try:
            protocol.dispatch(job.owner_id, broker.lane_of(job.kind))
            _attempt(job, desk)
        finally:
            desk.clear()
        protocol.dispatch(job.owner_id, broker.lane_of(job.kind))  # a job that waited for this one
    except Job.DoesNotExist:
        pass
    except (OperationalError, InterfaceError) as error:
        log.warning("job %s: the database is out of reach (%s); the sweep will recover the job", job_id, error)


def _attempt(job: Job, desk: Desk) -> None:
    log.info("job %s: %s started, attempt %d", job.pk, job.kind, desk.attempt)
    began, kept = time.monotonic(), False
    try:
        desk.folder.mkdir()
        for earlier in range(max(1, desk.attempt - protocol.MOST_LOSSES), desk.attempt):
            files.remove(f"{job.folder}/{earlier}")
        kept = _perform(job, desk)
        log.info("job %s: %s in %.2f s", job.pk, "succeeded" if kept else "dropped", time.monotonic() - began)
    except (Unwanted, Job.DoesNotExist):
        log.info("job %s: stopped, as it is no longer wanted", job.pk)
    except (OperationalError, InterfaceError):
        raise  # the commit may have gone through, so the files stay
    except UserError as error:
        protocol.fail(job.pk, desk.attempt, error.code, error.message, error.fields)
    except (Exception, SystemExit) as error:
        log.exception("job %s: unexpected error", job.pk)
        protocol.fail(job.pk, desk.attempt, *_explanation(error))
    if not kept:
        files.remove(f"{job.folder}/{desk.attempt}")


def _perform(job: Job, desk: Desk) -> bool:
    model, perform = KINDS[job.kind]
    if (row := model._default_manager.filter(pk=job.pk, attempt=desk.attempt).first()) is None:
        raise Unwanted
    with contextlib.ExitStack() as cleanup:
        attempt = Attempt(desk, cleanup)
        done = perform(row, attempt)
    close_old_connections()
    with transaction.atomic():
        if not protocol.succeed(
            job.pk, desk.attempt, notes=done.notes, live=done.live, stored_bytes=attempt.stored_bytes
        ):
            return False
        if own := done.own | done.follow_up():
            model._default_manager.filter(pk=job.pk).update(**own)
    return True


def _explanation(error: BaseException) -> tuple[str, str]:
    if known := trouble.explain(error):
        return known.code, known.message
    detail = "" if isinstance(error, OSError) else f": {str(error)[:200]}"
    return "internal", f"The job stopped on an unexpected {type(error).__name__}{detail}. The server's log has more."
