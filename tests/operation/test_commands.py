import gzip
import socket
import sqlite3
import stat

import psutil
import pytest
import requests

from marginlab_client import Client, MarginlabError
from tests import data
from tests.harness import Process, Server


def only_line(process, *arguments):
    done = process.run(*arguments, check=False)
    assert done.returncode != 0 and len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in only_line(Process(tmp_path / "home"), "serve", "--port", str(taken.getsockname()[1]))


def test_a_home_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot write" in only_line(
        Process(tmp_path / "home", MARGINLAB_HOME=str(tmp_path / "file" / "home")), "serve"
    )


@pytest.mark.parametrize("name", ["MARGINLAB_MAX_UPLOAD_MB", "MARGINLAB_DATABASE_URL", "MARGINLAB_PUBLIC_URL"])
def test_a_bad_setting(tmp_path, name):
    assert name in only_line(Process(tmp_path / "home", **{name: "nonsense"}), "serve")


def test_accounts_a_private_home_and_a_newer_schema(tmp_path):
    command = Process(tmp_path / "home")
    assert "/join/" in command.run("adduser", "first").stdout
    assert "already exists" in only_line(command, "adduser", "first")
    assert "no account called absent" in only_line(command, "token", "absent")
    assert stat.S_IMODE(command.home.stat().st_mode) == 0o700
    with sqlite3.connect(command.home / "marginlab.sqlite3") as database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('webapp', '9999_future', '2030-01-01')"
        )
    assert "9999_future" in only_line(command, "serve")


def test_behind_https_with_a_small_upload_limit(tmp_path):
    settings = {"MARGINLAB_PUBLIC_URL": "https://lab.example.org", "MARGINLAB_MAX_UPLOAD_MB": "1"}
    with Server(tmp_path / "home", **settings) as server:
        assert "no issues" in server.run("check", "--deploy", "--fail-level", "WARNING").stdout
        assert "Secure" in requests.get(f"{server.url}/sign-in/").headers["Set-Cookie"]
        lab = server.account("owner")
        assert lab.invitation.startswith("https://lab.example.org/join/")
        for content in (b"1,2\n" * 400_000, gzip.compress(b"1,2\n" * 400_000)):
            (tmp_path / "big.csv").write_bytes(content)
            with pytest.raises(MarginlabError, match="limit of 1 MB"):
                lab.upload(tmp_path / "big.csv")
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(
                b"POST /api/v1/datasets/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n"
            )
            assert b'"too_large"' in connection.makefile("rb").read()


def test_what_buys_time_or_memory_is_refused_under_a_memory_cap(tmp_path):
    with Server(tmp_path / "home", "--workers", "1") as server:
        lab = server.account("owner")
        dataset = lab.upload(data.moons())
        wide = lab.upload(data.noise(200, 1500).assign(label=list(range(50)) * 4))
        stream = dataset.train("arow").stream()
        web = server.tree()[0]
        web.rlimit(psutil.RLIMIT_DATA, (web.memory_info().data + 400 * 2**20,) * 2)
        vast = {f"x{at}": {"categories": list(range(5000))} for at in range(20)}
        attempts = {
            "epochs": lambda: dataset.train("arow", epochs=10**9),
            "degree": lambda: dataset.train("smo", kernel="poly", degree=10**6),
            "folds": lambda: dataset.tune("smo", folds=10**6),
            "grid has": lambda: dataset.tune("smo", grid=dict.fromkeys(("C", "gamma", "tol", "coef0"), range(1, 400))),
            "64 MB": lambda: wide.train("arow", covariance="full"),
            "encode to": lambda: lab.create_stream("arow", target="y", classes=[0, 1], features=vast),
            "10,000 rows": lambda: lab.connection.send("POST", stream.path("learn/"), {"rows": [{"a": 1}] * 500_000}),
            "16 MB": lambda: lab.connection.send("POST", stream.path("learn/"), {"rows": [{}] * 20_000_000}),
        }
        for named, attempt in attempts.items():
            with pytest.raises(MarginlabError, match=named):
                attempt()
        assert dataset.train("smo").status == "succeeded"


def test_backup_and_restore_give_the_same_predictions(deployment, lab, tmp_path):
    table = data.frame()
    dataset = lab.upload(table)
    run = dataset.train("smo")
    stream = dataset.train("scw1").stream().learn(table)
    deployment.server.run("backup", str(tmp_path / "backup.zip"))
    assert "already has accounts" in only_line(deployment.server, "restore", str(tmp_path / "backup.zip"))
    restored = Server(tmp_path / "restored")
    restored.run("restore", str(tmp_path / "backup.zip"))
    with restored:
        copy = Client(restored.url, lab.token)
        assert copy.run(run.id).predict(table).equals(run.predict(table))
        assert copy.stream(stream.id).predict(table).equals(stream.predict(table))
        assert copy.dataset(dataset.id).train("smo").result["objective"] == run.result["objective"]
