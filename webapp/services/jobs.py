"""Using and cancelling a job of any kind."""

from typing import TypeVar

from django.contrib.auth.models import User

from webapp.errors import WrongState
from webapp.jobs import protocol
from webapp.models import Job, Status
from webapp.services import permissions
from webapp.services.permissions import Action

SomeJob = TypeVar("SomeJob", bound=Job)


def finished(job: SomeJob) -> SomeJob:
    """The job, if it has succeeded."""
    if not job.succeeded:
        advice = "Wait for it to finish." if job.active else "Its page says why."
        raise WrongState(f"This {job.kind} is {job.shown_status}, so it cannot be used. {advice}")
    return job


def cancel(user: User, job: Job) -> None:
    """Stop it, whether it is waiting or running."""
    permissions.require(user, Action.CANCEL, job)
    protocol.cancel(Job.objects.filter(pk=job.pk))
    job.refresh_from_db()
    if job.status != Status.CANCELLED:
        raise WrongState(f"This {job.kind} has already {job.status}.")
    protocol.submit(job)  # its place with the broker passes to the owner's next job
