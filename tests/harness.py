"""Starts the real product on loopback, for tests and benchmarks."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import requests

from marginlab_client import Client

ROOT = Path(__file__).parent.parent
MANAGE = (sys.executable, str(ROOT / "manage.py"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30, what="a condition"):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.03)
    return value


def kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Process:
    """One `marginlab` command that keeps running, with a home folder of its own."""

    def __init__(self, home, *arguments, command=MANAGE, **settings):
        self.home = Path(home)
        self.arguments = list(arguments)
        self.command = list(command)
        self.log = self.home.with_suffix(".log")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MARGINLAB_")}
        self.env = inherited | {"MARGINLAB_HOME": str(home)} | settings
        self.popen = None

    def start(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command + self.arguments, env=self.env, cwd=self.home.parent, stdout=log, stderr=log
            )
        return self

    @property
    def alive(self):
        return self.popen is not None and self.popen.poll() is None

    def tree(self):
        parent = psutil.Process(self.popen.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self):
        """As a power cut would."""
        if self.alive:
            kill(self.tree())
            self.popen.wait()

    def workers(self):
        """The Celery workers' main processes: training first, then reading."""
        return sorted(psutil.Process(self.popen.pid).children(), key=lambda each: "training" not in each.cmdline())

    def process_of(self, job):
        """The pool process that is doing a job, if it is one of these."""
        with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError):
            for workspace in self.home.glob(f"scratch/supervisor_*/attempt_*_{job}_*"):
                return psutil.Process(int(workspace.name.split("_")[1]))
        return None

    def run(self, *arguments, check=True):
        done = subprocess.run(
            self.command + list(arguments), env=self.env, cwd=self.home.parent, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Server(Process):
    def __init__(self, home, *arguments, **options):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(home, "serve", "--port", str(self.port), *arguments, **options)

    def start(self):
        super().start()
        try:
            wait_until(self._answers, 90, "the server")
        except BaseException:
            self.kill()
            raise
        return self

    def _answers(self):
        assert self.alive, self.log.read_text()[-3000:]
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=30).ok

    def account(self, name):
        """A client for a new account. Its `invitation` sets the password."""
        invitation = self.run("adduser", name).stdout.strip()
        token = self.run("token", name).stdout.strip()
        client = Client(self.url, token, progress=False)
        client.token = token
        client.invitation = invitation
        return client

    def signed_in(self, client):
        """A browser-like session for an account that has not set its password yet."""
        session = requests.Session()
        password = "plum-orbit-42"
        session.get(client.invitation)
        form = {"new_password1": password, "new_password2": password}
        session.post(client.invitation, form | {"csrfmiddlewaretoken": session.cookies["marginlab_csrf"]})
        return session
