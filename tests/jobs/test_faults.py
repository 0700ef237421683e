"""Real processes, on the embedded and on the team set-up."""

import signal
import socket
import time

import psutil
import pytest
import requests

from marginlab_client import MarginlabError
from tests import data
from tests.harness import ended, kill, wait_until


@pytest.fixture
def small(lab):
    return lab.upload(data.moons())


def dawdle(dataset, seconds=2):
    return dataset.train("misbehaving", seconds=seconds, wait=False)


def outcome(job, seconds=60):
    wait_until(lambda: job.refresh().status not in ("queued", "running"), seconds, f"{job.name} to end")
    return job.status


def assert_finished_once(deployment, *runs):
    for run in runs:
        assert outcome(run) == "succeeded"
        assert deployment.log().count(f"job {run.id}: succeeded") <= 1  # a kill may fall just before that line
        assert sum(run.id in name for name in deployment.files()) == 2


@pytest.mark.parametrize("victim", ["pool process", "celery", "supervisor", "web server", "everything"])
def test_sigkill(deployment, small, victim):
    runs = [dawdle(small), dawdle(small, 0), dawdle(small, 0)]
    worker, pool = deployment.doing(runs[0])
    if victim == "pool process":
        pool.kill()
    elif victim == "celery":
        kill([pool.parent(), pool])
    elif victim == "everything":
        for process in deployment.processes:
            process.kill()
    else:
        command = worker if victim == "supervisor" else deployment.server
        tree = command.tree()
        command.popen.kill()
        command.popen.wait()
        wait_until(lambda: all(map(ended, tree)), 10, "its workers to end with it")
    if not (deployment.team and victim == "supervisor"):  # there, the other machine takes over
        deployment.revive()
    assert_finished_once(deployment, *runs)


def test_sigkill_of_idle_processes(deployment, lab, small):
    small.train("smo")
    kill([pool for worker in deployment.workers for celery in worker.workers() for pool in celery.children()])
    assert_finished_once(deployment, lab.upload(data.moons()).train("smo", wait=False))


def test_sigterm_stops_everything_and_requeues(deployment, small):
    run = dawdle(small)
    worker, _ = deployment.doing(run)
    tree = worker.tree()
    worker.popen.send_signal(signal.SIGTERM)
    assert worker.popen.wait(10) == 0
    wait_until(lambda: all(map(ended, tree)), 10)
    deployment.revive()
    assert_finished_once(deployment, run)
    assert f"job {run.id}: attempt" not in deployment.log()


def test_a_message_delivered_twice_or_lost(deployment, small):
    run = dawdle(small, 1)
    unsent = deployment.python(f"""
        from django.utils import timezone
        from webapp.jobs import broker
        from webapp.models import Run
        broker.publish({run.id!r}, 1, broker.TRAINING)
        run = Run.objects.get(pk={run.id!r})
        copied = {{name: getattr(run, name) for name in ("owner", "dataset", "solver", "settings")}}
        print(Run.objects.create(**copied, published=timezone.now()).pk)
    """)
    assert_finished_once(deployment, run, deployment.lab.run(unsent))


def test_the_broker_is_down_at_submit(deployment, small):
    spool = deployment.server.home / "broker"
    deployment.team.broker.stop() if deployment.team else spool.rename(spool.with_name("away"))
    try:
        run = dawdle(small, 0)
        time.sleep(0.5)
        assert run.refresh().status == "queued"
    finally:
        deployment.team.broker.start() if deployment.team else spool.with_name("away").rename(spool)
    assert_finished_once(deployment, run)


def test_the_database_goes_away_for_a_while(deployment, small):
    runs = [dawdle(small, 4), dawdle(small, 1), dawdle(small, 0)]
    deployment.doing(runs[0])
    if deployment.team:
        deployment.team.database.stop()
        assert requests.get(f"{deployment.server.url}/healthz").status_code == 503
        time.sleep(1.5)
        deployment.team.database.start()
    else:
        deployment.python(
            "from django.db import connection as c; import time; c.cursor().execute('BEGIN EXCLUSIVE'); time.sleep(2)"
        )
    assert_finished_once(deployment, *runs)


