import os

import pytest
from django.conf import settings as django_settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from hypothesis import settings

from tests import data, team
from tests.deployment import Deployment
from tests.harness import ROOT
from webapp.jobs.work import work
from webapp.models import Job
from webapp.services import datasets, runs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
SHAPES = [pytest.param(shape, marks=pytest.mark.xdist_group(shape)) for shape in ("embedded", "team")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"Skipped under CI: {report.longrepr}"
    return report


def pytest_collection_modifyitems(items):
    """The second pass of `make test` repeats on PostgreSQL every test that would otherwise see only SQLite."""
    if django_settings.ON_POSTGRESQL:
        items[:] = [item for item in items if {"db", "transactional_db", "server"} & set(item.fixturenames)]


@pytest.fixture(scope="session")
def postgresql():
    if "postgresql" in team.missing():
        pytest.skip("For the tests on PostgreSQL: apt-get install postgresql")
    with team.Postgres(django_settings.DATABASES["default"].get("PORT")) as running:
        yield running


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_modify_db_settings):
    if django_settings.ON_POSTGRESQL:
        request.getfixturevalue("postgresql")


@pytest.fixture(scope="session", params=SHAPES)
def installation(request, tmp_path_factory):
    if request.param == "team" and team.missing():
        pytest.skip(f"For the team set-up: apt-get install {' '.join(team.missing())}")
    more = {"PYTHONPATH": str(ROOT / "tests" / "plugins"), "MARGINLAB_MAX_JOB_MEMORY_MB": "900"}
    with Deployment(tmp_path_factory.mktemp(request.param), request.param, **more) as running:
        running.lab = running.server.account("owner")
        yield running


@pytest.fixture
def deployment(installation):
    """Real processes, in each shape. Whatever an earlier test killed is running again."""
    installation.revive()
    return installation


@pytest.fixture
def lab(deployment):
    return deployment.lab


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    """A plain `serve` that no test disturbs, for the tests marked `xdist_group("server")`."""
    more = (
        {"MARGINLAB_DATABASE_URL": request.getfixturevalue("postgresql").url} if django_settings.ON_POSTGRESQL else {}
    )
    with Deployment(tmp_path_factory.mktemp("plain"), "embedded", **more) as running:
        running.server.lab = running.server.account("owner")
        yield running.server


@pytest.fixture
def owner(transactional_db):
    return User.objects.create_user("owner", password="a long password")


@pytest.fixture
def finish(transactional_db):
    """Does the queued jobs in this process, for tests of what surrounds them."""
    supervisor_folder = django_settings.SCRATCH / "tests"
    supervisor_folder.mkdir(exist_ok=True)

    def finish(item):
        while job := Job.objects.filter(status="queued").exclude(parts__status="queued").order_by("created").first():
            work(supervisor_folder, str(job.pk), job.attempt)
        return type(item).objects.get(pk=item.pk)

    return finish


@pytest.fixture
def upload(owner, finish):
    def upload(table):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        return finish(datasets.upload(owner, ContentFile(text.encode(), "table.csv"), {}))

    return upload


@pytest.fixture
def dataset(upload):
    return upload(data.mixed())


@pytest.fixture
def run(owner, dataset, finish):
    return finish(runs.start(owner, {"dataset": dataset.pk}))


@pytest.fixture
def api(owner):
    from rest_framework.test import APIClient

    from webapp.services import accounts

    client = APIClient(headers={"Authorization": f"Bearer {accounts.create_token(owner, 'tests')}"})
    client.default_format = "json"
    return client


@pytest.fixture
def site(client, owner):
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    return client
