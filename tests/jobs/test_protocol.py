from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from webapp.errors import UserError
from webapp.jobs import protocol, sweep
from webapp.models import Job, Run, Secret
from webapp.services import datasets, deletion, jobs, runs, searches
from webapp.storage import files


@pytest.fixture
def queued(owner, dataset):
    return runs.start(owner, {"dataset": dataset.pk})


def test_only_one_claim_wins(queued):
    assert [protocol.claim(queued.pk, 1) for _ in range(2)] == [True, False]


def test_an_attempt_that_wakes_up_late_changes_nothing(queued):
    protocol.claim(queued.pk, 1)
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=1))
    sweep.jobs()
    assert protocol.claim(queued.pk, 2)
    assert not protocol.beat(queued.pk, 1) and not protocol.succeed(queued.pk, 1)
    assert protocol.succeed(queued.pk, 2)


def test_the_third_loss_fails_the_job_but_orderly_stops_do_not_count(queued):
    for attempt in range(1, 7):
        assert protocol.claim(queued.pk, attempt)
        protocol.requeue(queued.pk, attempt) if attempt <= 3 else protocol.lose(queued.pk, attempt, "crashed")
    queued.refresh_from_db()
    assert (queued.status, queued.error["code"]) == ("failed", "crashed")


def test_each_user_has_one_message_with_the_broker(owner, dataset):
    for _ in range(3):
        runs.start(owner, {"dataset": dataset.pk})
    other = Run.objects.create(owner=User.objects.create_user("other"), settings={})
    protocol.submit(other)
    assert sorted(Run.objects.exclude(published=None).values_list("owner__username", flat=True)) == ["other", "owner"]


def test_a_search_waits_for_its_folds_and_takes_them_with_it(owner, dataset):
    search = searches.start(owner, {"dataset": dataset.pk})
    assert Job.objects.get(status="queued", published__isnull=False).kind == "fold"
    jobs.cancel(owner, search)
    assert not Job.objects.filter(status="queued").exists()
    deletion.delete(owner, search)
    assert Job.objects.get().kind == "dataset"


def test_leftovers_go_and_stored_files_stay(run, monkeypatch):
    files.remove("owner")
    for name in set(files.folders("jobs")) - {str(run.pk), str(run.dataset_id)}:  # from earlier tests
        files.remove(f"jobs/{name}")
    sweep.leftovers()
    stray = default_storage.save("jobs/unknown/upload", ContentFile(b"x"))
    sweep.leftovers()
    assert default_storage.exists(stray)
    monkeypatch.setattr(sweep, "ABANDONED", timedelta(seconds=-5))
    sweep.leftovers()
    assert set(files.walk("jobs")) == {*run.stored_files, *run.dataset.stored_files}


def test_a_process_with_the_wrong_database_deletes_nothing(run, monkeypatch):
    sweep.leftovers()
    stored = run.stored_files
    monkeypatch.setattr(sweep, "ABANDONED", timedelta(seconds=-5))
    Job.objects.all().delete()
    Secret.objects.update(key="another database's")
    sweep.leftovers()
    assert all(map(default_storage.exists, stored))


def test_a_user_s_queue_and_storage_are_bounded(owner, dataset, queued, monkeypatch):
    monkeypatch.setattr(settings, "MAX_QUEUED_JOBS", 1)
    with pytest.raises(UserError, match="up to 1 jobs"):
        runs.start(owner, {"dataset": dataset.pk})
    jobs.cancel(owner, queued)
    monkeypatch.setattr(settings, "MAX_STORED_BYTES", dataset.stored_bytes + 5)
    with pytest.raises(UserError, match="storage"):
        datasets.upload(owner, ContentFile(b"a,b\n1,2\n", "small.csv"), {})
