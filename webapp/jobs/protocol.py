"""Every change of a job's status. Each is one conditional UPDATE, so a duplicate or a latecomer changes nothing."""

import logging
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from webapp.jobs import broker
from webapp.models import Job, Status
from webapp.models.job import ACTIVE

MOST_LOSSES = 3
log = logging.getLogger(__name__)
JobId = UUID | str


def in_queue(queue: str) -> Q:
    """Selects the jobs that a queue takes."""
    return Q(kind="dataset") if queue == broker.READING else ~Q(kind="dataset")


def dispatch(owner: int, queue: str) -> None:
    """Publish the owner's oldest waiting job, unless one of theirs is already with the broker.

    With one message a user in each queue, and the next sent as that is claimed, users take turns.
    """
    waiting = Job.objects.filter(in_queue(queue), owner=owner, status=Status.QUEUED)
    if waiting.filter(published__isnull=False).exists():
        return
    unfinished_parts = Job.objects.filter(parent=OuterRef("pk"), status__in=ACTIVE)
    job = waiting.filter(~Exists(unfinished_parts)).order_by("created").only("attempt").first()
    if job is None or not (this := waiting.filter(pk=job.pk, attempt=job.attempt)).update(published=timezone.now()):
        return
    try:
        broker.publish(str(job.pk), job.attempt, queue)
    except Exception as error:
        log.warning("job %s: the broker is out of reach (%s); the sweep will try again", job.pk, error)
        this.update(published=None)


def submit(job: Job) -> None:
    """Have a queued job picked up, once the transaction that made it commits."""
    transaction.on_commit(lambda: dispatch(job.owner_id, broker.queue_of(job.kind)), robust=True)


def claim(job: JobId, attempt: int) -> bool:
    """True for just one of the workers that try."""
    queued = Job.objects.filter(pk=job, attempt=attempt, status=Status.QUEUED)
    return bool(queued.update(status=Status.RUNNING, heartbeat=timezone.now()))


def running(job: JobId, attempt: int) -> QuerySet[Job]:
    """The job's row, as long as this attempt is the one that is running."""
    return Job.objects.filter(pk=job, attempt=attempt, status=Status.RUNNING)


def beat(job: JobId, attempt: int, **progress: Any) -> bool:
    """False means that this attempt is no longer wanted."""
    return bool(running(job, attempt).update(heartbeat=timezone.now(), **progress))


def succeed(job: JobId, attempt: int, **fields: Any) -> bool:
    """False means that this attempt is no longer wanted."""
    return bool(running(job, attempt).update(status=Status.SUCCEEDED, progress=1, stage="", live=None, **fields))


def fail(job: JobId, attempt: int, code: str, message: str, fields: dict[str, list[str]] | None = None) -> None:
    """End the job for good, unless this attempt is no longer wanted."""
    error = {"code": code, "message": message, "fields": fields or {}}
    if running(job, attempt).update(status=Status.FAILED, error=error, stage="", live=None):
        log.info("job %s: failed (%s)", job, code)


def fresh_attempt() -> dict[str, Any]:
    """The fields that put a job back in the queue."""
    return {
        "status": Status.QUEUED,
        "attempt": F("attempt") + 1,
        "published": None,
        "progress": 0,
        "stage": "",
        "live": None,
    }


def requeue(job: JobId, attempt: int) -> None:
    """For an orderly stop, which is not the job's fault."""
    running(job, attempt).update(**fresh_attempt())


def repeat(job: JobId) -> None:
    """Queue a job and its parts again. For the transaction in which it succeeds, so that nobody sees it ended."""
    Job.objects.filter(Q(pk=job) | Q(parent=job), status=Status.SUCCEEDED).update(**fresh_attempt())


def lose(job: JobId, attempt: int, how: str) -> None:
    """The attempt died without a word. Try again, but not for ever: the job itself may be the cause."""
    if running(job, attempt).filter(losses__lt=MOST_LOSSES - 1).update(losses=F("losses") + 1, **fresh_attempt()):
        log.warning("job %s: attempt %d %s, so it is queued again", job, attempt, how)
    else:
        message = f"The job's process {how} on each of {MOST_LOSSES} tries. Try another solver, or less data."
        fail(job, attempt, "crashed", message)


def cancel(jobs: QuerySet[Any]) -> None:
    """Those of the jobs that have not ended, with their parts."""
    chosen = list(jobs.filter(status__in=ACTIVE).values_list("pk", flat=True))
    active = Job.objects.filter(Q(pk__in=chosen) | Q(parent__in=chosen), status__in=ACTIVE)
    active.update(status=Status.CANCELLED, stage="")


def has_succeeded(job: JobId, attempt: int) -> bool:
    """Whether this attempt's files are the job's."""
    return Job.objects.filter(pk=job, attempt=attempt, status=Status.SUCCEEDED).exists()
