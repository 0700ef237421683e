"""The command `marginlab token`."""

from argparse import ArgumentParser
from typing import Any

from webapp.management.base import MarginlabCommand
from webapp.services import accounts


class Command(MarginlabCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        self.stdout.write(accounts.create_token(accounts.named(name), "Made on the command line"))