def test_a_misbehaving_plugin_fails_only_its_own_run(deployment, small):
    codes = {"hang": "timed_out", "raise": "internal", "crash": "crashed", "gorge": "out_of_memory"}
    bad = {act: small.train("misbehaving", act=act, seconds=5, time_limit=0.1, wait=False) for act in codes}
    assert_finished_once(deployment, small.train("smo", wait=False))
    assert {act: outcome(run) and run.error["code"] for act, run in bad.items()} == codes
    assert "a bug in the plugin" in bad["raise"].error["message"]
    assert not [name for name in deployment.files() for run in bad.values() if run.id in name]


def test_a_broken_plugin_is_listed_with_its_reason(lab, small):
    assert "no_such_module" in lab.solvers().loc["broken", "unavailable"]
    with pytest.raises(MarginlabError, match="cannot be loaded"):
        small.train("broken")


@pytest.mark.parametrize("solver", ["qp", "misbehaving"])
def test_cancel_frees_the_process_even_inside_a_long_step(deployment, lab, solver):
    run = lab.upload(data.noise(7500, 8)).train(
        solver, wait=False, **({"C": 100} if solver == "qp" else {"act": "hang"})
    )
    worker, _ = deployment.doing(run)
    time.sleep(1)
    assert run.cancel().status == "cancelled"
    wait_until(lambda: worker.process_of(run.id) is None, 10, "the process to be free")


def test_training_holds_up_neither_an_upload_nor_another_user(deployment, lab, small):
    other = deployment.server.account("other")
    many = [dawdle(small, 0.7) for _ in range(60)]
    other.upload(data.moons()).train("smo")
    assert many[-1].refresh().status == "queued"
    small.delete()
    assert many[-1].refresh().status == "cancelled"


def test_deleting_a_dataset_in_use(deployment, small):
    done = small.train("smo")
    running = dawdle(small, 30)
    deployment.doing(running)
    small.delete()
    assert outcome(running) == "cancelled"
    assert len(done.predict(data.moons())) == 200 and done.figure("boundary").data
    assert not [name for name in deployment.files() if small.id in name or running.id in name]


def test_a_broken_upload_leaves_nothing(deployment, lab):
    before = deployment.files()
    count = len(lab.datasets())
    with socket.create_connection(("127.0.0.1", deployment.server.port)) as connection:
        head = f"POST /api/v1/datasets/ HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {lab.token}\r\n"
        kind = "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 90000000\r\n\r\n"
        part = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
        connection.sendall((head + kind + part + "1,2\n" * 5_000_000).encode())
    assert (len(lab.datasets()), deployment.files()) == (count, before)
    assert not [path for path in (deployment.server.home / "scratch").iterdir() if path.is_file()]


@pytest.mark.parametrize("where", ["web server", "worker"])
def test_a_full_disk_leaves_nothing_half_made(deployment, lab, where, tmp_path):
    data.noise(60_000, 10).to_csv(
        path := tmp_path / "table.csv.gz" if where == "worker" else tmp_path / "table.csv", index=False
    )
    lab.upload(data.moons())
    wait_until(lambda: all(len(worker.workers()[-1].children()) == 2 for worker in deployment.workers), 60)
    readers = [pool for worker in deployment.workers for pool in worker.workers()[-1].children()]
    cramped = readers if where == "worker" else [deployment.server.tree()[0]]
    before = deployment.files()
    for process in cramped:
        process.rlimit(psutil.RLIMIT_FSIZE, (3_000_000, psutil.RLIM_INFINITY))
    try:
        with pytest.raises(MarginlabError, match="disk is full"):
            lab.upload(path)
    finally:
        for process in cramped:
            process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    added = deployment.files() - before
    if where == "worker":  # the upload itself is kept, to be read again
        assert [name.rpartition("/")[2] for name in added] == ["upload"]
        assert lab.datasets()[0].reread().rows == 60_000
    else:
        assert not added
