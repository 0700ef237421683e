"""The command `marginlab serve`."""

from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from webapp.errors import UserError
from webapp.jobs.supervisor import DEFAULT_PROCESSES, Supervisor
from webapp.management import web_server
from webapp.management.base import MarginlabCommand
from webapp.services import accounts, links


class Command(MarginlabCommand):
    help = "Run the web server, a worker and the sweep, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=DEFAULT_PROCESSES, help="training processes; 0 for none")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 0:
            raise UserError("--workers must be 0 or more.")
        listener = web_server.listen(host, port)
        links.ADDRESS_FILE.write_text(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        self.stdout.write(f"Marginlab is at {links.absolute('/')}")
        if not User.objects.exists():
            link = links.absolute(accounts.invite(admin=True))
            self.stdout.write(f"Open this one-time link to create the first account:\n\n    {link}\n\n")
        self.stdout.flush()
        with Supervisor(workers) as supervisor:
            web_server.start(listener)
            supervisor.wait()
