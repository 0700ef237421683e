"""The state of the server: workers, queue and storage."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Sum

from webapp.jobs import broker
from webapp.models import Job, Status, Worker
from webapp.models.job import ACTIVE
from webapp.services import accounts, quotas


def waiting_reason(job: Job) -> str | None:
    """Why a queued job will not start soon, if it is more than the queue."""
    if job.shown_status != Status.QUEUED:
        return None
    workers = list(Worker.alive())
    if not workers:
        return "No worker is running, so this will wait. Start one with: marginlab worker"
    if broker.queue_of(job.kind) == broker.TRAINING and not any(worker.ready for worker in workers):
        return "The worker is getting its solvers ready. After an install it compiles them once, in under a minute."
    return None


def overview(admin: User) -> dict[str, Any]:
    """For the admin's page."""
    accounts.require_admin(admin)
    usage = [dict(model.objects.values_list("owner").annotate(Sum("stored_bytes"))) for model in quotas.STORING]
    members = [(user, sum(each.get(user.pk, 0) for each in usage)) for user in User.objects.order_by("username")]
    active = Job.objects.filter(status__in=ACTIVE).values("owner__username", "kind", "status")
    return {
        "workers": Worker.alive().order_by("name"),
        "queue": active.annotate(jobs=Count("pk")).order_by("owner__username", "kind", "-status"),
        "members": members,
        "invitations": accounts.open_invitations(admin),
        "stored_bytes": sum(size for _, size in members),
    }
