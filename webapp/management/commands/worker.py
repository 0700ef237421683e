"""The command `marginlab worker`."""

from argparse import ArgumentParser
from typing import Any

from webapp.errors import UserError
from webapp.jobs.supervisor import DEFAULT_PROCESSES, Supervisor
from webapp.management.base import MarginlabCommand


class Command(MarginlabCommand):
    help = "Run a worker alone, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=DEFAULT_PROCESSES, help="training processes")

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        if concurrency < 1:
            raise UserError("--concurrency must be 1 or more.")
        with Supervisor(concurrency) as supervisor:
            self.stdout.write(f"Worker {supervisor.name} has started.")
            self.stdout.flush()
            supervisor.wait()
