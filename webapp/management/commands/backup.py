"""The command `marginlab backup`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from webapp.management.base import MarginlabCommand
from webapp.services import backup


class Command(MarginlabCommand):
    help = "Write all accounts, datasets and models to one file. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backup.write(file)
        self.stdout.write(f"Wrote {file}")
