"""The command `marginlab changepassword`."""

from typing import Any

from django.contrib.auth.management.commands import changepassword

from webapp.management.base import MarginlabCommand
from webapp.services import accounts


class Command(MarginlabCommand, changepassword.Command):
    help = "Set an account's password, which ends its sign-ins and closes its unused links."

    def add_arguments(self, parser: Any) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> str:
        user = accounts.named(name)
        report = super().handle(username=user.username, database="default")
        accounts.close_links(user)
        return str(report)
