"""A whole installation: one `serve`, or on the team set-up a web server and two workers that share no disk."""

import contextlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

from tests.harness import ROOT, Process, Server, wait_until
from tests.team import Team


class Deployment(contextlib.ExitStack):
    def __init__(self, folder, shape, **settings):
        super().__init__()
        self.folder = folder
        self.shape = shape
        self.settings = settings
        self.team = None

    def __enter__(self):
        super().__enter__()
        try:
            if self.shape == "team":
                self.team = self.enter_context(Team())
                settings = self.settings | self.team.settings
                self.server = Server(self.folder / "web", "--workers", "0", **settings)
                self.workers = [
                    Process(self.folder / name, "worker", "--concurrency", "1", **settings) for name in ("one", "two")
                ]
            else:
                self.server = Server(self.folder / "home", "--workers", "2", **self.settings)
                self.workers = [self.server]
            self.processes = list(dict.fromkeys([self.server, *self.workers]))
            for process in self.processes:
                self.callback(process.kill)
            self.revive()
        except BaseException:
            self.close()
            raise
        return self

    def revive(self):
        for process in self.processes:
            if not process.alive:
                process.start()

    def doing(self, job):
        """The worker command and the pool process that have a job, once one does."""
        found = lambda: next(((w, pool) for w in self.workers if w.alive and (pool := w.process_of(job.id))), None)  # noqa: E731
        return wait_until(found, 90, "a worker to take the job")

    def log(self):
        return "".join(process.log.read_text() for process in self.processes)

    def files(self):
        if self.team:
            return {stored.key for stored in self.team.bucket.objects.all()}
        root = self.server.home / "files"
        return {os.path.relpath(Path(folder, name), root) for folder, _, names in os.walk(root) for name in names}

    def python(self, code):
        """Run code inside the installation."""
        script = f"import django; django.setup()\n{textwrap.dedent(code)}"
        env = self.server.env | {"DJANGO_SETTINGS_MODULE": "webapp.settings"}
        return subprocess.check_output([sys.executable, "-c", script], env=env, cwd=ROOT, text=True).strip()
