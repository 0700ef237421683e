"""Repairs what crashes and lost messages leave behind. Any number of processes may sweep at once."""

import fcntl
import hashlib
import logging
import shutil
import time
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from webapp.jobs import broker, protocol
from webapp.jobs.workspace import Workspace
from webapp.models import Invitation, Job, Secret, Status, Worker
from webapp.storage import files

log = logging.getLogger(__name__)

READERS = 2
NOT_YET_LOCKED = "new_"
"""Begins the name of a supervisor's folder until it holds the lock."""
STALE = timedelta(seconds=15)
UNCLAIMED = timedelta(seconds=4)
ABANDONED = timedelta(hours=1)


def jobs() -> None:
    """Queue again the jobs that fell silent, and publish again those whose message was lost."""
    now = timezone.now()
    silent = Job.objects.filter(status=Status.RUNNING, heartbeat__lt=now - STALE)
    for job, attempt in silent.values_list("pk", "attempt"):
        protocol.lose(job, attempt, "fell silent")
    queued = Job.objects.filter(status=Status.QUEUED)
    if not queued.exists():
        return
    workers = list(Worker.alive())
    capacity = {
        broker.READING: READERS * len(workers),
        broker.TRAINING: sum(worker.processes for worker in workers if worker.ready),
    }
    for queue in broker.QUEUES:
        waiting = queued.filter(protocol.in_queue(queue))
        busy = Job.objects.filter(protocol.in_queue(queue), status=Status.RUNNING)
        if busy.count() < capacity[queue]:  # a message that an idle worker has not taken is lost
            waiting.filter(published__lt=now - UNCLAIMED).update(published=None)
        for owner in set(waiting.values_list("owner", flat=True)):
            protocol.dispatch(owner, queue)


def leftovers() -> None:
    """Delete files that no row names, scratch files of dead processes, and expired rows."""
    now = timezone.now()
    stored = files.folders("jobs")
    known = set(map(str, Job.objects.values_list("pk", flat=True)))
    strays = [f"jobs/{name}" for name in stored if name not in known]
    if _storage_is_ours(all_known=not strays):
        for folder in strays:
            # An upload is stored a moment before its row.
            if all(default_storage.get_modified_time(path) < now - ABANDONED for path in files.walk(folder)):
                log.info("Deleting %s, which no job names", folder)
                files.remove(folder)
    for path in settings.SCRATCH.iterdir():
        if path.is_file() and path.stat().st_mtime < time.time() - ABANDONED.total_seconds():
            path.unlink(missing_ok=True)
    Worker.objects.filter(seen__lt=now - ABANDONED).delete()
    Invitation.objects.filter(expires__lt=now).delete()
    Session.objects.filter(expire_date__lt=now).delete()


def _storage_is_ours(all_known: bool) -> bool:
    """To a process given the wrong database, every file would look like a leftover."""
    mark = f"owner/{hashlib.sha256(Secret.shared().encode()).hexdigest()[:16]}"
    marks = list(files.walk("owner"))
    if not marks and all_known:
        marks.append(default_storage.save(mark, ContentFile(b"")))
    if marks and mark not in marks:
        log.warning("The storage belongs to another database, so no stray files are deleted from it")
    return mark in marks


def dead_supervisors() -> None:
    """Recover at once the jobs of a supervisor that died on this machine, without waiting for them to go stale."""
    for path in settings.SCRATCH.glob("*/lock"):
        folder = path.parent
        if folder.name.startswith(NOT_YET_LOCKED):
            continue
        with path.open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            for workspace in Workspace.all_in(folder):
                protocol.lose(workspace.job, workspace.attempt, "was cut off")
            Worker.objects.filter(name__endswith=folder.name.rpartition("_")[2]).delete()
            shutil.rmtree(folder, ignore_errors=True)
