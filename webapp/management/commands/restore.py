"""The command `marginlab restore`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from webapp.management.base import MarginlabCommand
from webapp.services import backup


class Command(MarginlabCommand):
    help = "Load a backup into an empty installation."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backup.restore(file)
        self.stdout.write(f"Restored {file}")
