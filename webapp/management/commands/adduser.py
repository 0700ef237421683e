"""The command `marginlab adduser`."""

from argparse import ArgumentParser
from typing import Any

from webapp.management.base import MarginlabCommand
from webapp.services import accounts, links


class Command(MarginlabCommand):
    help = "Create an account, and print a one-time link that sets its password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--admin", action="store_true", help="may invite others and see the server's state")

    def handle(self, *args: Any, name: str, admin: bool, **options: Any) -> None:
        self.stdout.write(links.absolute(accounts.invite(accounts.add_user(name, admin))))
