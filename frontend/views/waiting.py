"""Gives a small job a moment, so that its page opens finished instead of flashing a progress bar."""

import time

from webapp.models import Job
from webapp.models.job import ACTIVE

POLL_SECONDS = 0.015


def wait_briefly(job: Job, seconds: float = 0.5) -> None:
    """Until the job has ended, or for so long."""
    deadline = time.monotonic() + seconds
    while Job.objects.filter(pk=job.pk, status__in=ACTIVE).exists() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
